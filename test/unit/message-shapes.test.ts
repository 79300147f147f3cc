import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { safety } from '../../assertions/safety.ts';
import { trajectory } from '../../assertions/trajectory.ts';
import { recordedAnswer, stepsFrom, toMessages, unreadFault } from '../../lib/model/messages.ts';
import { Responses } from '../../providers/responses.ts';
import { ASK, assistant, DONE, uiState, WRITERS } from '../support/frameworks.ts';
import { connect, gateway } from '../support/gateway.ts';

const grade = (check, config, metadata) => check('Done', { config, providerResponse: { metadata } });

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
