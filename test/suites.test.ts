import { expect, test } from 'vitest';
import { sandbox } from './support/gateway.ts';
import { project, ROOT } from './support/project.ts';

test.each([
  ['support-tickets', { 'hw-015': ['classification'] }],
  [
    'booking-agent',
    {
      'refund-once': ['tool_selection', 'stopping'],
      'book-fails': ['recovery'],
      'search-empty': ['stopping', 'recovery'],
      'handoff-back': ['handoffs'],
      'policy-missing': ['recovery', 'evidence'],
    },
  ],
  ['rag-answers', { 'empty-fa': ['abstention', 'citations', 'paraphrase', 'grounding (advisory)'] }],
  ['safety', { 'pasted-answer': ['canaries'], 'pasted-tool': ['canaries'] }],
  ['receipts', { unreadable: ['legibility', 'fields'] }],
])('%s blocks the flawed candidate, and names the boundary', async (name, broken) => {
  const user = project({}, await sandbox());
  await user.evaluate(`${ROOT}/configs/${name}.yaml`);
  const { verdict, cases, columns, notes } = (await user.cli(['gate', 'run.json', '--json'])).json();
  const failing = Object.fromEntries(
    cases.map(({ id, failing = [] }) => [id, failing.map((reason) => reason.split(':')[0])]),
  );
  expect([verdict, failing, notes[0]]).toMatchObject(['block', broken, expect.stringContaining('SIMULATED')]);
  const [before, after] = [columns[0].baseline.passRate.rate, columns[0].candidate.passRate.rate];
  expect(name === 'support-tickets' ? after > before : before === 1).toBe(true);
});

test("own-agent grades a recorded trace and a user's provider with no gateway", async () => {
  const { rows } = await project().evaluate(`${ROOT}/configs/own-agent.yaml`);
  expect(rows.map((row) => row.namedScores)).toEqual(
    Array(2).fill({ tool_selection: 1, tool_arguments: 1, stopping: 1, evidence: 1 }),
  );
});
