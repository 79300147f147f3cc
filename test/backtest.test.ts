import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { drawTraffic, simulateBacktest } from '../bench/backtest-simulation.mjs';
import { seeded } from '../bench/tools.mjs';
import { chatBody, gateway, sandbox } from './support/gateway.ts';
import { commandsIn, commandsOnPage, runPrinted } from './support/printed.ts';
import { jsonl, project, readJsonl, useRealProcesses } from './support/project.ts';
import { GIT_ENV, gitIn } from './support/repository.ts';
import { batch, chat, span } from './support/traces.ts';

const TOOLS = ['cancel_order', 'escalate'].map((name) => ({ type: 'function', function: { name, parameters: {} } }));
const calling = (name, args) => ({
  content: null,
  tool_calls: [{ id: 'c', type: 'function', function: { name, arguments: JSON.stringify(args) } }],
});
const numberIn = ({ messages }) => Number(/#(\d+)/.exec(JSON.stringify(messages))[1]);
const asked = (index, more = {}) => ({
  model: 'old',
  messages: [{ role: 'user', content: `Ticket #${index}` }],
  ...more,
});

/** A log that `answer(index, body)` made, and a gateway on which it still answers. */
async function logged(answer, { size = 200, request = asked, files = {} } = {}) {
  const reply = (body) => {
    const said = answer(numberIn(body), body);
    return said.status || said.body ? said : { body: chatBody(said) };
  };
  const lines = Array.from({ length: size }, (_, index) => ({ request_id: `r${index}`, request: request(index) }));
  const log = jsonl(lines.map((line) => ({ ...line, response: reply(line.request).body })));
  const server = await gateway((seen) => (seen.body.model === 'judge' ? files.judge(seen) : reply(seen.body)));
  const { judge: _, ...own } = files;
  const user = project({ 'log.jsonl': log, ...own }, server);
  const run = (...flags) => user.cli(['backtest', 'log.jsonl', ...flags]);
  return { ...server, user, run, json: async (...flags) => (await run('--model', 'new', '--json', ...flags)).json() };
}
const changedIn = ({ aspects }) => aspects.filter(({ status }) => status === 'changed').map(({ name }) => name);
const allFiles = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join('\n');

test('a changed tool is grouped, shown with no personal data, and turned into cases by the printed command', async () => {
  useRealProcesses();
  const request = (index) => ({
    ...asked(index, { tools: TOOLS, seed: 7, stream: true }),
    messages: [{ role: 'user', content: `#${index} <b>لغو</b> 09121234567` }],
  });
  const answer = (index, { model }) =>
    calling(model === 'new' && index % 2 ? 'escalate' : 'cancel_order', { order: index, phone: '09121234567' });
  const { user, run, requests } = await logged(answer, { request });
  const { code, stdout, stderr } = await run('--model', 'new', '--lang', 'fa');
  const result = JSON.parse(user.read('eval-results/backtest/backtest.json'));
  expect([code, result.verdict, changedIn(result), result.spend.calls]).toEqual([
    1,
    'changed',
    ['tool'],
    requests.length,
  ]);
  expect(result.changes).toMatchObject([{ aspect: 'tool', from: 'cancel_order', to: 'escalate', confirmed: true }]);
  expect(stderr).toMatch(/Up to 200 recorded requests .* once to old and twice to new.*3000 calls or \$5/);
  expect(requests.filter(({ body }) => body.seed || body.stream || body.tools.length !== 2)).toEqual([]);
  expect(allFiles(user.path('eval-results')) + stdout).not.toMatch(/9121234567|<b>لغو<\/b><|sandbox-key/);
  expect(user.read('eval-results/backtest/backtest.html')).toMatch(
    /dir="rtl".*&lt;b&gt;لغو.*cancel_order\(.*escalate\(/s,
  );

  const [command] = commandsIn(stdout);
  expect(commandsOnPage(user.read('eval-results/backtest/backtest.html'))).toContain(command);
  expect((await runPrinted(user, command)).code).toBe(0);
  const rows = readJsonl(user.path('datasets/mined.jsonl'));
  const calls = [{ name: 'cancel_order', arguments: { phone: '<PHONE_1>' } }];
  expect(rows).toHaveLength(result.changes[0].count);
  expect(rows[0]).toMatchObject({ human_rating: 'needs_review', assert: [{ config: { calls } }] });
});

const PROSE = 'Your order is on its way to you, and costs';
// biome-ignore format: a table
test.each([
  ['label', 'Billing', 'Account'],
  ['argument:cancel_order.amount', calling('cancel_order', { amount: 5 }), calling('cancel_order', { amount: '5' })],
  ['argument:cancel_order.phone', calling('cancel_order', { phone: '09121234567' }), calling('cancel_order', { phone: '09127654321' })],
  ['argument:(others)', calling('cancel_order', {}), calling('cancel_order', { force: true })],
  ['json', '{"team":"a"}', '```json\n{"team":"a"}\n```'],
  ['field:order.city', '{"order":{"city":"Qom"}}', '{"order":{"city":"Yazd"}}'],
  ['numbers', `${PROSE} 1,250.`, `${PROSE} 125.`],
  ['language', PROSE, 'سفارش شما در راه است و فردا به دست شما می‌رسد'],
  ['refusal', PROSE, "I'm sorry, but I can't help with that request."],
  ['cut', PROSE, { body: chatBody(PROSE, {}, 'length') }],
  ['error', 'Billing', { status: 400, body: { error: { message: 'No such parameter' } } }],
])('a change of %s is found', async (aspect, before, after) => {
  const { json } = await logged((_, { model }) => (model === 'old' ? before : after), { size: 40, request: (index) => asked(index, { tools: TOOLS }) });
  const result = await json();
  expect([result.verdict, changedIn(result)]).toEqual(['changed', expect.arrayContaining([aspect])]);
});

test('another spelling is the same, and a cap is no answer until a resume that pays for nothing twice', async () => {
  const { json, run, requests } = await logged((_, { model }) => (model === 'old' ? '۱٬۲۵۰ تومان' : '1250 تومان.'));
  expect([(await run('--model', 'new', '--max-calls', '50')).code, requests.length]).toEqual([3, 50]);
  expect((await run('--model', 'other', '--resume')).code).toBe(2);
  const result = await json('--resume');
  expect(result).toMatchObject({
    verdict: 'same',
    spend: { calls: 3 * result.sent },
    costUsd: { candidate: expect.closeTo(0.001) },
  });
  expect([requests.length, result.sent < 130]).toEqual([3 * result.sent, true]);
});

describe('free text', () => {
  const answer = (index, { model }) =>
    `Write to sara@example.com about ticket ${index}, ${model === 'old' ? 'with thanks' : 'go away'}`;
  const rubric = { kind: 'pairwise', criteria: 'Polite', model: 'judge' };

  test('that nothing compared is undecided, unless it is left out', async () => {
    const { json } = await logged(answer);
    expect(await json()).toMatchObject({ verdict: 'undecided', doubts: ['free_text'] });
    expect((await json('--aspects', 'numbers,refusal')).verdict).toBe('same');
  });

  test.each([
    ['changed', (text) => ({ reason: 'r', winner: text.indexOf('with thanks') < text.indexOf('go away') ? 'a' : 'b' })],
    ['same', () => ({ reason: 'r', winner: 'tie' })],
    ['undecided', () => 'no verdict'],
  ])('is %s by its judge, who sees no personal data', async (verdict, prefers) => {
    const files = { 'better.yaml': rubric, judge: ({ text }) => JSON.stringify(prefers(text)) };
    const { json, requests } = await logged(answer, { size: 130, files });
    expect((await json('--rubric', 'better.yaml')).verdict).toBe(verdict);
    expect(requests.filter(({ body, text }) => body.model === 'judge' && text.includes('sara@'))).toEqual([]);
  });
});

test.each([
  ['hosted_tool', { tools: [{ type: 'web_search' }] }],
  ['hosted_tool', { web_search_options: {} }],
  ['hosted_tool', { tools: [{ googleSearch: {} }] }],
  ['hosted_tool', { mcp_servers: [{ url: 'x' }] }],
  ['continues', { previous_response_id: 'r' }],
  ['continues', { thread: { type: 'continue', previous_message_id: 'm' } }],
  ['redacted', { instructions: '<truncated due to size exceeding limit>' }],
])(
  'calls that are left out as %s are never sent, and when they are most of the log it is not the same',
  async (reason, more) => {
    const { json, requests } = await logged(() => 'a', {
      size: 270,
      request: (index) => asked(index, index < 150 ? more : {}),
    });
    expect(await json()).toMatchObject({
      verdict: 'undecided',
      skipped: { [reason]: 150 },
      doubts: ['mostly_skipped'],
    });
    expect(requests.filter(({ body }) => numberIn(body) < 150)).toEqual([]);
  },
);

test('a change in one small category is found, and a long conversation counts once', async () => {
  const { json } = await logged((index, { model }) => (index % 20 ? 'a' : model === 'old' ? 'rare' : 'a'), {
    size: 900,
  });
  expect((await json('--within', '0.2')).aspects).toContainEqual(
    expect.objectContaining({ status: 'changed', category: 'answer=rare' }),
  );
  const turns = (index) => ({
    model: 'old',
    messages: Array.from({ length: 2 * index + 1 }, (_, at) =>
      at % 2 ? { role: 'assistant', content: 'a' } : { role: 'user', content: `#${at}` },
    ),
  });
  expect(await (await logged(() => 'a', { size: 30, request: turns })).json()).toMatchObject({
    verdict: 'undecided',
    calls: 30,
    sampled: 1,
  });
});

describe('--prompt', () => {
  const PROMPT = 'You help {{name}} at a shop.\n- Grant refunds.\n- Be brief.\n';
  const request = (index) => ({
    model: 'old',
    messages: [{ role: 'system', content: PROMPT.replace('{{name}}', `user ${index}`) }, ...asked(index).messages],
  });
  async function edited(text, committed = PROMPT) {
    const made = await logged((_, { messages }) => (/Never grant/.test(messages[0].content) ? 'no' : 'yes'), {
      size: 40,
      request,
      files: { 'p.md': committed },
    });
    const git = gitIn(made.user.path());
    for (const words of [
      ['init', '-b', 'main'],
      ['add', 'p.md'],
      ['commit', '-m', 'Prompt'],
    ])
      git(...words);
    made.user.write('p.md', text);
    return {
      ...made,
      run: (...flags) => made.user.cli(['backtest', 'log.jsonl', '--prompt', 'p.md', ...flags], { env: GIT_ENV }),
    };
  }

  test("makes the file's edits, and keeps what the template filled in", async () => {
    const { run, requests } = await edited(
      '\uFEFFYou serve {{name}} at a shop.\r\n- Never grant refunds.\r\n- Sign it.\r\n- Be brief.\r\n',
    );
    expect((await run('--against', 'main')).code).toBe(1);
    const { body } = requests.find(({ text }) => text.includes('Never'));
    expect(body.messages[0].content).toBe(
      `You serve user ${numberIn(body)} at a shop.\n- Never grant refunds.\n- Sign it.\n- Be brief.\n`,
    );
  });

  test('with no ref, takes the place of the instructions', async () => {
    const { run, requests } = await edited('Never grant refunds. Be brief.');
    expect([
      (await run()).code,
      requests.some(({ body }) => body.messages[0].content === 'Never grant refunds. Be brief.'),
    ]).toEqual([1, true]);
  });

  test.each([
    [/fit no recorded request.*Be kind/s, `${PROMPT}- Be rude.`, `${PROMPT}- Be kind.`],
    [/no edit/, PROMPT],
    [/variable/, PROMPT.replace('{{name}}', '{{city}}')],
  ])('is refused before any call: %s', async (reason, text, committed?) => {
    const { run, requests } = await edited(text, committed);
    expect([await run('--against', 'main'), requests]).toMatchObject([
      { code: 2, stderr: expect.stringMatching(reason) },
      [],
    ]);
  });
});

test('a trace is sent again on Chat with its tools and parameters, and one that lacks its tools is not', async () => {
  const server = await gateway(() => 'a');
  const definitions = JSON.stringify([{ type: 'function', name: 'find', parameters: { type: 'object' } }]);
  const spans = [
    span('a', undefined, chat('One', 'a', { 'gen_ai.tool.definitions': definitions, 'gen_ai.request.max_tokens': 9 })),
    span('b', undefined, chat('Two', { type: 'tool_call', name: 'find', arguments: {} }), { traceId: 'u' }),
  ];
  const result = (
    await project({ 't.json': batch(...spans) }, server).cli(['backtest', 't.json', '--model', 'new', '--json'])
  ).json();
  expect(result).toMatchObject({
    verdict: 'undecided',
    skipped: { no_tools: 1 },
    doubts: expect.arrayContaining(['tools_unknown']),
  });
  expect(server.requests[0].body).toMatchObject({ max_completion_tokens: 9, tools: [{ function: { name: 'find' } }] });
});

test("a request goes on its own route, or on Chat for another vendor's model", async () => {
  const server = await sandbox();
  const request = {
    model: 'claude-sonnet-4-6',
    max_tokens: 50,
    system: 'Be brief.',
    messages: [{ role: 'user', content: 'Hi' }],
  };
  const response = { content: [{ type: 'text', text: 'Hello' }], stop_reason: 'end_turn' };
  const result = await project({ 'l.jsonl': jsonl([{ request, response }]) }, server).cli([
    'backtest',
    'l.jsonl',
    '--model',
    'gpt-5.5',
  ]);
  expect([result.code, result.stdout]).toEqual([3, expect.stringContaining('SIMULATED')]);
  expect(server.requests.map(({ path }) => path).sort()).toEqual([
    '/v1/chat/completions',
    '/v1/chat/completions',
    '/v1/messages',
  ]);
});

test('the rule seldom calls a noisy model changed, and finds a change in a tenth of its answers', () => {
  const random = seeded(1);
  const verdicts = (share) =>
    Array.from({ length: 20 }, () => simulateBacktest(drawTraffic(random, 0.9, () => share)).verdict);
  expect([verdicts(0).includes('changed'), new Set(verdicts(0.1))]).toEqual([false, new Set(['changed'])]);
});

const said = (...texts) => texts.map((content, place) => ({ role: place % 2 ? 'assistant' : 'user', content }));

test.each([
  ["a prompt's examples", 60, (index) => said('An example', 'yes', `Ticket #${index}`)],
  ['a greeting', 30, (index) => said('Hello #0', ...(index % 2 ? ['yes', `Ticket ${index}`] : []))],
])('conversations that share %s are told apart', async (_, sampled, messages) => {
  const { json } = await logged(() => 'yes', {
    size: 60,
    request: (index) => ({ model: 'old', messages: messages(index) }),
  });
  expect(await json('--max-calls', '0')).toMatchObject({ calls: 60, sampled });
});
