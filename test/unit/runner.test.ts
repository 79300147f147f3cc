import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { NO_SPEND } from '../../lib/model/spend.ts';
import { PromptfooRunner } from '../../lib/promptfoo/runner/runner.ts';
import { Journal } from '../../lib/store/journal.ts';
import { jsonl, project } from '../support/project.ts';
import { row } from '../support/results.ts';

const PLAN = {
  columns: [{ provider: 'model', prompt: 'prompt', place: [0, 0] }],
  providers: [{ reference: 'model', lookalikes: [] }],
  tests: [{ columns: [0], reads: [], feeds: [] }],
};

/** Asks for two trials from a host that writes a row for each of these test indexes. */
async function drawTwo(indexes) {
  const store = new Journal(project().path('rounds'));
  await store.begin({ identity: '' });
  const rows = jsonl(indexes.map((testIdx) => ({ ...row('a', 'p'), testIdx })));
  const host = {
    site: { suite: 'suite.yaml', name: 'suite.yaml' },
    plan: async () => PLAN,
    run: async ({ rowsFile }) => writeFileSync(rowsFile, rows),
  };
  const runner = new PromptfooRunner({
    hosts: [host],
    store,
    stamp: {},
    budget: () => ({ caps: {}, spent: NO_SPEND }),
  });
  return runner.draw(
    [0, 1].map((copy) => ({ cell: '0:0:0', side: 'candidate', round: 1, purpose: 'screen', copy, attempt: 0 })),
  );
}

test('the rows that were asked for are trials, in whatever order they come', async () => {
  expect((await drawTwo([1, 0])).trials.map(({ copy }) => copy)).toEqual([1, 0]);
});

test.each([[[0]], [[0, 0]], [[0, 1, 2]]])('a Promptfoo that gives the rows %j is an error', (indexes) =>
  expect(drawTwo(indexes)).rejects.toThrow(/asked for.*may work differently/),
);
