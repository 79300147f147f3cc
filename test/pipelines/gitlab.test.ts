// The GitLab jobs on merge requests, branches, tags and shards.
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BAD, FILE, GOOD, historyOf, hosted, SUITE, verdictOf } from '../support/ci.ts';
import { sandbox } from '../support/gateway.ts';

const JOB = `eval-${SUITE}`;
const mergeRequest = (base) => ({
  AVALAI_API_KEY: 'the-secret-key',
  CI_PIPELINE_SOURCE: 'merge_request_event',
  CI_MERGE_REQUEST_IID: '7',
  CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
});
const junitOf = ({ runner, artifacts }) => artifacts.when === 'always' && runner.read(artifacts.reports.junit);

test('a merge request gets JUnit, a fork a message, and a tag the whole suite', async () => {
  const { git, push, gitlab } = await hosted(await sandbox(), ['--ci', 'gitlab'], ['--ci', 'gitlab']);
  const variables = mergeRequest(push());
  git('tag', 'v1.0.0');
  git('switch', '-c', 'edit');
  const commit = push({ [FILE]: BAD });
  const job = await gitlab(JOB, commit, variables);
  expect([job.code, junitOf(job)], job.log).toEqual([1, expect.stringContaining('<failure')]);
  expect(existsSync(job.runner.path('.gitlab'))).toBe(false);

  const fork = await gitlab(JOB, commit, { ...variables, AVALAI_API_KEY: undefined });
  expect([fork.code, fork.log]).toEqual([2, expect.stringContaining('from a fork gets no secret')]);

  git('tag', 'v1.1.0');
  const release = await gitlab(JOB, commit, { AVALAI_API_KEY: 'the-secret-key', CI_PIPELINE_SOURCE: 'push' });
  expect(verdictOf(release)).toMatchObject({ verdict: 'block', cases: { length: 48 } });
  const again = await gitlab(JOB, push({ [FILE]: GOOD }), variables);
  expect([release, again].map((each) => historyOf(each).runs.length)).toEqual([1, 2]);
});

test("a branch's pipeline is checked against the default branch", async () => {
  const { git, push, gitlab } = await hosted(await sandbox(), ['own-agent', '--ci', 'gitlab']);
  const base = push();
  git('switch', '-c', 'edit');
  const job = await gitlab('eval-own-agent', push(), { CI_COMMIT_BRANCH: 'edit', CI_DEFAULT_BRANCH: 'main' });
  expect(verdictOf(job), job.log).toMatchObject({ verdict: 'pass', suites: [{ commits: { baseline: base } }] });
});

test('shards give one verdict, though some have no case', async () => {
  const { git, push, gitlab } = await hosted(await sandbox(), ['own-agent', '--ci', 'gitlab', '--sharded']);
  const variables = { ...mergeRequest(push()), CI_NODE_TOTAL: '3' };
  git('switch', '-c', 'edit');
  const commit = push();
  const shards = [];
  for (const CI_NODE_INDEX of '123')
    shards.push(await gitlab('eval-own-agent-shard', commit, { ...variables, CI_NODE_INDEX }));
  const gate = await gitlab('eval-own-agent', commit, variables, shards);
  expect(
    [...shards, gate].map(({ code }) => code),
    gate.log,
  ).toEqual([0, 0, 0, 0]);
  expect(junitOf(gate)).toContain('<testcase');
  expect(historyOf(gate)).toMatchObject({ runs: { length: 1 }, cases: { length: verdictOf(gate).cases.length } });
  expect((await gitlab('eval-own-agent', commit, variables, shards.slice(1))).code).toBe(2);
});
