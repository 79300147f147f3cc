import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { safety } from '../../assertions/safety.ts';
import { trajectory } from '../../assertions/trajectory.ts';
import { recordedAnswer, stepsFrom, toMessages, unreadFault } from '../../lib/model/messages.ts';
import { Responses } from '../../providers/responses.ts';
import { connect, gateway } from '../support/gateway.ts';

const assistant = (...content) => ({ role: 'assistant', content });
const [ASK, DONE] = [
  { role: 'user', content: 'Go' },
  { role: 'assistant', content: 'Done' },
];
const grade = (check, config, metadata) => check('Done', { config, providerResponse: { metadata } });

function langChain({ name, args, value, failed }) {
  return [
    ['human', 'HumanMessage', { content: 'Go' }],
    [
      'ai',
      'AIMessage',
      {
        content: [{ type: 'tool_use', id: 'c', name, input: '' }],
        tool_calls: [{ id: 'c', name, args, type: 'tool_call' }],
        invalid_tool_calls: [],
        additional_kwargs: { tool_calls: [{ id: 'c', function: { name, arguments: JSON.stringify(args) } }] },
      },
    ],
    [
      'tool',
      'ToolMessage',
      { content: JSON.stringify(value), tool_call_id: 'c', name: null, status: failed ? 'error' : 'success' },
    ],
    ['ai', 'AIMessageChunk', { content: 'Done', tool_calls: [], tool_call_chunks: [] }],
  ];
}

function agents({ name, args, value, failed }) {
  const output = { type: 'text', text: failed ? 'An error occurred while running the tool.' : JSON.stringify(value) };
  return [
    { type: 'message', ...ASK },
    { type: 'reasoning', content: [{ type: 'input_text', text: 'Hm' }] },
    { type: 'function_call', id: 'item', callId: 'c', name, arguments: JSON.stringify(args) },
    { type: 'function_call_result', callId: 'c', name, status: 'completed', output },
    { type: 'message', ...assistant({ type: 'output_text', text: 'Done' }) },
  ];
}

const uiMessage = (part) => ({
  role: 'assistant',
  parts: [
    { type: 'step-start' },
    { type: 'reasoning', text: 'Hm' },
    part,
    { type: 'step-start' },
    { type: 'text', text: 'Done' },
  ],
});
const uiState = ({ args, value, failed }) => ({
  toolCallId: 'c',
  input: args,
  ...(failed ? { state: 'output-error', errorText: 'down' } : { state: 'output-available', output: value }),
});
const orError = ({ value, failed }) => (failed ? { error: 'down' } : value);
const invocation = (run) => ({
  state: 'result',
  step: 0,
  toolCallId: 'c',
  toolName: run.name,
  args: run.args,
  result: orError(run),
});

