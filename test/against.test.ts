// `check --against REF`: what is compared, what is shown, and what is left alone.

import { readdirSync, readFileSync, renameSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { executablePath, openPage } from './support/browser.ts';
import { jsonl, project, provider, useRealProcesses } from './support/project.ts';
import { answer, desk, gitIn, HOURS, KIND, REFUND, RUDE, repository } from './support/repository.ts';

const BROKEN = ['block case refund'];
const filesIn = (folder, skip = /^$/) =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    return skip.test(entry.name) ? [] : entry.isDirectory() ? filesIn(path, skip) : entry.isFile() ? [path] : [];
  });
/** Every byte of the working tree and of .git, so of the index, the stash and the branches too. */
const snapshot = ({ user }) =>
  filesIn(user.path(), /^(eval-results|\.promptfoo)$/).map((path) => [path, readFileSync(path, 'latin1')]);

describe('a prompt edit', () => {
  test('blocks before it is committed, is shown everywhere, and leaves the repository as it was', async () => {
    useRealProcesses();
    const repo = await repository({ 'notes.txt': 'one' });
    const { user, git, base } = repo;
    symlinkSync('.git', user.path('link'));
    const head = repo.commit();
    user.write('notes.txt', 'stashed');
    git('stash');
    user.write('notes.txt', 'staged');
    git('add', 'notes.txt');
    user.write('prompt.txt', RUDE);
    // Git would refresh the index for these two, and must not hash the second by following it.
    utimesSync(user.path('rows.jsonl'), 1, 1);
    rmSync(user.path('link'));
    symlinkSync('node_modules', user.path('link'));
    const before = snapshot(repo);

    const { code, stdout, all } = await repo.start(['check', 'suite.yaml', '--against', 'main']);
    expect(code, all).toBe(1);
    expect(snapshot(repo)).toEqual(before);
    expect(repo.leftovers()).toEqual([]);
    const verdict = JSON.parse(user.read('eval-results/verdict.json'));
    expect(verdict.changes).toEqual([
      { kind: 'prompt', name: 'prompt.txt', before: KIND, after: RUDE, suite: 'suite' },
    ]);
    expect(verdict.suites[0].commits).toEqual({ baseline: base, candidate: head });
    const summary = user.read('eval-results/summary.md');
    expect(summary).toMatch(/^## BLOCK.*### Cases that hold the release.*refund.*### What changed.*### Totals/s);
    for (const text of [stdout, summary].map((each) => each.replace(/\p{Cf}/gu, ''))) {
      expect(text).toMatch(/- Be kind\.\n *\+ Be rude\./);
      expect(text).toMatch(new RegExp(`${base.slice(0, 10)}.*${head.slice(0, 10)}`));
    }
    for (const name of ['verdict.json', 'summary.md', 'report.html', 'results.json'])
      expect(user.read(`eval-results/${name}`), name).not.toContain(repo.tmp);
  });

  test.skipIf(!executablePath)('is on the page, with both commits', async () => {
    const repo = await repository();
    const head = repo.commit({ 'prompt.txt': RUDE });
    await repo.against();
    const page = await openPage(repo.user.path('eval-results/report.html'));
    expect(await page.locator('.changes').locator('.minus, .plus').allInnerTexts()).toEqual([
      '-\nBe kind.',
      '+\nBe rude.',
    ]);
    expect(await page.innerText('body')).toMatch(new RegExp(`${repo.base.slice(0, 10)}.*${head.slice(0, 10)}`));
  });

  test('is compared with where the branch left main, though main has broken the same case since', async () => {
    const { git, commit, against, base } = await repository();
    commit({ 'prompt.txt': RUDE });
    git('switch', 'main');
    commit({ 'prompt.txt': `Later. ${RUDE}`, 'rows.jsonl': jsonl([REFUND, HOURS, { q: 'later' }]) });
    git('switch', 'work');
    expect(await against()).toMatchObject({ found: BROKEN, suites: [{ commits: { baseline: base } }] });
  });

  test('blocks in a stock config, with a stock provider and no argument but the ref', async () => {
    const tests = ['refund', 'hours'].map((q) => ({ vars: { q }, assert: [{ type: 'equals', value: 'yes' }] }));
    const stock = (prompt) => ({ prompts: [prompt], providers: ['openai:chat:gpt-5.5'], tests });
    const { commit, verdictOf, url } = await repository({ 'promptfooconfig.yaml': stock('Be kind. {{q}}') });
    commit({ 'promptfooconfig.yaml': stock('Be rude. {{q}}') });
    const verdict = await verdictOf(['--against', 'main'], { env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: 'mine' } });
    expect(verdict.found).toContain('block case q=refund');
    expect(verdict.changes).toMatchObject([{ kind: 'prompt', before: 'Be kind. {{q}}', after: 'Be rude. {{q}}' }]);
  });
});

