import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { gateway } from './support/gateway.ts';
import { project, ROOT, readJsonl } from './support/project.ts';

const ASK = `const ask = (content) => fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ model: 'm', messages: [{ role: 'user', content }] }),
});`;
const record = (user, code, log = 'calls.jsonl') =>
  user.start(process.execPath, [
    `${ROOT}/dist/scripts/main.js`,
    'record',
    '-o',
    log,
    '--',
    process.execPath,
    '-e',
    ASK + code,
  ]);

test('it passes streams and the exit code through, leaves retries to the program, and logs no key', async () => {
  const server = await gateway(({ prompt }, index) =>
    index === 0 ? { status: 402, body: { error: { message: 'No credit on sandbox-key' } } } : `Said ${prompt}`,
  );
  const user = project({ 'calls.jsonl': '{"cut":' }, server);
  const running = record(
    user,
    `const input = require('node:fs').readFileSync(0, 'utf8');
    (async () => {
      const refused = await ask(input);
      console.error(refused.status, refused.headers.get('x-should-retry'));
      console.log((await (await ask(input + ' sandbox-key')).json()).choices[0].message.content);
      process.exitCode = 7;
    })();`,
  );
  running.child.stdin.end('سلام');
  expect(await running).toMatchObject({ code: 7, stdout: 'Said سلام [key]\n', stderr: '402 null\n' });
  expect([statSync(user.path('calls.jsonl')).mode & 0o777, user.read('calls.jsonl').includes('sandbox-key')]).toEqual([
    0o600,
    false,
  ]);
  expect((await user.cli(['monitor', 'calls.jsonl', '--json'])).json().totals).toMatchObject({
    requests: 2,
    successRate: 0.5,
    costUsd: 0.001,
  });
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
])('%s reaches the program, whose calls are kept', async (signal, code) => {
  const user = project({}, await gateway(() => 'yes'));
  const running = record(
    user,
    `ask('q').then(() => require('node:fs').writeFileSync('asked', '')); setInterval(() => {}, 1000);`,
  );
  await expect.poll(() => user.read('asked'), { timeout: 60_000 }).toBe('');
  running.child.kill(signal);
  expect([(await running).code, readJsonl(user.path('calls.jsonl')).length]).toEqual([code, 1]);
});

test("a file of the user's is left alone", async () => {
  const user = project({ 'app.py': 'print(1)' });
  expect([(await record(user, '', 'app.py')).code, user.read('app.py')]).toEqual([2, 'print(1)']);
});
