import { describe, expect, test } from 'vitest';
import { decide, gate } from './support/gate.ts';
import { DATA, hasData, readJsonl } from './support/project.ts';
import { document, row } from './support/results.ts';

describe.skipIf(!hasData)('recorded data', () => {
  const rewards = (name, keep = () => true) =>
    document(
      readJsonl(`${DATA}/trajectories/${name}.rewards.jsonl`)
        .filter(keep)
        .map(({ task_id, reward }) => row(String(task_id), reward === 1 ? 'p' : 'f')),
    );
  const airline = (...some) => rewards('tau-bench/gpt-4o-airline', ({ trial }) => some.includes(trial));

  test('an agent against itself is never blocked', async () => {
    const singles = [0, 1, 2, 3].flatMap((a) => [0, 1, 2, 3].filter((b) => b !== a).map((b) => [[a], [b]]));
    const halves = [
      [
        [0, 1],
        [2, 3],
      ],
      [
        [0, 2],
        [1, 3],
      ],
      [
        [0, 3],
        [1, 2],
      ],
    ].flatMap((split) => [split, split.toReversed()]);
    for (const [a, b] of [...singles, ...halves])
      expect((await gate(airline(...a), airline(...b))).verdict).toBe('inconclusive');
  });

  test('the published pass^k come out', async () => {
    const { columns } = await gate(airline(0, 1, 2, 3), airline(0, 1, 2, 3));
    expect(columns[0].candidate.passK.map((value) => value.toFixed(3))).toEqual(['0.420', '0.273', '0.220', '0.200']);
  });

  test('the reversed telecom pair is a regression', async () => {
    const [plain, tuned] = ['', '-sft'].map((model) => rewards(`tau2-bench/telecom_default.gpt-4.1${model}`));
    expect([(await gate(plain, tuned)).verdict, (await gate(tuned, plain)).verdict]).toEqual(['pass', 'block']);
  });

  const file = (name) => `${DATA}/promptfoo/${name}.json`;
  test("other people's results pair by their variables", async () => {
    const { verdict, cases } = await decide(
      file('llmmath/multiplication.2025-04-26'),
      file('llmmath/multiplication.2025-04-27'),
      '--min-pass-rate',
      '0',
    );
    expect([
      verdict,
      ...['same', 'added'].map((change) => cases.filter((entry) => entry.change === change).length),
    ]).toEqual(['pass', 350, 14]);
  });

  test.each([
    ['promptfoo-examples/simple-cli.v3', /No check can block/],
    ['slimspec/output_decompress', /No regression/],
    ['0.126/repeat-3', /No regression/],
    ['0.126/two-providers', /No regression/],
    ['0.126/with-errors', /partial|ended in an error/],
    ['promptfoo-examples/multishot.v1', /too old/],
    ['promptfoo-examples/replicate-llama2.v2', /too old/],
  ])('%s against itself', async (name, message) =>
    expect((await decide(file(name), file(name), '--min-pass-rate', '0')).why).toMatch(message),
  );
});