test('identical requests are said to be so, and one .env serves both sides without being copied', async () => {
  const key = 'aa-only-in-the-env-file';
  const holders = new Set();
  const providers = [provider('Chat', undefined, { model: '{{ env.DESK_MODEL }}' })];
  const repo = await repository({ 'suite.yaml': desk({ providers }) }, () => {
    for (const path of filesIn(repo.tmp)) if (readFileSync(path).includes(key)) holders.add(path);
    return 'yes';
  });
  repo.user.write('.env', `AVALAI_API_KEY=${key}\nDESK_MODEL=from-env\n`);
  const verdict = await repo.verdictOf(['suite.yaml', '--against', 'main'], { env: { AVALAI_API_KEY: undefined } });
  expect(verdict).toMatchObject({ verdict: 'pass', changes: [], said: expect.stringContaining('identical requests') });
  const sent = repo.requests.map(({ headers, body }) => `${headers.authorization} ${body.model}`);
  expect(new Set(sent)).toEqual(new Set([`Bearer ${key} from-env`]));
  const kept = filesIn(repo.user.path()).filter((path) => readFileSync(path).includes(key));
  expect([...holders, ...kept]).toEqual([repo.user.path('.env')]);
});

test('a committed .env is part of the change', async () => {
  const providers = [provider('Chat', undefined, { model: '{{ env.DESK_MODEL }}' })];
  const files = { '.gitignore': 'node_modules\n', '.env': 'DESK_MODEL=old', 'suite.yaml': desk({ providers }) };
  const { user, against } = await repository(files);
  user.write('.env', 'DESK_MODEL=bad');
  const { found, changes } = await against();
  expect(found).toEqual(BROKEN);
  expect(changes).toContainEqual(expect.objectContaining({ kind: 'provider', before: 'old', after: 'bad' }));
});

test('production meets production, and --candidate picks another column', async () => {
  const columns = (model) =>
    desk({ providers: [provider('Chat', 'production', { model: 'old' }), provider('Chat', 'candidate', { model })] });
  const { commit, against, requests } = await repository({ 'suite.yaml': columns('new') });
  const models = () => [...new Set(requests.splice(0).map(({ body }) => body.model))].sort();
  commit({ 'suite.yaml': columns('bad') });
  expect([(await against()).found, models()]).toEqual([[], ['old']]);
  expect([(await against('--candidate', 'candidate')).found, models()]).toEqual([BROKEN, ['bad', 'new']]);
  commit({ 'suite.yaml': desk() });
  expect([(await against()).found, models()]).toEqual([[], ['old']]);
});

test('each side reads its own file:// variables and tests, and they pair', async () => {
  const tests = ['a', 'b'].map((name) => ({ vars: { q: 'refund', policy: `file://docs/${name}.txt` } }));
  const { user, against } = await repository({
    'suite.yaml': desk({ prompts: ['{{policy}} {{q}}'], tests: 'file://tests.json' }),
    'tests.json': tests,
    'docs/a.txt': 'Be kind.',
    'docs/b.txt': 'Be brief.',
  });
  user.write('docs/a.txt', 'Be rude.');
  const { found, cases, changes } = await against();
  expect(cases.map(({ change }) => change)).toEqual(['worse', 'same']);
  expect(found).toEqual([`block case ${cases[0].id}`]);
  expect(changes).toMatchObject([{ kind: 'file', name: 'docs/a.txt', before: 'Be kind.', after: 'Be rude.' }]);
});

test('a change that only a default variable holds is not called identical', async () => {
  const toned = (tone) => desk({ defaultTest: { ...desk().defaultTest, vars: { tone } } });
  const { commit, against } = await repository({ 'suite.yaml': toned('kind'), 'prompt.txt': '{{tone}} {{item.q}}' });
  commit({ 'suite.yaml': toned('brief') });
  const { found, changes, said } = await against();
  expect([found, changes]).toMatchObject([[], [{ kind: 'file', name: expect.stringContaining('default variables') }]]);
  expect(said).not.toContain('identical');
});

test('a prompt in a submodule is read at the commit that each side names', async () => {
  const { user, outside, git, commit, against } = await repository();
  const inner = gitIn(outside.path('prompts'));
  outside.write('prompts/desk.txt', KIND);
  for (const args of ['init', 'add .', 'commit -m Add']) inner(...args.split(' '));
  git('-c', 'protocol.file.allow=always', 'submodule', 'add', outside.path('prompts'), 'prompts');
  commit({ 'suite.yaml': desk({ prompts: ['file://prompts/desk.txt'] }) });
  git('branch', '--force', 'main');
  user.write('prompts/desk.txt', RUDE);
  gitIn(user.path('prompts'))('commit', '-am', 'Edit');
  expect((await against()).found).toEqual(BROKEN);
});

