// What `init` writes, run command by command.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { shippedSuites } from '../lib/commands/init/files.ts';
import { hosted, TEMPLATES } from './support/ci.ts';
import { sandbox } from './support/gateway.ts';
import { project, ROOT } from './support/project.ts';
import { GIT_ENV } from './support/repository.ts';

const SUITE = 'support-tickets';
const FILE = `configs/${SUITE}.yaml`;
const GOOD = readFileSync(join(ROOT, FILE), 'utf8');
/** The simulated model answers only with the labels that the prompt offers. */
const BAD = GOOD.replace('word: Hardware, Software or Other', 'word: Software or Other');
/** Git allows this name, and a shell that took it for code would make a file. */
const ODD_BRANCH = 'x$(touch$IFS"owned")`>owned`;';
const SLOW = { timeout: 900_000 };

const verdictOf = ({ runner }) => JSON.parse(runner.read('eval-results/verdict.json'));
const historyOf = ({ runner }) => JSON.parse(runner.read('eval-results/history/history.json'));

describe('init', () => {
  test('writes a suite with all that it needs, and overwrites nothing', async () => {
    const home = project({ '.env.example': 'mine', '.gitignore': '/node_modules/\n' });
    const { stdout } = await home.cli(['init', 'receipts']);
    expect(stdout).toContain('kept   .env.example');
    expect(stdout).toContain('Add .env, eval-results to .gitignore');
    expect(stdout).toContain('Edit the prompt in configs/receipts.prompt.json');
    expect(home.read('.env.example')).toBe('mine');
    for (const path of [
      'configs/receipts.yaml',
      'configs/cases.ts',
      'datasets/receipts.schema.json',
      'datasets/receipts/plain.png',
    ])
      expect(readFileSync(home.path(path))).toEqual(readFileSync(join(ROOT, path)));
    expect(home.read('.github/workflows/eval-receipts.yml')).toContain('-c configs/receipts.yaml');
    expect(existsSync(home.path(FILE))).toBe(false);
  });

  test('names what was meant', async () => {
    for (const [args, fix] of [
      [['reciepts'], 'Did you mean "receipts"'],
      [['--ci', 'jenkins'], 'github, gitlab'],
    ])
      expect(await project().cli(['init', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(fix) });
  });

  test("puts a GitLab job beside the project's own file, and says how to include it", async () => {
    const home = project({ '.gitlab-ci.yml': 'build: { script: make }' });
    expect((await home.cli(['init', '--ci', 'gitlab'])).stdout).toContain(`- local: .gitlab/eval-${SUITE}.yml`);
    expect(Object.keys(load(home.read(`.gitlab/eval-${SUITE}.yml`)))).toEqual([`eval-${SUITE}`]);
    expect([home.read('.gitlab-ci.yml'), existsSync(home.path('.github'))]).toEqual(['build: { script: make }', false]);
  });

  test.each([
    ['jobs with no rules', 'stages: [build]\nbuild: { stage: build, script: make }', false],
    ['merge request pipelines', 'build: { script: make, only: [merge_requests] }', true],
  ])('beside %s, a GitLab job joins the pipelines that there are, and makes none', async (_, own, inMergeRequests) => {
    const home = project({ '.gitlab-ci.yml': own });
    await home.cli(['init', '--ci', 'gitlab', '--sharded']);
    const jobs = Object.values(load(home.read(`.gitlab/eval-${SUITE}.yml`)));
    expect(jobs).toMatchObject(Array(2).fill({ stage: '.pre', inherit: { default: ['tags'] } }));
    for (const { rules } of jobs) {
      expect(JSON.stringify(rules).includes('merge_request_event')).toBe(inMergeRequests);
      expect(JSON.stringify(rules)).toContain('$CI_COMMIT_BRANCH');
    }
  });

  test("gives each suite's GitHub job a name of its own", async () => {
    const home = project();
    await home.cli(['init']);
    await home.cli(['init', 'safety', '--sharded']);
    const workflows = [SUITE, 'safety'].map((name) => load(home.read(`.github/workflows/eval-${name}.yml`)));
    expect(workflows).toMatchObject([
      { on: { merge_group: null }, jobs: { check: { name: `eval-${SUITE}` } } },
      { on: { merge_group: null }, jobs: { gate: { name: 'eval-safety', if: 'always()' } } },
    ]);
  });

  test('prints the commands that lead from a prompt edit to a verdict', async () => {
    const home = project();
    const { stdout } = await home.cli(['init']);
    const [commit, check] = stdout.match(/(?<=^ {5})\S.*/gm);
    expect((await home.start('sh', ['-c', commit], { env: GIT_ENV })).code).toBe(0);
    home.write(FILE, BAD);
    const { code, all } = await home.cli([...check.split(' ').slice(3), '--tag', 'smoke']);
    expect([code, all]).toEqual([1, expect.stringMatching(/What changed.*SIMULATED.*BLOCK/s)]);
  });
});

test.each(TEMPLATES)('%s puts no text of a user into a script, and gives a fork no secret', (path) => {
  const text = readFileSync(path, 'utf8');
  const scripts = Object.values(load(text).jobs ?? load(text)).flatMap(
    ({ steps = [], script }) => script ?? steps.flatMap(({ run }) => run ?? []),
  );
  expect(scripts.join('\n')).toMatch(/avalai-eval check/);
  expect(scripts.join('\n')).not.toContain('${{');
  expect(text).not.toMatch(/pull_request_target|continue-on-error|allow_failure/);
});

test.skipIf(spawnSync('actionlint', ['-version']).error)('actionlint passes the GitHub workflows', () => {
  const workflows = TEMPLATES.filter((path) => /workflow[\w-]*\.yml$/.test(path));
  expect(workflows).toHaveLength(2);
  expect(spawnSync('actionlint', workflows, { encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

describe('on GitHub', SLOW, () => {
  test('a pull request is checked against its base, and one comment follows it', async () => {
    const server = await sandbox();
    const { git, push, github, comments } = await hosted(server, []);
    git('switch', '-c', ODD_BRANCH);
    const base = push();
    git('switch', '-c', 'edit');
    const pullRequest = (files, more) => github(SUITE, 'check', { commit: push(files), base: ODD_BRANCH, ...more });

    const broken = await pullRequest({ [FILE]: BAD });
    expect(broken.code, broken.log).toBe(1);
    expect(verdictOf(broken)).toMatchObject({ suites: [{ commits: { baseline: base } }], cases: { length: 10 } });
    expect(existsSync(broken.runner.path('owned'))).toBe(false);
    const summary = broken.runner.read('eval-results/summary.md');
    expect(summary).toMatch(/^## BLOCK.*Cases that hold the release.*What changed.*word: Software or Other/s);
    expect(broken.runner.read('.git/summary')).toBe(summary);
    expect(comments()).toEqual(['From another workflow', expect.stringContaining(summary)]);

    const fixed = await pullRequest({ [FILE]: GOOD });
    expect([fixed.code, historyOf(fixed).runs.length]).toEqual([0, 2]);
    expect(comments()).toEqual(['From another workflow', expect.stringMatching(/^## PASS/)]);

    const calls = server.requests.length;
    const fork = await pullRequest({}, { fork: 'them/app' });
    expect([fork.code, fork.log]).toEqual([2, expect.stringMatching(/^::error::.*fork.*no secret[^\n]*\n$/)]);
    expect(fork.runner.read('.git/summary')).toMatch(/^## INVALID.*fork/s);
    expect(server.requests).toHaveLength(calls);

    expect((await pullRequest({ 'package-lock.json': 'broken' })).code).not.toBe(0);
    expect(comments()).toEqual(['From another workflow', expect.stringMatching(/^## INVALID/)]);
  });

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
});

describe('on GitLab', SLOW, () => {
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
});
