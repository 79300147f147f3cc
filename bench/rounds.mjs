// What the rounds of a check cost, beside one `promptfoo eval` that makes as many calls.
import { BUILDS } from './released.mjs';
import { realCheck, withGateway, writeSuite } from './scripted.mjs';
import { measure, PROMPTFOO, table } from './tools.mjs';

const TURNS = 5;
const middle = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
const oneBroken = (side, index) => (side === 'candidate' && index === 0 ? 'fail' : 'pass');

async function runTurn(url) {
  const checks = [];
  for (const build of BUILDS) checks.push(await realCheck(writeSuite('rounds.json', 50, build.cwd), url, [], build));
  const suite = writeSuite('plain.json', checks.at(-1).spend.calls / 2);
  const args = [PROMPTFOO, 'eval', '-c', suite, '--no-cache', '--no-table', '-o', 'plain.out.json'];
  return { checks, plain: await measure(args, { url, codes: [100] }) };
}

const rows = [];
for (const latencyMs of [0, 200]) {
  const turns = [];
  // In turns, so that a busy minute on the machine slows all alike.
  while (turns.length < TURNS) turns.push(await withGateway(oneBroken, latencyMs, runTurn));
  for (const [index, { name }] of BUILDS.entries()) {
    const { rounds, spend, bytes } = turns[0].checks[index];
    const seconds = [({ checks }) => checks[index], ({ plain }) => plain].map(
      (pick) => `${middle(turns.map((turn) => pick(turn).seconds)).toFixed(1)} s`,
    );
    const ratio = middle(turns.map(({ checks, plain }) => checks[index].seconds / plain.seconds)).toFixed(2);
    rows.push([`${latencyMs} ms a call`, name, rounds, spend.calls, ...seconds, ratio, bytes]);
  }
}
table(`One broken case in 50, median of ${TURNS} turns`, [
  ['', 'build', 'rounds', 'calls', 'check', 'promptfoo eval', 'ratio', 'bytes of results.json'],
  ...rows,
]);
