// The GitHub workflows on releases, merge queues and shards.
import { expect, test } from 'vitest';
import { shippedSuites } from '../../lib/commands/init/files.ts';
import { BAD, FILE, historyOf, hosted, SUITE, verdictOf } from '../support/ci.ts';
import { sandbox } from '../support/gateway.ts';

test('a release runs every case against the release before, and not against a pre-release', async () => {
  const { git, push, github, comments } = await hosted(await sandbox(), []);
  git('tag', 'v1.0.0');
  push({ [FILE]: BAD });
  git('tag', 'v1.1.0-rc.1');
  git('tag', 'nightly');
  const commit = push();
  git('tag', '-a', '-m', 'Release', 'v1.1.0');
  const job = await github(SUITE, 'check', { commit });
  expect(job.code, job.log).toBe(1);
  expect(verdictOf(job)).toMatchObject({
    suites: [{ commits: { baseline: git('rev-parse', 'v1.0.0'), candidate: commit } }],
    cases: { length: 48 },
  });
  expect(comments()).toHaveLength(1);
});

test("releases keep one history, without a pull request's runs, a fork's or an expired one", async () => {
  const { git, push, github, uploads } = await hosted(await sandbox(), ['own-agent']);
  const commits = [push()];
  await github('own-agent', 'check', { commit: commits[0] });
  const kept = uploads.find(({ name }) => name === 'eval-history-own-agent-releases');
  const later = { ...kept, created_at: '2999-01-01', folder: 'nowhere' };
  uploads.push(
    { ...later, workflow_run: { id: 98, repository_id: 1, head_repository_id: 2 } },
    { ...later, workflow_run: { ...kept.workflow_run, id: 99 }, expired: true },
  );
  git('switch', '-c', 'edit');
  expect(historyOf(await github('own-agent', 'check', { commit: push(), base: 'main' })).runs).toHaveLength(1);
  commits.push(push());
  const release = await github('own-agent', 'check', { commit: commits[1] });
  expect([release.code, historyOf(release).runs.map(({ commit }) => commit)], release.log).toEqual([0, commits]);
});

test.each(shippedSuites())('the first release of %s passes as written, within its cap', async (suite) => {
  const { push, github, user } = await hosted(await sandbox(), [suite]);
  const job = await github(suite, 'check', { commit: push() });
  expect([job.code, job.log]).toEqual([0, expect.stringContaining('There is no earlier release')]);
  // A pull request runs these.
  expect(user.read(`datasets/${suite}.jsonl`)).toContain('"smoke"');
});

test('a merge queue is checked against the commit that it was queued on', async () => {
  const { git, push, github } = await hosted(await sandbox(), ['own-agent']);
  const queuedOn = push();
  git('switch', '-c', 'queue');
  const job = await github('own-agent', 'check', { commit: push(), queuedOn });
  expect(verdictOf(job), job.log).toMatchObject({ verdict: 'pass', suites: [{ commits: { baseline: queuedOn } }] });
});

test('own-agent needs no key, and a pull request that breaks the agent is blocked', async () => {
  const { user, git, push, github } = await hosted(await sandbox(), ['own-agent']);
  git('switch', '-c', 'edit');
  const agent = user.read('configs/own-agent.mjs').replace('track_parcel', 'cancel_parcel');
  const event = { commit: push({ 'configs/own-agent.mjs': agent }), base: 'main' };
  const job = await github('own-agent', 'check', event, { env: { AVALAI_API_KEY: '' } });
  expect(job.code, job.log).toBe(1);
  expect(verdictOf(job).changes).toMatchObject([{ kind: 'file', name: 'own-agent.mjs' }]);
});

test('only a broken shard fails, and re-running it and the gate gives the verdict', async () => {
  const { git, push, github, comments } = await hosted(await sandbox(), ['--sharded']);
  git('switch', '-c', 'edit');
  const event = { commit: push({ [FILE]: BAD }), base: 'main' };
  const artifacts = new Map();
  const shard = async (index, env?) => (await github(SUITE, 'shard', event, { shard: index, artifacts, env })).code;
  const gate = async () => (await github(SUITE, 'gate', event, { artifacts })).code;
  const refusing = await sandbox({ faults: Array(100).fill('bad-key') });
  expect([await shard(1), await shard(2, { AVALAI_BASE_URL: refusing.url }), await shard(3)]).toEqual([0, 2, 0]);
  expect([await gate(), comments()[1]]).toEqual([2, expect.stringMatching(/^## INVALID/)]);
  expect(await shard(2)).toBe(0);
  const last = await github(SUITE, 'gate', event, { artifacts });
  expect([last.code, historyOf(last).cases.length, historyOf(last).runs.length]).toEqual([1, 10, 1]);
  expect(comments()).toEqual(['From another workflow', expect.stringMatching(/^## BLOCK.*What changed/s)]);
});
