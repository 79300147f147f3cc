import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checked, rowsOf } from './support/check.ts';
import { chatBody } from './support/gateway.ts';
import { commandsIn, commandsOnPage, runPrinted } from './support/printed.ts';
import { provider, suite } from './support/project.ts';

const CASES = Array.from({ length: 30 }, (_, index) => `q${index}`);
const PRICES = { old: 0.01, dear: 0.005, good: 0.002, bad: 0.001, blind: 0.0001 };

function answer({ body: { model }, prompt }) {
  if (model === 'locked')
    return { status: 403, body: { error: { code: 'insufficient_tier', message: 'Tier 3 only.' } } };
  if (model === 'blind' && prompt.includes('q7 '))
    return { status: 400, body: { error: { message: 'This model takes no images.' } } };
  const wrong = (model === 'bad' || prompt.startsWith('Terse')) && /q1\d/.test(prompt);
  const price = PRICES[model] / (prompt.startsWith('Q') ? 1 : 2);
  const estimated_cost = { unit: String(price), irt: price * 100_000 };
  return { body: chatBody(wrong ? 'no' : 'yes', { estimated_cost }) };
}

async function ranked(changes = {}) {
  const providers = [provider('Chat', 'production', { model: 'old' })];
  const setup = await checked(answer, {
    'rows.jsonl': rowsOf(...CASES),
    'suite.yaml': suite({ providers, ...changes }),
  });
  return { ...setup, rank: (...flags) => setup.user.cli(['rank', 'suite.yaml', '--within', '0.15', ...flags]) };
}

test('it chooses the cheapest adequate model, reports those that cannot be used, and its check command runs', async () => {
  const { rank, user, requests } = await ranked();
  const { code, stdout } = await rank('--models', 'dear,locked,good,blind,bad');
  const json = JSON.parse(user.read('eval-results/rank/rank.json'));
  expect([code, json.choice, json.spend.calls]).toEqual([0, 'good', requests.length]);
  expect(json.models).toMatchObject([
    { name: 'bad', status: 'worse', passRate: expect.closeTo(2 / 3), costUsd: expect.closeTo(0.03) },
    { name: 'good', status: 'adequate', passRate: 1, costToman: 6000 },
    { name: 'dear', status: 'not_needed', trials: 30 },
    { name: 'locked', status: 'undecided', passRate: null, error: expect.stringContaining('Tier 3 only.') },
    { name: 'blind', status: 'undecided', error: expect.stringMatching(/1 of the 30 cases.*takes no images/) },
  ]);
  expect(stdout).toMatch(/2\. good +adequate +100.* tie +\$0\.06.*6,000 toman/);
  expect(stdout).toMatch(/Moving would save \$8\.00.*800,000 toman.* for each thousand requests/);
  expect(user.read('eval-results/rank/rank.html')).toContain('<svg');

  const before = requests.length;
  expect(json.next).toBe('npx --no-install avalai-eval check suite.yaml --model good');
  expect([...commandsIn(stdout), ...commandsOnPage(user.read('eval-results/rank/rank.html'))]).toEqual([
    json.next,
    json.next,
  ]);
  expect((await runPrinted(user, json.next)).code).toBe(0);
  expect(new Set(requests.slice(before).map(({ body }) => body.model))).toEqual(new Set(['old', 'good']));
});

test('a cap leaves no choice, --resume pays for nothing twice, and other models cannot resume it', async () => {
  const { rank, requests, user } = await ranked();
  const capped = await rank('--models', 'good', '--max-calls', '70', '--json');
  expect([capped.code, capped.json().choice, requests.length]).toEqual([3, null, 70]);
  expect(capped.json().reasons.join()).toContain('--resume');
  expect(await rank('--models', 'dear', '--resume')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('stale'),
  });
  expect(JSON.parse(user.read('eval-results/rank/rank.json'))).toEqual(capped.json());
  const resumed = (await rank('--models', 'good', '--resume', '--json')).json();
  expect([resumed.choice, resumed.baseline.trials + resumed.models[0].trials]).toEqual(['good', requests.length]);
});

test("without --models the suite's other columns compete, prompts too", async () => {
  const prompts = [
    { raw: 'Q: {{item.q}} ?', label: 'production' },
    { raw: 'Terse {{item.q}} ?', label: 'terse' },
    { raw: 'Kindly {{item.q}} ?', label: 'kind' },
  ];
  const { rank } = await ranked({ prompts, providers: [provider('Chat', 'model', { model: 'old' })] });
  expect((await rank('--json')).json()).toMatchObject({
    choice: 'kind',
    models: [
      { name: 'terse', status: 'worse' },
      { name: 'kind', status: 'adequate' },
    ],
    next: 'npx --no-install avalai-eval check suite.yaml --candidate kind',
  });
});

test("a suite with nothing to rank, or with another provider's model, is an error that costs nothing", async () => {
  const { rank, user, requests } = await ranked();
  expect(await rank()).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Name the models to try with --models.'),
  });
  user.write('suite.yaml', suite({ providers: [{ id: 'echo', label: 'production' }] }));
  expect(await rank('--models', 'good')).toMatchObject({ code: 2, stderr: expect.stringContaining('production') });
  expect([requests, existsSync(user.path('eval-results/rank/rank.json'))]).toEqual([[], false]);
});
