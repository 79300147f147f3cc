// `serve`, through plain `promptfoo eval`.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { APPS } from './support/app.ts';
import { gateway } from './support/gateway.ts';
import { jsonl, project, provider, suite } from './support/project.ts';

const service = (passes, more = {}) =>
  provider('App', passes, {
    serve: [process.execPath, 'service.mjs', passes],
    cwd: APPS,
    http: {
      url: '/chat',
      body: { question: '{{prompt}}', history: '{{messages | dump}}' },
      transformResponse: 'json.answer',
    },
    ...more,
  });

async function served(providers, rows, answer, flags = []) {
  const server = await gateway(answer);
  const files = { 'rows.jsonl': jsonl(rows), 'suite.yaml': suite({ providers, defaultTest: {} }) };
  const user = project(files, server);
  return { ...server, user, ...(await user.evaluate('suite.yaml', ['--no-cache', ...flags])) };
}

test('each call goes to its own trial: by traceparent, or else one trial at a time', async () => {
  const [out, most] = [{}, {}];
  const questions = ['a', 'b', 'c', 'd', 'untraced', 'e', '"quoted" {{ 7 * 7 }} \\ سلام\nline', 'f'];
  const { rows, requests, stderr, user } = await served(
    ['always', 'never', 'mostly'].map((passes) => service(passes)),
    [...questions.map((q) => ({ q })), { q: 'first', follow_ups: ['second {{ 7 * 7 }}'] }],
    async ({ prompt, body: { model } }) => {
      out[model] = (out[model] ?? 0) + 1;
      most[model] = Math.max(most[model] ?? 0, out[model]);
      await sleep(50);
      out[model]--;
      return prompt;
    },
    ['-j', '27'],
  );
  expect(rows, stderr).toHaveLength(27);
  for (const { response, provider, prompt } of rows.slice(0, -3)) {
    const own = requests.filter(({ id }) => response.metadata.request_ids.includes(id));
    expect(own.map(({ body, prompt }) => [body.model, prompt])).toEqual(Array(2).fill([provider.label, prompt.raw]));
    expect([response.output, response.cost]).toEqual([`${prompt.raw} (1)`, 0.002]);
  }
  expect(rows.slice(-3).map(({ response }) => response.output)).toEqual(Array(3).fill('second {{ 7 * 7 }} (3)'));
  expect([most.always > 1, most.never]).toEqual([true, 1]);
  expect(stderr).toContain('its trials run one at a time');
  expect(user.filesHolding('sandbox-key')).toEqual([]);
});

test('a service that breaks fails that trial alone, and is started again', async () => {
  const questions = ['a', 'b', 'crash', 'c', 'hang', 'd', 'flood', 'e', 'refuse', 'f'];
  const { rows } = await served(
    [service('always', { timeoutMs: 4000 }), service('never', { serve: [process.execPath, 'absent.mjs'] })],
    questions.map((q) => ({ q })),
    async () => sleep(100, 'yes'),
    ['-j', '8'],
  );
  const results = (label) =>
    rows.filter((row) => row.provider.label === label).map(({ response }) => response.output ?? response.error);
  const reasons = {
    crash: /exited with code 1\. Error: The stock is empty/,
    hang: /no answer within 4000 ms/,
    flood: /over 2 MB/,
    refuse: /500.*Out of order/,
  };
  expect(results('always')).toEqual(questions.map((q) => (reasons[q] ? expect.stringMatching(reasons[q]) : 'yes (1)')));
  expect(results('never')).toEqual(
    questions.map(() => expect.stringMatching(/before it listened.*Cannot find module/)),
  );
});

test('a crash that no trial repeats alone is not forgotten', async () => {
  const questions = ['a', 'crowd 1', 'crowd 2', 'crowd 3'].map((q) => ({ q }));
  const { rows } = await served([service('always')], questions, async () => sleep(300, 'yes'));
  expect(rows.flatMap(({ response }) => response.error ?? [])).toEqual([expect.stringContaining('Too many at once')]);
});
