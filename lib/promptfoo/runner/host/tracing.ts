import type { EvaluateTestSuite, TestSuite } from 'promptfoo';

/**
 * The CLI has already opened the suite's OTLP receiver, and it serves every batch. But spans made in this process
 * must go to the batch's own tracer, which can take over only when no other is registered.
 */
export async function tracingOfBatch({ tracing }: TestSuite): Promise<EvaluateTestSuite['tracing']> {
  const { context, propagation, trace } = await import('@opentelemetry/api');
  for (const api of [trace, context, propagation]) api.disable();
  return tracing && ({ ...tracing, otlp: undefined } as EvaluateTestSuite['tracing']);
}
