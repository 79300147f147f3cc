import { describe, expect, test } from 'vitest';
import { stepsFrom } from '../../lib/model/messages.ts';

const CALL = { role: 'assistant', tool_calls: [{ id: '1', function: { name: 'pay', arguments: '{}' } }] };
const RESULTS = {
  Chat: (mark) => ({ role: 'tool', tool_call_id: '1', content: 'no', ...mark }),
  Responses: (mark) => ({ type: 'function_call_output', call_id: '1', output: 'no', ...mark }),
  Messages: (mark) => ({ role: 'user', content: [{ type: 'tool_result', tool_use_id: '1', content: 'no', ...mark }] }),
  Bedrock: (mark) => ({ role: 'user', content: [{ toolResult: { toolUseId: '1', content: [], ...mark } }] }),
  OpenTelemetry: (mark) => ({
    role: 'tool',
    parts: [{ type: 'tool_call_response', id: '1', response: 'no', ...mark }],
  }),
  Vercel: (mark) => ({ role: 'tool', content: [{ type: 'tool-result', toolCallId: '1', result: 'no', ...mark }] }),
};

describe.each(Object.entries(RESULTS))('a result in the shape of %s', (_, resultWith) => {
  const hasFailed = (mark) => stepsFrom([CALL, resultWith(mark)]).find(({ type }) => type === 'call').failed === true;

  test('has failed, by any framework’s mark', () => {
    const marks = [{ status: 'failed' }, { status: 'ERROR' }, { is_error: true }, { isError: true }, { error: 'no' }];
    expect(marks.filter((mark) => !hasFailed(mark))).toEqual([]);
  });

  test('has not failed without one', () => {
    expect([{}, { status: 'completed' }, { is_error: false, error: null }].filter(hasFailed)).toEqual([]);
  });
});
