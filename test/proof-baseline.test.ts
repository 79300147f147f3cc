// A pass needs proof that the baseline was the old version, and that it worked.
import { cpSync, existsSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { script } from './support/app.ts';
import { chatBody } from './support/gateway.ts';
import { jsonl, provider } from './support/project.ts';
import { desk, gitIn, KIND, RUDE, repository } from './support/repository.ts';

const BROKEN = 'inconclusive broken_baseline';
const rows = (...names) => jsonl(names.map((q) => ({ case_id: q, item: { q } })));
const app = (command, gate = {}) =>
  desk({
    prompts: [{ raw: '{{item.q}}', label: 'question' }],
    providers: [provider('App', undefined, { command })],
    metadata: { gate: { minPassRate: 0, approvals: 'approvals.yaml', ...gate } },
  });
const shell = (source, files = {}, gate = {}) => ({
  '.gitignore': 'node_modules\neval-results\nbuilt\n',
  'suite.yaml': app(['sh', 'run.sh'], gate),
  'rows.jsonl': rows('a', 'b', 'c'),
  'run.sh': source,
  ...files,
});
const LOOKS_UP = 'grep -qx "$(cat)" built/index 2>/dev/null && echo yes || echo Sorry';

describe('a baseline that lacks a built file', () => {
  test('is no yardstick, until "setup" builds it', async () => {
    const { user, commit, against } = await repository(shell(LOOKS_UP, { docs: 'a\nb\nc\n' }));
    user.write('built/index', 'a\nb\n');
    commit({ docs: 'a\nb\n' });
    expect(await against()).toMatchObject({ found: [BROKEN], why: expect.stringMatching(/built\/index.*"setup"/) });
    commit({ 'suite.yaml': app(['sh', 'run.sh'], { setup: 'mkdir built && cp docs built/index' }) });
    expect((await against()).found).toEqual(['block case c']);
    expect(user.read('built/index')).toBe('a\nb\n');
  });

  test('is found out when only some of its cases need the file', async () => {
    const source = `q=$(cat); case $q in a|b) echo $q | { ${LOOKS_UP}; };; *) echo yes;; esac`;
    const { user, against } = await repository(shell(source, { 'rows.jsonl': rows(...'abcdef') }));
    user.write('built/index', 'a\nb\n');
    expect((await against()).found).toEqual([BROKEN]);
  });

  test('is not suspected for a real fix, beside files that it does not need', async () => {
    const { user, commit, against } = await repository(shell('[ "$(cat)" = a ] && echo no || echo yes'));
    user.write('built/notes', 'Nothing reads this');
    commit({ 'run.sh': 'echo yes' });
    expect((await against()).found).toEqual([]);
  });
});

test('"setup" gets no key and no shared package, and its failure is told', async () => {
  const setup = 'test -z "$AVALAI_API_KEY" && test ! -e node_modules && echo No compiler >&2; exit 1';
  const { against, requests } = await repository(shell('echo yes', {}, { setup }));
  const { verdict, findings } = await against();
  expect({ verdict, calls: requests.length }).toEqual({ verdict: 'invalid', calls: 0 });
  expect(findings).toMatchObject([{ rule: 'broken_baseline', message: expect.stringMatching(/\nNo compiler$/) }]);
});

test('a build that is older than the edit of its source is an untested change', async () => {
  const files = shell('sh built/agent.sh', { 'agent.sh': 'echo yes' }, { setup: 'mkdir built && cp agent.sh built' });
  const { user, commit, against } = await repository(files);
  utimesSync(user.write('built/agent.sh', 'echo yes'), 1, 1);
  commit({ 'agent.sh': 'echo no' });
  expect((await against()).found).toEqual(['inconclusive untested_change']);
});

describe("the baseline does not run the working tree's version through", () => {
  const onMain = (repo, files) => {
    repo.commit(files);
    repo.git('branch', '--force', 'main');
  };

  test('an absolute path in a script that a script starts', async () => {
    const repo = await repository(shell('sh inner.sh', { 'words/answer': 'yes' }));
    onMain(repo, { 'inner.sh': `cat '${repo.user.path('words/answer')}'` });
    repo.commit({ 'words/answer': 'no' });
    expect(await repo.against()).toMatchObject({ found: [BROKEN], why: expect.stringContaining('inner.sh') });
  });

  test('a committed link', async () => {
    const repo = await repository(shell('cat current', { answer: 'yes' }));
    symlinkSync(repo.user.path('answer'), repo.user.path('current'));
    onMain(repo, {});
    repo.commit({ answer: 'no' });
    expect((await repo.against()).verdict).toBe('block');
  });

  test('a built program on the PATH', async () => {
    const repo = await repository(shell('desk-agent'));
    await repo.user.start('chmod', ['+x', repo.user.write('built/desk-agent', '#!/bin/sh\necho no')]);
    const env = { PATH: `${repo.user.path('built')}:${process.env.PATH}` };
    const { found } = await repo.verdictOf(['suite.yaml', '--against', 'main'], { env });
    expect(found).toEqual([expect.stringContaining(BROKEN)]);
  });

  test("a copy of the project's own package", async () => {
    const files = { 'words/package.json': { name: 'words' }, 'words/answer': 'yes' };
    const { user, commit, against } = await repository(shell('cat node_modules/words/answer', files));
    commit({ 'words/answer': 'no' });
    cpSync(user.path('words'), user.path('node_modules/words'), { recursive: true });
    expect(await against()).toMatchObject({ found: [BROKEN], why: expect.stringContaining('node_modules/words') });
  });

  test('a path that it puts together, which the text that it sent gives away', async () => {
    const source = `const { readFileSync } = await import('node:fs');
      const rules = readFileSync(Buffer.from(process.env.WHERE, 'base64') + '/rules.md', 'utf8');
      console.log((await ask(rules, { role: 'user', content: input })).content);`;
    const files = { 'suite.yaml': app(script(source)), 'rules.md': 'Always be kind.', 'rows.jsonl': rows('a') };
    const repo = await repository(files);
    repo.commit({ 'rules.md': 'Always be rude.' });
    const env = { WHERE: Buffer.from(repo.user.path()).toString('base64') };
    expect((await repo.verdictOf(['suite.yaml', '--against', 'main'], { env })).found).toEqual([BROKEN]);
  });

  test('a cache of answers', async () => {
    const cached = (mood) => `const fs = await import('node:fs');
      const file = process.env.TMPDIR + '/' + input.trim();
      if (!fs.existsSync(file)) fs.writeFileSync(file, (await ask('${mood} ' + input)).content);
      console.log(fs.readFileSync(file, 'utf8'));`;
    const { commit, against } = await repository({
      'suite.yaml': app(script(cached('kind'))),
      'rows.jsonl': rows('refund'),
    });
    commit({ 'suite.yaml': app(script(cached('rude'))) });
    expect((await against('-j', '1')).found).toEqual([`${BROKEN} refund`]);
  });
});

describe('a program that keeps state', () => {
  const CANCELS =
    '[ "$(cat)" = b ] && { echo yes; exit; }; mkdir cancelled 2>/dev/null && touch cancelled/1 && echo yes || echo no';

  test('in its files does not let a candidate that never cancels pass', async () => {
    const { commit, against, approve } = await repository(shell(CANCELS, { 'rows.jsonl': rows('a', 'b') }));
    commit({ 'run.sh': '[ "$(cat)" = b ] && echo yes || echo no' });
    expect(await against()).toMatchObject({
      found: [`${BROKEN} a`],
      why: expect.stringContaining('Give each trial its own state'),
    });
    expect((await against('--resume')).found).toEqual([`${BROKEN} a`]);
    approve();
    expect((await against()).found).toEqual([]);
  });

  test.each([
    ['is found out by its tool results', "calls++ ? 'gone' : 'cancelled'", [`${BROKEN} a`]],
    ['is not suspected for a clock in them', "'at ' + new Date(calls++ * 1e6).toISOString()", []],
  ])('%s', async (_, result, found) => {
    const tools = [{ name: 'cancel', parameters: { type: 'object' } }];
    const call = { tool_calls: [{ id: '1', type: 'function', function: { name: 'cancel', arguments: '{}' } }] };
    const providers = [provider('Chat', undefined, { model: 'old', tools, toolHandlers: 'tools.mjs' })];
    const { commit, against } = await repository(
      {
        'suite.yaml': desk({ providers }),
        'rows.jsonl': rows('a'),
        'tools.mjs': `let calls = 0; export const cancel = () => ${result};`,
      },
      ({ body, prompt }) => {
        if (/rude/.test(prompt)) return 'no';
        return body.messages.length === 1
          ? { body: chatBody(call) }
          : /cancelled|T00:00:00/.test(prompt)
            ? 'yes'
            : 'no';
      },
    );
    commit({ 'prompt.txt': RUDE });
    expect((await against()).found).toEqual(found);
  });
});

describe('the two sides get one form of', () => {
  const POINTER = 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 3\n';

  test('a Git LFS file that cannot be fetched, and its earlier version is not made up', async () => {
    const files = shell('grep -q git-lfs model.bin && echo yes || cat model.bin', {
      '.gitattributes': '*.bin filter=lfs\n',
      'model.bin': POINTER,
    });
    const { git, commit, against } = await repository(files);
    for (const setting of ['smudge false', 'clean cat', 'required true'])
      git('config', ...`filter.lfs.${setting}`.split(' '));
    expect((await against()).found).toEqual([]);
    commit({ 'model.bin': 'yes' });
    expect((await against()).found).toEqual([BROKEN]);
  });

  test('a sparse, partial clone, which fetches nothing outside its folders', async () => {
    const repo = await repository({ 'videos/intro.mp4': 'large' });
    repo.commit({ 'prompt.txt': RUDE });
    repo.git('config', 'uploadpack.allowFilter', 'true');
    repo.git('clone', '--filter=blob:none', '--sparse', `file://${repo.user.path()}`, repo.outside.path('clone'));
    const cwd = repo.outside.path('clone');
    symlinkSync(repo.user.path('node_modules'), `${cwd}/node_modules`);
    const { found } = await repo.verdictOf(['suite.yaml', '--against', 'origin/main'], { cwd });
    expect(found).toEqual(['block case refund']);
    const absent = gitIn(cwd)('rev-list', '--objects', '--missing=print', 'HEAD');
    expect(absent).toContain(`?${repo.git('rev-parse', 'HEAD:videos/intro.mp4')}`);
  });

  test('a submodule that was moved, or bumped in a shallow clone', async () => {
    const { user, outside, git, commit, against } = await repository();
    const inner = gitIn(outside.path('prompts'));
    outside.write('prompts/desk.txt', KIND);
    for (const args of ['init', 'add .', 'commit -m Add']) inner(...args.split(' '));
    git('-c', 'protocol.file.allow=always', 'submodule', 'add', `file://${outside.path('prompts')}`, 'prompts');
    commit({ 'suite.yaml': desk({ prompts: ['file://prompts/desk.txt'] }) });
    git('branch', '--force', 'main');
    git('mv', 'prompts', 'texts');
    commit({ 'suite.yaml': desk({ prompts: ['file://texts/desk.txt'] }) });
    expect((await against()).found).toEqual([]);

    outside.write('prompts/desk.txt', RUDE);
    inner('commit', '-am', 'Edit');
    await user.start('rm', ['-rf', 'texts']);
    git('clone', '--depth=1', `file://${outside.path('prompts')}`, 'texts');
    commit();
    expect((await against()).found).toEqual(['block case refund']);
    await user.start('rm', ['-rf', outside.path('prompts')]);
    expect(existsSync(outside.path('prompts'))).toBe(false);
    expect((await against()).why).toMatch(/needs the submodule prompts .* fetch --unshallow/);
  });
});
