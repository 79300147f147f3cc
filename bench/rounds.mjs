// What the rounds of a check cost, beside one `promptfoo eval` that makes as many calls.
import { BUILDS } from './released.mjs';
import { realCheck, withGateway, writeSuite } from './scripted.mjs';
import { measure, PROMPTFOO, table } from './tools.mjs';

const TURNS = 5;
const middle = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
/** The broken case passes this one trial, which takes its check from four rounds to five. */
const LUCKY_TRIAL = 4;
let trials = 0;
const oneBroken = (side, index) => (side === 'candidate' && index === 0 && ++trials !== LUCKY_TRIAL ? 'fail' : 'pass');

async function runTurn(url) {
  const checks = [];
  for (const build of BUILDS) {
    trials = 0;
    const check = await realCheck(writeSuite('rounds.json', 50, build.cwd), url, [], build);
    const suite = writeSuite('plain.json', check.spend.calls / 2);
    const args = [PROMPTFOO, 'eval', '-c', suite, '--no-cache', '--no-table', '-o', 'plain.out.json'];
    checks.push({ check, plain: await measure(args, { url, codes: [100] }) });
  }
  return checks;
}

const rows = [];
for (const latencyMs of [0, 200]) {
  const turns = [];
  // In turns, so that a busy minute on the machine slows all alike.
  while (turns.length < TURNS) turns.push(await withGateway(oneBroken, latencyMs, runTurn));
  for (const [index, { name }] of BUILDS.entries()) {
    const own = turns.map((turn) => turn[index]);
    const { rounds, spend, bytes } = own[0].check;
    const seconds = ['check', 'plain'].map((kind) => `${middle(own.map((turn) => turn[kind].seconds)).toFixed(1)} s`);
    const ratio = middle(own.map(({ check, plain }) => check.seconds / plain.seconds)).toFixed(2);
    rows.push([`${latencyMs} ms a call`, name, rounds, spend.calls, ...seconds, ratio, bytes]);
  }
}
table(`One broken case in 50, median of ${TURNS} turns`, [
  ['', 'build', 'rounds', 'calls', 'check', 'promptfoo eval', 'ratio', 'bytes of results.json'],
  ...rows,
]);
