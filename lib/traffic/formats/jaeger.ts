// Jaeger's JSON export. Its spans are OpenTelemetry's under other names.
import { asObject, asObjects, type JsonObject } from '../../core/json.ts';
import type { LogFormat } from '../span.ts';
import { readAttributes } from './attributes.ts';
import { otlp } from './otlp.ts';

function toRow(span: JsonObject, processes: JsonObject): JsonObject {
  const tags = readAttributes(span.tags);
  const process = asObject(span.process ?? processes[String(span.processID)]);
  return {
    traceId: span.traceID,
    spanId: span.spanID,
    parentSpanId: asObjects(span.references).find(({ refType }) => refType === 'CHILD_OF')?.spanID,
    name: span.operationName,
    startTime: span.startTime,
    endTime: Number(span.startTime) + Number(span.duration),
    attributes: tags,
    resource: { attributes: { 'service.name': process.serviceName, ...readAttributes(process.tags) } },
    status: {
      code: String(tags.error) === 'true' ? 'ERROR' : tags['otel.status_code'],
      message: tags['otel.status_description'],
    },
    events: asObjects(span.logs).map(({ fields }) => ({ name: readAttributes(fields).event, attributes: fields })),
  };
}

export const jaeger: LogFormat = (record, reading) => {
  if (record.traceID === undefined) return undefined;
  const spans = asObjects(record.spans ?? [record]).filter(({ operationName }) => operationName !== undefined);
  return spans.length > 0
    ? spans.flatMap((span) => otlp(toRow(span, asObject(record.processes)), reading) ?? [])
    : undefined;
};