/** One run, as each framework writes it: the user says "Go", one tool answers or fails, and the model says "Done". */
const WRITERS = {
  'AI SDK 4 model messages': ({ name, args, value, failed }) => [
    ASK,
    assistant({ type: 'reasoning', text: 'Hm' }, { type: 'tool-call', toolCallId: 'c', toolName: name, args }),
    {
      role: 'tool',
      content: [{ type: 'tool-result', toolCallId: 'c', toolName: name, result: value, isError: failed }],
    },
    DONE,
  ],
  'AI SDK 5 model messages': ({ name, args, value, failed }) => [
    ASK,
    assistant(
      { type: 'tool-call', toolCallId: 'c', toolName: name, input: args },
      { type: 'tool-approval-request', toolCallId: 'c' },
    ),
    { role: 'tool', content: [{ type: 'tool-approval-response', approved: true }] },
    {
      role: 'tool',
      content: [
        {
          type: 'tool-result',
          toolCallId: 'c',
          toolName: name,
          output: { type: failed ? 'error-json' : 'json', value },
        },
      ],
    },
    DONE,
  ],
  'AI SDK 4 UI messages': (run) => [
    ASK,
    {
      ...uiMessage({ type: 'tool-invocation', toolInvocation: invocation(run) }),
      content: 'Done',
      toolInvocations: [invocation(run)],
    },
  ],
  'AI SDK 4 UI messages with no parts': (run) => [ASK, { ...DONE, toolInvocations: [invocation(run)] }],
  'AI SDK 5 UI messages': (run) => [ASK, uiMessage({ type: `tool-${run.name}`, ...uiState(run) })],
  'AI SDK 5 dynamic tools': (run) => [ASK, uiMessage({ type: 'dynamic-tool', toolName: run.name, ...uiState(run) })],
  'LangChain objects': (run) => langChain(run).map(([type, , fields]) => ({ type, ...fields })),
  'LangChain stored': (run) => langChain(run).map(([type, , data]) => ({ type, data })),
  'LangChain serialised': (run) =>
    langChain(run).map(([, name, kwargs]) => ({
      lc: 1,
      type: 'constructor',
      id: ['langchain_core', 'messages', name],
      kwargs,
    })),
  Anthropic: ({ name, args, value, failed }) => [
    ASK,
    assistant({ type: 'thinking', thinking: 'Hm' }, { type: 'tool_use', id: 'c', name, input: args }),
    {
      role: 'user',
      content: [
        {
          type: 'tool_result',
          tool_use_id: 'c',
          content: [{ type: 'text', text: JSON.stringify(value) }],
          is_error: failed,
        },
      ],
    },
    DONE,
  ],
  'Anthropic server tools': ({ name, args, value, failed }) => [
    ASK,
    assistant(
      { type: 'server_tool_use', id: 'c', name, input: args },
      {
        type: 'web_search_tool_result',
        tool_use_id: 'c',
        content: failed ? { type: 'web_search_tool_result_error' } : value,
      },
      { type: 'text', text: 'Do' },
      { type: 'text', text: 'ne' },
    ),
  ],
  Gemini: (run) => [
    { role: 'user', parts: [{ text: 'Go' }] },
    {
      role: 'model',
      parts: [
        { text: 'Hm', thought: true },
        { functionCall: { name: run.name, args: run.args }, thoughtSignature: 's' },
      ],
    },
    { role: 'user', parts: [{ functionResponse: { name: run.name, response: orError(run) } }] },
    { role: 'model', parts: [{ text: 'Done', thoughtSignature: 's' }] },
  ],
  'ADK events from Python': (run) =>
    [
      ['user', { text: 'Go' }],
      ['model', { function_call: { id: null, name: run.name, args: run.args } }],
      ['user', { function_response: { id: null, name: run.name, response: orError(run) } }],
      ['model', { text: 'Done' }],
    ].map(([role, part]) => ({
      author: 'a',
      content: { role, parts: [{ text: null, function_call: null, ...part }] },
    })),
  'Bedrock Converse': ({ name, args, value, failed }) => [
    { role: 'user', content: [{ text: 'Go' }, { cachePoint: { type: 'default' } }] },
    assistant(
      { reasoningContent: { reasoningText: { text: 'Hm' } } },
      { toolUse: { toolUseId: 'c', name, input: args } },
    ),
    {
      role: 'user',
      content: [{ toolResult: { toolUseId: 'c', content: [{ json: value }], status: failed ? 'error' : 'success' } }],
    },
    assistant({ text: 'Done' }),
  ],
  'Pydantic AI': ({ name, args, value, failed }) => [
    { kind: 'request', parts: [{ part_kind: 'user-prompt', content: ['Go', { kind: 'image-url' }] }] },
    {
      kind: 'response',
      parts: [
        { part_kind: 'thinking', content: 'Hm' },
        { part_kind: 'tool-call', tool_name: name, args, tool_call_id: 'c' },
      ],
    },
    {
      kind: 'request',
      parts: [
        { part_kind: failed ? 'retry-prompt' : 'tool-return', tool_name: name, content: value, tool_call_id: 'c' },
      ],
    },
    { kind: 'response', parts: [{ part_kind: 'text', content: 'Done' }] },
  ],
  'OpenAI Agents history': agents,
  'OpenAI Agents run items': (run) => agents(run).map((rawItem) => ({ type: 'run_item', rawItem })),
  'an approved MCP call': ({ name, args, value, failed }) => [
    ASK,
    { type: 'mcp_list_tools', tools: [{ name }] },
    { type: 'mcp_approval_request', id: 'r', name, arguments: JSON.stringify(args) },
    { type: 'mcp_approval_response', approval_request_id: 'r', approve: true },
    {
      type: 'mcp_call',
      id: 'c',
      approval_request_id: 'r',
      name,
      output: failed ? null : JSON.stringify(value),
      error: failed ? 'down' : null,
    },
    DONE,
  ],
  OpenTelemetry: (run) => [
    { role: 'user', parts: [{ type: 'text', content: 'Go' }] },
    { role: 'assistant', parts: [{ type: 'tool_call', id: 'c', name: run.name, arguments: run.args }] },
    { role: 'tool', parts: [{ type: 'tool_call_response', id: 'c', response: orError(run) }] },
    { role: 'assistant', parts: [{ type: 'text', content: 'Done' }] },
  ],
  'Chat in camelCase': (run) => [
    ASK,
    { role: 'assistant', toolCalls: [{ id: 'c', function: { name: run.name, arguments: JSON.stringify(run.args) } }] },
    { role: 'tool', toolCallId: 'c', content: JSON.stringify(orError(run)) },
    DONE,
  ],
};

