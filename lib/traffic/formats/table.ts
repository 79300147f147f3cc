import type { JsonObject } from '../../core/json.ts';
import type { LogFormat, LogSetting, Span } from '../span.ts';
import { loggedSpan, type Mapping } from './call-log.ts';
import { jaeger } from './jaeger.ts';
import { langfuse } from './langfuse.ts';
import { litellm } from './litellm.ts';
import { otlp } from './otlp.ts';

/** The first that knows a record reads it. */
const FORMATS: readonly LogFormat[] = [langfuse, litellm, jaeger, otlp];

export const FORMAT_NAMES =
  'a log of "request" and "response", OpenTelemetry, OpenInference, Jaeger, Langfuse or LiteLLM';

/** The spans in a record of any format. A mapping that says where the question is makes it a log of the user's own. */
export function spansIn(record: JsonObject, reading: LogSetting, mapping: Mapping = {}): Span[] | undefined {
  for (const format of mapping.request || mapping.input ? [] : FORMATS) {
    const spans = format(record, reading);
    if (spans) return spans;
  }
  const span = loggedSpan(record, reading, mapping);
  return span && [span];
}
