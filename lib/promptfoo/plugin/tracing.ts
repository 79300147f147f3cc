import { asText } from '../../core/json.ts';
import { type Transcript, toolCalls } from '../../model/transcript.ts';

/** A span for each tool call, under the row's own span, for the Traces tab and the built-in `trajectory:*` checks. */
export async function traceCalls(transcript: Transcript): Promise<void> {
  const calls = toolCalls(transcript);
  if (calls.length === 0) return;
  const { SpanStatusCode, trace } = await import('@opentelemetry/api');
  const tracer = trace.getTracer('promptfoo-avalai');
  // Promptfoo orders spans by start time, so each gets a millisecond of its own. They show order, not duration.
  const first = Date.now() - calls.length;
  for (const [index, call] of calls.entries()) {
    const attributes = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': call.name,
      'gen_ai.tool.call.arguments': asText(call.arguments),
      'gen_ai.tool.call.result': call.result,
    };
    const span = tracer.startSpan(`execute_tool ${call.name}`, { startTime: new Date(first + index), attributes });
    span.setStatus({ code: call.failed ? SpanStatusCode.ERROR : SpanStatusCode.OK });
    span.end(new Date(first + index + 1));
  }
}