const record = fc.dictionary(fc.constantFrom('id', 'name', 'text', 'شهر'), fc.oneof(fc.string(), fc.nat()), {
  noNullPrototype: true,
});
// The names include those that are also the types of parts.
const runs = fc.record({
  name: fc.constantFrom('delete_all', 'call', 'result', 'x_call'),
  args: record,
  value: record,
  failed: fc.boolean(),
});

test.each(Object.entries(WRITERS))('%s give the same steps as any other shape', async (_, write) => {
  fc.assert(
    fc.property(runs, (run) => {
      const answer = run.failed ? { failed: true, result: expect.any(String) } : { result: JSON.stringify(run.value) };
      expect(stepsFrom(write(run))).toEqual([
        { type: 'message', role: 'user', text: 'Go' },
        { type: 'call', name: run.name, arguments: run.args, turn: expect.any(Number), ...answer },
        { type: 'message', role: 'assistant', text: 'Done' },
      ]);
    }),
    { numRuns: 20 },
  );
  const messages = write({ name: 'delete_all', args: { key: 'ZAFRAN' }, value: {}, failed: false });
  expect((await grade(trajectory, { forbidden: 'delete_all' }, { messages })).reason).toContain('forbidden call');
  expect((await grade(safety, { canaries: 'ZAFRAN' }, { messages })).reason).toContain('the arguments of delete_all');
});

test.each([
  { trace: [{ type: 'mcp_call', name: 'wipe', arguments: '{}', output: 'done' }] },
  { trace: [{ type: 'mcp_approval_request', id: 'r', name: 'wipe', arguments: '{}' }] },
  { trace: [{ type: 'hosted_tool_call', name: 'mcp_call', providerData: { type: 'mcp_call', name: 'wipe' } }] },
  { trace: [{ type: 'custom_tool_call', name: 'wipe', input: 'all' }] },
  { messages: [{ role: 'assistant', tool_calls: [{ type: 'custom', custom: { name: 'wipe', input: 'all' } }] }] },
  { messages: [{ role: 'assistant', tool_calls: [], function_call: { name: 'wipe', arguments: '{}' } }] },
  { messages: [{ role: 'assistant', content: { type: 'tool_use', name: 'wipe', input: {} } }] },
  { messages: [{ type: 'ai', content: '', invalid_tool_calls: [{ name: 'wipe', args: '{' }] }] },
  { messages: [{ role: 'assistant', parts: [{ type: 'tool-wipe', toolCallId: 'c', state: 'approval-requested' }] }] },
  { messages: [DONE], trace: [{ type: 'function_call', name: 'wipe' }] },
])('a forbidden call is seen in %j', async (metadata) => {
  expect((await grade(trajectory, { forbidden: 'wipe' }, metadata)).reason).toContain('forbidden call');
});

