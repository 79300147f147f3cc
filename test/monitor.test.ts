import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { commandsIn, commandsOnPage, runPrinted } from './support/printed.ts';
import { DATA, hasData, jsonl, project, readJsonl } from './support/project.ts';
import { HOUR, hours, START } from './support/traces.ts';

const at = (hour) => new Date(START + hour * HOUR).toISOString();
const STEADY = hours(12, 100, (_, index) => index < 2 && { error: 'timeout' });

async function monitor(log, ...flags) {
  const user = project({ 'log.jsonl': jsonl(log), 'good.jsonl': jsonl(STEADY) }, { linked: false });
  const run = await user.cli(['monitor', 'log.jsonl', '--out', 'out', ...flags]);
  return { ...run, user, ...(existsSync(user.path('out/monitor.json')) && JSON.parse(user.read('out/monitor.json'))) };
}

// biome-ignore format: a table
test.skipIf(!hasData).each([
  ['otel-genai', { requests: 6, calls: 12, inputTokens: 14_799, outputTokens: 1199, costUsd: null, successRate: 1 }],
  ['openinference', { requests: 4, calls: 9, inputTokens: 2029, outputTokens: 419, costUsd: null, successRate: 0.75 }],
  ['langfuse', { requests: 3, calls: 5, inputTokens: 1548, outputTokens: 251, costUsd: 0.003321, p50LatencyMs: 4364 }],
  ['litellm', { requests: 4, calls: 4, inputTokens: 31, outputTokens: 42, costUsd: 0.0006025, successRate: 0.75 }],
])('the totals of the recorded exports of %s', async (folder, totals) => {
  const run = await project().cli(['monitor', join(DATA, 'traces', folder), '--json']);
  expect(run.json()).toMatchObject({ version: 1, status: 'too_little_traffic', totals: { ...totals, validRate: null } });
});

test('the figures of each window and slice', async () => {
  const changes = [{ error: 'down' }, { answer: 'متأسفم، نمی‌توانم کمک کنم.' }, { finish: 'length' }];
  const log = hours(2, 10, (hour, index) => ({
    ...(hour === 1 && changes[index]),
    ...(index === 9 && { question: 'Where is my order?' }),
    labels: { promptVersion: `v${hour}` },
  }));
  const { code, stdout, totals, windows, slices } = await monitor(
    log,
    '--by',
    'model,prompt_version',
    '--by',
    'language',
  );
  expect([code, totals]).toMatchObject([0, { requests: 20, inputTokens: 1900, costUsd: 0.019, successRate: 0.95 }]);
  expect(windows).toMatchObject([
    {
      start: at(0),
      successRate: 1,
      refusalRate: 0,
      cutRate: 0,
      costPerRequest: 0.001,
      p50LatencyMs: 104,
      p95LatencyMs: 109,
    },
    { start: at(1), successRate: 0.9, refusalRate: expect.closeTo(1 / 9), cutRate: expect.closeTo(1 / 9) },
  ]);
  expect(Object.fromEntries(slices.map(({ slice, totals: { requests } }) => [slice, requests]))).toEqual({
    'language=en': 2,
    'language=fa': 18,
    'model=m': 20,
    'prompt_version=v0': 10,
    'prompt_version=v1': 10,
  });
  expect(stdout).toMatch(/2026-03-01 01:00 +10 +90.0% +11.1% +11.1% +\$0.001000 +105 ms +109 ms\n[\s\S]*MEASURED ONLY/);
});

test('steady traffic raises no alarm, and says what it could have seen', async () => {
  const { code, status, stdout } = await monitor(STEADY, '--against', 'good.jsonl');
  expect([code, status, stdout]).toEqual([
    0,
    'no_alarm',
    expect.stringMatching(/NO ALARM.*\n.*fall of about \d points/),
  ]);
});

