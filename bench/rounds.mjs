// What the rounds of a check cost, beside one `promptfoo eval` that makes as many calls.
import { realCheck, withGateway, writeSuite } from './scripted.mjs';
import { measure, PROMPTFOO, table } from './tools.mjs';

const TURNS = 5;
const middle = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

const rows = [];
for (const latencyMs of [0, 200]) {
  const turns = [];
  // In turns, so that a busy minute on the machine slows both alike.
  while (turns.length < TURNS) {
    const turn = await withGateway(
      (side, index) => (side === 'candidate' && index === 0 ? 'fail' : 'pass'),
      latencyMs,
      async (url) => {
        const check = await realCheck(writeSuite('rounds.json', 50), url);
        const plain = [
          PROMPTFOO,
          'eval',
          '-c',
          writeSuite('plain.json', check.spend.calls / 2),
          '--no-cache',
          '--no-table',
          '-o',
          'plain.out.json',
        ];
        return { check, plain: await measure(plain, { url, codes: [100] }) };
      },
    );
    turns.push(turn);
  }
  const { rounds, spend } = turns[0].check;
  const seconds = ['check', 'plain'].map((name) => `${middle(turns.map((turn) => turn[name].seconds)).toFixed(1)} s`);
  rows.push([
    `${latencyMs} ms a call`,
    rounds,
    spend.calls,
    ...seconds,
    middle(turns.map(({ check, plain }) => check.seconds / plain.seconds)).toFixed(2),
  ]);
}
table(`One broken case in 50, median of ${TURNS} turns`, [
  ['', 'rounds', 'calls', 'check', 'promptfoo eval', 'ratio'],
  ...rows,
]);
