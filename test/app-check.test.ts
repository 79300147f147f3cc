// The App provider under `check` and `rank`.

import { expect, test } from 'vitest';
import { PRELUDE } from './support/app.ts';
import { checked, findingsOf, rowsOf } from './support/check.ts';
import { chatBody, sandbox } from './support/gateway.ts';
import { jsonl, project, provider, suite, useRealProcesses, useThisProcess } from './support/project.ts';
import { repository } from './support/repository.ts';

const SOURCE = `${PRELUDE}await ask('Route ' + input);\nconsole.log((await ask('Be kind. ' + input)).content);\n`;
const desk = (label?, more = {}) => provider('App', label, { command: [process.execPath, 'src/app.mjs'], ...more });
const files = (more = {}) => ({ 'src/app.mjs': SOURCE, 'suite.yaml': suite({ providers: [desk()] }), ...more });

test('each side runs its own code, and every call is counted', async () => {
  const { user, against, requests } = await repository(files());
  user.write('src/app.mjs', SOURCE.replace('kind', 'rude'));
  const { found, spend, changes } = await against();
  expect(found).toEqual(['block case refund']);
  expect(changes).toMatchObject([
    { kind: 'instruction', after: expect.stringMatching(/^Be rude/) },
    { kind: 'file', name: 'src/app.mjs' },
  ]);
  expect(spend).toEqual({ calls: requests.length, usd: expect.closeTo(requests.length / 1000) });
  expect(user.read('eval-results/report.html')).not.toContain('sandbox-key');
});

test('a candidate that crashes does not pass, even on a case that the baseline fails', async () => {
  const rows = jsonl([
    { case_id: 'hours', q: 'hours' },
    { case_id: 'hard', q: 'hard' },
  ]);
  const { user, against } = await repository(files({ 'rows.jsonl': rows }));
  user.write('src/app.mjs', `${SOURCE}if (/hard/.test(input)) throw new TypeError('no such shelf');`);
  const { found, why } = await against();
  expect([found, why]).toEqual([['inconclusive errors hard'], expect.stringContaining('TypeError: no such shelf')]);
});

test('the cap holds inside a turn, and --resume gives the program the replies that are paid for', async () => {
  const providers = [desk('production'), desk('candidate', { model: 'new' })];
  const { check, requests } = await checked(() => 'yes', files({ 'suite.yaml': suite({ providers }) }));
  const capped = await check('--max-calls', '3', '--repeat', '1', '-j', '1');
  expect([findingsOf(capped), requests.length]).toEqual([expect.arrayContaining(['inconclusive incomplete']), 3]);
  const resumed = await check('--resume', '--repeat', '1');
  expect([resumed.verdict, resumed.spend.calls, requests.length]).toEqual(['pass', 8, 8]);
});

test("doctor examines an App's account, and does not run the program", async () => {
  const server = await sandbox();
  const { code, stdout } = await project(files({ 'rows.jsonl': rowsOf('a') }), server).cli([
    'doctor',
    '-c',
    'suite.yaml',
  ]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/key +accepted.*Not probed: avalai:app/s)]);
  expect(server.requests.filter(({ body }) => body.messages)).toEqual([]);
});

test('rank swaps the model with no change of code', async () => {
  const reply = ({ body }) => ({
    body: chatBody(body.model === 'bad' ? 'no' : 'yes', {
      estimated_cost: { unit: { old: '3', good: '2', bad: '1' }[body.model] },
    }),
  });
  const { user, requests } = await checked(reply, files());
  const ranked = await user.cli(['rank', 'suite.yaml', '--models', 'bad,good', '--within', '0.5', '--json']);
  const statuses = Object.fromEntries(ranked.json().models.map(({ name, status }) => [name, status]));
  expect(statuses).toMatchObject({ bad: 'worse', good: 'adequate' });
  expect(new Set(requests.flatMap(({ body }) => body.model ?? []))).toEqual(new Set(['old', 'bad', 'good']));
});

test('Ctrl-C in the middle of a trial is no crash, and the resumed check passes', async () => {
  useRealProcesses();
  const stalls = `if ((await ask(input)).content === 'wait' && !(await import('node:fs')).existsSync('go'))
    await new Promise(() => setInterval(() => {}, 1000));
  console.log('yes');`;
  const { user, check, requests } = await checked(
    (_, index) => {
      if (index !== 1) return 'yes';
      stopped.child.kill('SIGINT');
      return 'wait';
    },
    { 'src/app.mjs': PRELUDE + stalls, 'suite.yaml': suite({ providers: [desk('production'), desk('candidate')] }) },
  );
  const stopped = user.cli(['check', '-c', 'suite.yaml', '--repeat', '1', '-j', '1']);
  expect((await stopped).code).not.toBe(0);
  useThisProcess();
  user.write('go', '');
  expect(await check('--resume', '--repeat', '1')).toMatchObject({ verdict: 'pass', findings: [] });
  expect(user.read('eval-results/results.json')).not.toMatch(/SIGKILL|was stopped/);
  expect(requests).toHaveLength(4);
});
