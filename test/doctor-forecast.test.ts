// What `doctor` says that a check will take, and that it passes the shipped suites.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { failuresIn, judged, modelCalls, patient } from './support/doctor.ts';
import { sandbox } from './support/gateway.ts';
import { jsonl, project, provider, ROOT } from './support/project.ts';

const forecastsIn = ({ sections }) => sections.flatMap(({ forecast }) => forecast ?? []);

test.each([
  ['by default', {}, [3, 12, 22, 11]],
  ['under a strict policy', { strict: true }, [9, 9, 24, 12]],
])('the calls are those of a check that finds nothing, %s', async (_, policy, calls) => {
  const server = await sandbox();
  const user = patient(
    {
      prompts: ['say yes !'],
      providers: [
        provider('Chat', 'production', { model: 'gpt-5.5' }),
        provider('Responses', 'candidate', { model: 'gpt-5.4' }),
      ],
      defaultTest: {
        options: { provider: { embedding: provider('Embedding') } },
        assert: [{ type: 'similar', value: 'yes !' }, judged('rubric.yaml')],
      },
      metadata: { gate: { minPassRate: 0, ...policy } },
    },
    server,
    {
      'rows.jsonl': jsonl([
        { q: 'a', follow_ups: ['say yes !'] },
        { q: 'b', risk_level: 'high' },
      ]),
      'rubric.yaml': { criteria: 'Polite', model: 'claude-haiku-4-5' },
    },
  );
  expect(forecastsIn((await user.doctor()).json()).map((forecast) => forecast.calls)).toEqual(calls);
  server.requests.length = 0;
  expect((await user.cli(['check', '-c', 'suite.yaml'])).code).toBe(0);
  const sent = Map.groupBy(modelCalls(server), ({ body }) => body.model);
  const models = ['gpt-5.5', 'gpt-5.4', 'text-embedding-3-small', 'claude-haiku-4-5'];
  expect(models.map((model) => sent.get(model).length)).toEqual(calls);
});

test('production alone is the candidate, and the rate limit sets the time', async () => {
  const server = await sandbox({ limit: { requests: 6, windowMs: 60_000 } });
  const user = patient({ providers: [provider('Chat', 'production', { model: 'gpt-5.4' })] }, server);
  expect(forecastsIn((await user.doctor()).json())).toMatchObject([{ calls: 6, minutes: 1 }]);
});

test('a prompt labelled production is the baseline', async () => {
  const prompts = ['production', 'candidate'].map((label) => ({ label, raw: `say ${label} !` }));
  const user = patient({ prompts, providers: [provider('Chat', 'model', { model: 'gpt-5.4' })] }, await sandbox());
  expect(forecastsIn((await user.doctor()).json())).toMatchObject([{ calls: 2 + 6 }]);
});

test('flex halves the price, unless the gateway serves another tier', async () => {
  const server = await sandbox({ fault: ({ body }) => (body.user === 'unlucky' ? 'tier-ignored' : undefined) });
  const providers = [
    {},
    { service_tier: 'flex' },
    { passthrough: { service_tier: 'flex' } },
    { service_tier: 'flex', passthrough: { user: 'unlucky' } },
  ].map((config, index) => provider('Chat', `p${index}`, { model: 'gpt-5.4', ...config }));
  const checkup = (await patient({ providers }, server).doctor()).json();
  const forecasts = forecastsIn(checkup);
  const { input, output } = forecasts[0].tokensPerCall;
  const full = (6 * (input * 2.5 + output * 15)) / 1e6;
  expect(forecasts.map(({ usd }) => usd)).toEqual([1, 0.5, 0.5, 1].map((share) => expect.closeTo(full * share, 9)));
  expect([checkup.ok, checkup.sections[4].findings.find(({ name }) => name === 'service tier')]).toMatchObject([
    true,
    { ok: false, detail: 'flex was asked for, and default was served' },
  ]);
});

test.each(readdirSync(join(ROOT, 'configs')).filter((name) => name.endsWith('.yaml')))('%s passes', async (name) => {
  const result = await project({}, await sandbox()).cli(['doctor', '-c', join(ROOT, 'configs', name), '--json']);
  expect([result.code, failuresIn(result.json())]).toEqual([0, {}]);
});
