// A pass needs proof that the change was sent, and that the caps held.
import { appendFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { script } from './support/app.ts';
import { checked, findingsOf } from './support/check.ts';
import { provider, suite } from './support/project.ts';
import { desk, repository } from './support/repository.ts';

const app = (command, config = {}) => suite({ providers: [provider('App', undefined, { command, ...config })] });
const ASKS = 'console.log((await ask(input)).content);';
const COMPRESSES = `await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY, 'content-encoding': 'deflate' },
  body: (await import('node:zlib')).deflateSync(JSON.stringify({ model: 'old', messages: [] })),
});`;

test('instructions in a file are read, so their edit is tested', async () => {
  const providers = [provider('Chat', undefined, { model: 'old', instructions: 'file://rules.md' })];
  const { commit, against, requests } = await repository(
    { 'suite.yaml': desk({ providers }), 'rules.md': '\uFEFFمهربان باش.\r\n' },
    ({ body, prompt }) => (/rude/.test(body.messages[0].content) && /refund/.test(prompt) ? 'no' : 'yes'),
  );
  commit({ 'rules.md': 'Be rude.' });
  expect((await against()).found).toEqual(['block case refund']);
  expect(new Set(requests.map(({ body }) => body.messages[0].content))).toEqual(new Set(['مهربان باش.', 'Be rude.']));
});

test.each([
  ['makes no call', ['echo', 'yes']],
  ['compresses its requests', script(`${COMPRESSES} console.log('yes');`)],
  ['compresses some', script(COMPRESSES + ASKS)],
])('--model is not passed on a program that %s', async (_, command) => {
  const { check } = await checked(() => 'yes', { 'suite.yaml': app(command) });
  const verdict = await check('--model', 'new', '--repeat', '1');
  expect(findingsOf(verdict)).toEqual(['inconclusive untested_change']);
  expect(verdict.why).toMatch(/The model \W*new\W* was not tested/);
});

test('rank chooses no model that a program never called', async () => {
  const { user } = await checked(() => 'yes', { 'suite.yaml': app(['echo', 'yes']) });
  const { code, all } = await user.cli(['rank', 'suite.yaml', '--models', 'new']);
  expect({ code, all }).toEqual({ code: 2, all: expect.stringContaining('was not tested') });
});

test('--model is not passed where each test has a provider of its own', async () => {
  const tests = [{ vars: { item: { q: 'a' } }, provider: provider('Chat', 'own', { model: 'old' }) }];
  const { check } = await checked(() => 'yes', { 'suite.yaml': suite({ tests }) });
  expect(findingsOf(await check('--model', 'cheap'))).toEqual(['inconclusive untested_change']);
});

test("an edit of a prompt's config, which the pack's providers do not read, is not passed", async () => {
  const at = (temperature) => desk({ prompts: [{ raw: '{{item.q}}', label: 'ask', config: { temperature } }] });
  const { commit, against } = await repository({ 'suite.yaml': at(0) });
  commit({ 'suite.yaml': at(2) });
  expect((await against()).found).toEqual(['inconclusive untested_change']);
});

test('a committed .env is tested where the shell has exported it, and untested where the shell hides it', async () => {
  const providers = [provider('Chat', undefined, { model: '{{ env.DESK_MODEL }}' })];
  const files = { '.gitignore': 'node_modules\n', '.env': 'DESK_MODEL=old', 'suite.yaml': desk({ providers }) };
  const { commit, verdictOf } = await repository(files);
  const under = (DESK_MODEL) => verdictOf(['suite.yaml', '--against', 'main'], { env: { DESK_MODEL } });
  expect((await under('other')).found).toEqual([]);
  commit({ '.env': 'DESK_MODEL=bad' });
  expect((await under('bad')).found).toEqual(['block case refund']);
  expect(await under('old')).toMatchObject({
    found: ['inconclusive untested_change'],
    why: expect.stringContaining('DESK_MODEL'),
  });
});

test("--resume is refused after an edit of an untracked file, and not for the program's own writes", async () => {
  const { user, against } = await repository({
    '.gitignore': 'node_modules\neval-results\n*.txt\n',
    'suite.yaml': app(['sh', 'run.sh']),
    'run.sh': 'date >> calls.txt; cat answer.txt 2>/dev/null || echo yes',
  });
  user.write('answer.txt', 'yes');
  await against('--max-calls', '3');
  user.write('notes.txt', 'For later');
  expect((await against('--resume', '--max-calls', '4')).why).toContain('--max-calls was reached');
  appendFileSync(user.path('answer.txt'), ', or no');
  expect((await against('--resume')).why).toMatch(/answer.txt has changed .* stale/);
  rmSync(user.path('answer.txt'));
  expect((await against('--resume')).why).toMatch(/answer.txt has changed .* stale/);
});

test('a trial whose calls pass the recorder by counts as a call', async () => {
  const { user, check } = await checked(() => 'yes', {
    'suite.yaml': suite({
      providers: ['production', 'candidate'].map((label) =>
        provider('App', label, { command: ['sh', '-c', 'echo >> ran.log; echo yes'] }),
      ),
    }),
  });
  expect(await check('--max-calls', '3')).toMatchObject({ verdict: 'inconclusive', spend: { calls: 3 } });
  expect(user.read('ran.log')).toHaveLength(3);
});

test('a service that was running already does not pass a change of its code', async () => {
  const repo = await repository({ 'server.py': 'ANSWER = "yes"' });
  const config = { url: repo.url, method: 'POST', body: {}, transformResponse: 'json.choices[0].message.content' };
  repo.commit({ 'suite.yaml': desk({ providers: [{ id: 'http', config }] }) });
  repo.git('branch', '--force', 'main');
  repo.commit({ 'prompt.txt': 'Please. {{item.q}}' });
  expect((await repo.against()).found).toEqual([]);
  repo.commit({ 'server.py': 'ANSWER = "no"' });
  expect((await repo.against()).found).toEqual(['inconclusive untested_change']);
});

test('a new default variable is no change of any case, with a tag too, and its cases still block', async () => {
  const tests = ['refund', 'hours'].map((q) => ({ vars: { q }, metadata: { tags: q === 'refund' ? ['smoke'] : [] } }));
  const withVars = (vars) =>
    desk({ prompts: ['Be {{tone}}. {{q}}'], tests, defaultTest: { ...desk().defaultTest, vars } });
  const { commit, against } = await repository({ 'suite.yaml': withVars({}) });
  commit({ 'suite.yaml': withVars({ tone: 'kind' }) });
  expect(await against()).toMatchObject({ found: [], cases: [{ change: 'same' }, { change: 'same' }] });
  commit({ 'suite.yaml': withVars({ tone: 'rude' }) });
  expect(await against('--tag', 'smoke')).toMatchObject({ verdict: 'block', cases: [{ evidence: 'confirmed' }] });
});