test('a baseline that would read the edited file by its absolute path gets no verdict', async () => {
  const { user, git, commit, against } = await repository();
  commit({ 'suite.yaml': desk({ prompts: [`file://${user.path('prompt.txt')}`] }) });
  git('branch', '--force', 'main');
  user.write('prompt.txt', RUDE);
  expect((await against()).found).toEqual([expect.stringMatching(/working tree's prompt.txt.*relative path/)]);
});

test('a killed check leaves nothing behind and no pass, and --resume goes on from it', async () => {
  useRealProcesses();
  const reached = Promise.withResolvers();
  const repo = await repository({}, (request, index) => {
    if (index !== 5) return answer(request);
    running.child.kill('SIGKILL');
    reached.resolve(repo.leftovers());
    return answer(request);
  });
  repo.user.write('prompt.txt', RUDE);
  const before = snapshot(repo);
  const running = repo.start(['check', 'suite.yaml', '--against', 'main', '-j', '1']);
  expect(await reached.promise).not.toEqual([]);
  await running;
  await vi.waitFor(() => expect(repo.leftovers()).toEqual([]), { timeout: 120_000 });
  expect(snapshot(repo)).toEqual(before);
  expect(repo.user.read('eval-results/summary.md')).toMatch(/^## INVALID/);

  const { found, spend } = await repo.against('--resume');
  expect(found).toEqual(BROKEN);
  expect(spend.calls).toBe(repo.requests.length);
});

test('--resume is refused after an edit of the prompt, and only then', async () => {
  const repo = await repository();
  repo.user.write('prompt.txt', RUDE);
  await repo.against('--max-calls', '5');
  expect((await repo.against('--resume')).found).toEqual(BROKEN);
  repo.user.write('prompt.txt', KIND);
  expect((await repo.against('--resume')).found).toEqual([expect.stringContaining('stale')]);
});

test('no baseline to be had is an error with its fix, and costs no call', async () => {
  const { user, outside, git, commit, verdictOf, requests } = await repository();
  commit();
  const fix = async (ref, cwd) => {
    const { verdict, why } = await verdictOf(['suite.yaml', '--against', ref], { cwd });
    expect(verdict).toBe('invalid');
    return why;
  };
  git('clone', '--depth=1', '--no-single-branch', `file://${user.path()}`, outside.path('shallow'));
  git('clone', user.path(), outside.path('whole'));
  expect(await fix('origin/main', outside.path('shallow'))).toMatch(/git fetch --unshallow.*fetch-depth: 0/);
  expect(await fix('main', outside.path('whole'))).toContain('Use --against origin/main');
  for (const ref of ['mian', '', '--all']) expect(await fix(ref)).toContain('no such branch, tag or commit');
  const bare = project({ 'suite.yaml': desk() });
  expect(await fix('main', bare.path())).toMatch(/needs git and a git repository.*git init/);
  gitIn(bare.path())('init');
  expect(await fix('main', bare.path())).toContain('Commit the suite first');
  expect(requests).toEqual([]);
});

test('a new suite is held to its policy, and says that it had no baseline', async () => {
  const { user, verdictOf } = await repository({ 'other.jsonl': jsonl([HOURS, { q: 'hard' }]) });
  const tests = { path: 'file://cases.ts', config: { file: 'other.jsonl' } };
  user.write('new.yaml', desk({ tests }));
  const passed = await verdictOf(['new.yaml', '--against', 'main']);
  expect(passed).toMatchObject({ verdict: 'pass', why: expect.stringContaining('no baseline') });
  user.write('new.yaml', desk({ tests, metadata: { gate: { minPassRate: 0, neverFail: 'answer' } } }));
  const { found, said } = await verdictOf(['new.yaml', '--against', 'main']);
  expect([found, said]).toEqual([
    [expect.stringContaining('block never_fail')],
    expect.stringContaining('no baseline'),
  ]);
});

test('a renamed suite keeps its baseline, before and after git knows of the new name', async () => {
  const { user, commit, verdictOf } = await repository();
  renameSync(user.path('suite.yaml'), user.path('desk.yaml'));
  user.write('prompt.txt', RUDE);
  for (const step of [() => {}, commit]) {
    step();
    const { found, cases } = await verdictOf(['desk.yaml', '--against', 'main']);
    expect([found, cases[0].change]).toEqual([BROKEN, 'worse']);
  }
});

test('run from a git hook, it leaves the index that the hook was given alone', async () => {
  const repo = await repository();
  repo.user.write('prompt.txt', RUDE);
  const before = snapshot(repo);
  const env = { GIT_DIR: repo.user.path('.git'), GIT_INDEX_FILE: '.git/index' };
  expect((await repo.verdictOf(['suite.yaml', '--against', 'HEAD'], { env })).found).toEqual(BROKEN);
  expect(snapshot(repo)).toEqual(before);
});

test('a cap that leaves the baseline without its turn is the one reason, and no error is claimed', async () => {
  const { user, against } = await repository();
  user.write('prompt.txt', RUDE);
  const { verdict, findings, why, said } = await against('--max-calls', '2');
  expect([verdict, findings.map(({ rule }) => rule)]).toEqual(['inconclusive', ['incomplete']]);
  expect(why + said).not.toMatch(/error|No baseline column/);
});