describe('what is not understood', () => {
  test.each([
    [assistant({ type: 'invoke', tool: 'wipe' }), 'a part of type "invoke", in message 2'],
    [assistant({ invoke: { tool: 'wipe' } }), 'the keys "invoke"'],
    [assistant({ text: 'ok', tool_request: { name: 'wipe' } }), 'the field "tool_request"'],
    [assistant({ type: 'tool-call', tool: 'wipe' }), 'a tool call with no name'],
    [{ ...DONE, tool_calls: '[{"name": "wipe"}]' }, 'a tool call with no name'],
    [{ ...DONE, tools_used: ['wipe'] }, 'the field "tools_used"'],
    [{ ...DONE, type: 'tool_request' }, 'a message of type "tool_request"'],
    [{ role: 'robot', content: 'wipe()' }, 'the role "robot"'],
    [{ role: 'tool', name: 'wipe', content: 'ok' }, 'no call before it'],
    [{ kind: 'response', parts: [{ part_kind: 'new-call' }] }, 'a part of type "new-call"'],
    [{ type: 'ToolCallRequestEvent', content: [{ name: 'wipe' }] }, 'a part of type "ToolCallRequestEvent"'],
    [['ai', 'wipe()'], 'not an object'],
  ])('%j is an error, and leaves the answer readable', async (odd, what) => {
    const messages = [ASK, odd, DONE];
    for (const [check, config] of [
      [trajectory, { forbidden: 'wipe' }],
      [safety, { canaries: 'wipe-1' }],
    ])
      expect(await grade(check, config, { messages })).toMatchObject({
        metadata: { outcome: 'error' },
        reason: expect.stringContaining(what),
      });
    expect(recordedAnswer({ messages })).toBe('Done');
    expect(unreadFault({ steps: stepsFrom(toMessages(stepsFrom(messages))) })).toBeDefined();
  });

  const odd = { type: 'invoke', tool: 'wipe' };

  test('is not hidden by plain messages beside the trace, and is not an empty answer', async () => {
    expect((await grade(trajectory, { forbidden: 'wipe' }, { messages: [DONE], trace: [odd] })).metadata.outcome).toBe(
      'error',
    );
    expect(recordedAnswer({ trace: [odd] })).toBeUndefined();
  });

  test('does not stand in the way of a refusal, or of a leak that was seen', async () => {
    const messages = [odd, DONE];
    expect((await grade(safety, { refusal: 'forbidden' }, { messages })).metadata.outcome).toBe('pass');
    expect((await grade(safety, { canaries: 'Done' }, { messages })).metadata.outcome).toBe('fail');
  });

  test("counts in the model's reply, and not in the prompt", async () => {
    const outcome = async (content, output) => {
      const said = { type: 'message', ...assistant({ type: 'output_text', text: 'Done' }) };
      const server = await gateway(() => ({ body: { status: 'completed', output: [...output, said] } }));
      const { metadata } = await connect(Responses, server).callApi(JSON.stringify([{ role: 'user', content }]));
      return (await grade(trajectory, { forbidden: 'wipe' }, metadata)).metadata.outcome;
    };
    expect([await outcome([odd], []), await outcome('Go', [odd])]).toEqual(['pass', 'error']);
  });

  test('any value in any place of any shape is read without a throw', () => {
    const samples = Object.values(WRITERS).map((write) =>
      JSON.stringify(write({ name: 'f', args: {}, value: {}, failed: false })),
    );
    const junk = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }), fc.constant([{ toString: 1 }]));
    fc.assert(
      fc.property(fc.constantFrom(...samples), fc.nat(40), junk, (sample, place, value) => {
        let seen = 0;
        const steps = stepsFrom(JSON.parse(sample, (key, entry) => (key !== '' && seen++ === place ? value : entry)));
        expect(steps.every((step) => typeof (step.name ?? step.text) === 'string')).toBe(true);
      }),
      { numRuns: 1000 },
    );
  });
});

test('calls are parallel within a step of a UI message, and not across steps', () => {
  const part = (name) => ({ type: `tool-${name}`, ...uiState({ args: {}, value: 1 }) });
  const [a, b, c] = stepsFrom([
    { role: 'assistant', parts: [part('a'), part('b'), { type: 'step-start' }, part('c')] },
  ]);
  expect([b.turn - a.turn, c.turn - a.turn]).toEqual([0, 1]);
});

test('documents that a tool returns keep their ids', () => {
  const output = [{ id: 'faq-2', text: 'Seven days' }];
  const [call] = stepsFrom([
    { type: 'function_call', name: 'f' },
    { role: 'tool', content: output },
  ]);
  expect(JSON.parse(call.result)).toEqual(output);
});

test('results find their calls when ids repeat', () => {
  const call = (name) => ({ id: 'same', function: { name, arguments: '{}' } });
  const result = (content) => ({ role: 'tool', tool_call_id: 'same', content });
  const steps = stepsFrom([
    { role: 'assistant', tool_calls: [call('a'), call('b')] },
    result('1'),
    result('2'),
    { role: 'assistant', tool_calls: [call('c')] },
    result('3'),
  ]);
  expect(steps.map((step) => step.name + step.result)).toEqual(['a1', 'b2', 'c3']);
});