test('a fall in one slice is named and dated, and the printed command turns its examples into cases', async () => {
  const log = hours(12, 100, (hour, index) => ({
    team: index % 2 ? "it's $(touch owned)" : 'sales',
    // These have no id of their own, or one that a list could not hold.
    request_id: index % 4 === 1 ? undefined : `a, b ${hour} ${index}`,
    ...(hour >= 5 && index % 2 && index < 30 && { error: 'timeout' }),
  }));
  const name = "-it's a log; touch owned.jsonl";
  const user = project({ [name]: jsonl(log), 'good.jsonl': jsonl(STEADY) }, { linked: false });
  const { code, stdout } = await user.cli(['monitor', '--against', 'good.jsonl', '--by', 'team', '--', name]);
  const { alarms } = JSON.parse(user.read('eval-results/monitor/monitor.json'));
  const fall = { rule: 'drift', measure: 'successRate', start: at(5), ongoing: true };
  expect([code, alarms]).toMatchObject([1, [fall, { ...fall, slice: "team=it's $(touch owned)", value: 0.7 }]]);
  expect(stdout).toMatch(
    /ALARM: 1 problem.*\n.*Worse: success for team=it's.*\n.*began at 2026-03-01 05:00 UTC.*\n.*Seen in: total 85.0%/,
  );

  const [command] = commandsIn(stdout);
  expect(commandsOnPage(user.read('eval-results/monitor/monitor.html'))).toContain(command);
  expect((await runPrinted(user, command)).code).toBe(0);
  const questions = readJsonl(user.path('datasets/mined.jsonl')).map(({ item }) => item.input);
  expect(questions).toHaveLength(10);
  expect(questions.sort()).toEqual(alarms[0].examples.map(({ question }) => question).sort());
  expect(existsSync(user.path('owned'))).toBe(false);
});

test('an outage needs no reference, and its examples are scrubbed', async () => {
  const key = `aa-${'k3Y'.repeat(16)}`;
  const log = hours(3, 30, (hour) => hour === 1 && { question: 'I am a@example.com', error: `Bad key ${key}` });
  const { code, alarms, all, user } = await monitor(log);
  expect([code, alarms]).toMatchObject([1, [{ rule: 'outage', start: at(1), end: at(1), ongoing: false, value: 0 }]]);
  expect(all).toContain('I am <EMAIL_1>');
  expect(all + user.read('out/monitor.json') + user.read('out/monitor.html')).not.toMatch(/example\.com|k3Y/);
});

test.each([
  ['too_little_traffic', 'a few requests', hours(5, 3)],
  ['too_little_traffic', 'one window', hours(1, 200)],
  ['incomplete', 'mostly unknown records', [...STEADY, ...STEADY.map(({ time }) => ({ time }))]],
  ['incomplete', 'no times', STEADY.map(({ time, ...record }) => record)],
  ['silent', 'three hours with no request', STEADY.filter(({ time }) => time < at(4) || time >= at(7))],
])('the status is %s, and not "no alarm", for %s', async (expected, _, log) => {
  const { code, status, stdout } = await monitor(log, '--against', 'good.jsonl');
  expect([code, status, stdout.includes('NO ALARM')]).toEqual([2, expected, false]);
});

test('with --since, one log holds both periods, and a log that has stopped is silent', async () => {
  const ending = (hoursAgo) =>
    hours(24, 50, (hour, index) => ({ time: Date.now() - (24 + hoursAgo - hour - index / 50) * HOUR }));
  const run = (hoursAgo) => monitor(ending(hoursAgo), '--against', 'log.jsonl', '--since', '12h');
  const [live, stopped] = [await run(0), await run(4)];
  expect([live.code, live.totals.requests + live.reference.requests, live.notes]).toEqual([0, 1200, []]);
  expect([stopped.code, stopped.stdout]).toEqual([2, expect.stringMatching(/SILENT.*\n.*No request came from/)]);
});

test('a log of another shape is read with --map, which the printed command repeats', async () => {
  const log = STEADY.slice(0, 30).map(({ time }, n) => ({ when: time, q: `q ${n}`, problem: 'down' }));
  const { alarms } = await monitor(log, '--map', 'input=q,time=when,error=problem');
  expect(alarms).toMatchObject([{ start: at(0), mine: expect.stringContaining("--map 'input=q' --map 'time=when'") }]);
});

