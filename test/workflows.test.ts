// What `init` writes, run command by command.

import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { BAD, FILE, GOOD, historyOf, hosted, SUITE, TEMPLATES, verdictOf } from './support/ci.ts';
import { sandbox } from './support/gateway.ts';
import { project, ROOT } from './support/project.ts';
import { GIT_ENV } from './support/repository.ts';

/** Git allows this name, and a shell that took it for code would make a file. */
const ODD_BRANCH = 'x$(touch$IFS"owned")`>owned`;';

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

describe('on GitHub', () => {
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
});