test.each([
  [[], [], /log.jsonl has no request: it is empty/],
  [[{ hello: 1 }], [], /no record that could be read \(log.jsonl:1/],
  [STEADY, ['--against', 'gone.jsonl'], /gone.jsonl/],
  [STEADY, ['--by', 'modle'], /--by modle: no request has this field/],
  [STEADY, ['--by', 'request_id'], /limit of 200 slices/],
  [STEADY, ['--window', '1 hour'], /such as 15m/],
  [STEADY, ['--since', '2030-01-01'], /no request since 2030/],
  [STEADY, ['--since', '2020-01-01', '--against', 'log.jsonl'], /no request before 2020/],
  [STEADY, ['--sample', '5'], /Name the suite with --checks/],
])("bad input is an error, and the last run's files do not stay: %#", async (log, flags, message) => {
  const user = project(
    { 'log.jsonl': jsonl(log), 'out/monitor.json': { version: 1, status: 'no_alarm' } },
    { linked: false },
  );
  const { code, stdout, stderr } = await user.cli(['monitor', 'log.jsonl', '--out', 'out', ...flags]);
  expect([code, stdout, stderr]).toEqual([2, '', expect.stringMatching(message)]);
  expect(stderr).not.toMatch(/\n +at /);
  expect(existsSync(user.path('out/monitor.json'))).toBe(flags[0] === '--window');
});

describe('one problem for each cause', () => {
  const FAILED = { error: 'down', status: 500 };
  const spoken = (index) => ({
    question: index % 2 ? 'سلام، سفارش من کجاست؟' : 'Where is my order?',
    team: `t${(index >> 1) % 5}`,
  });
  async function watched(change, { flags = [], keep = () => true } = {}) {
    const day = (more) => hours(24, 60, (hour, index) => ({ ...spoken(index), ...more(hour, index) }));
    const files = { 'now.jsonl': jsonl(day(change).filter(keep)), 'before.jsonl': jsonl(day(() => ({}))) };
    return (
      await project(files).cli([
        'monitor',
        'now.jsonl',
        '--against',
        'before.jsonl',
        '--by',
        'language,team',
        '--json',
        ...flags,
      ])
    ).json();
  }
  const outline = ({ problems }) =>
    problems.map(({ measure, slice, start, ongoing }) => [measure, slice, start.slice(11, 13), ongoing]);

  test.each([1, 2])('English fails and recovers, and later Persian fails: one request in %d', async (every) => {
    const fails = (hour, index) =>
      (index % 2 ? hour >= 16 : hour >= 3 && hour < 10) && (index >> 1) % (2 * every - 1) === 0;
    expect(outline(await watched((hour, index) => (fails(hour, index) ? FAILED : {})))).toEqual([
      ['successRate', 'language=fa', '16', true],
      ['successRate', 'language=en', '03', false],
    ]);
  });

  test.each([1, 4])('a fall of one request in %d is not over because the last three were good', async (every) => {
    const keep = (_, place) => place < 23 * 60 + 3;
    const report = await watched(
      (hour, index) => (hour >= 12 && hour < 23 && (index >> 1) % every === 0 ? FAILED : {}),
      { keep },
    );
    expect(outline(report)).toEqual([['successRate', undefined, '12', true]]);
    expect(report.alarms[0].examples[0]).toMatchObject({
      time: expect.stringMatching(/^2026/),
      language: expect.stringMatching(/en|fa/),
    });
  });

  test.each([
    ['slowRate', { latency_ms: 13_000 }],
    ['emptyRate', { answer: '' }],
    ['costPerRequest', { cost: 0.0015 }],
  ])('a day of %s raises an alarm', async (measure, change) => {
    expect(outline(await watched(() => change))).toEqual([[measure, undefined, '00', true]]);
  });

  test('a Persian page has its days begin at midnight in Tehran', async () => {
    const { windows } = await watched(() => ({}), { flags: ['--lang', 'fa', '--window', '1d'] });
    expect(windows[0].start).toBe('2026-02-28T20:30:00.000Z');
  });

  test('a log that can hardly be read is no quiet day, and ids that are not there are no success', async () => {
    const user = project({ 'a.jsonl': jsonl(hours(1, 2)) + '{"cut":\n'.repeat(98) });
    expect((await user.cli(['monitor', 'a.jsonl'])).code).toBe(2);
    expect((await user.cli(['mine', 'a.jsonl', '--into', 'm.jsonl', '--request-id', 'x,y'])).code).toBe(2);
  });
});
