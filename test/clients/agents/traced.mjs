// Runs an agent under the AI SDK's own instrumentation, as `traced.mjs WAY AGENT.mjs MODEL [stream]`. Spans go to COLLECTOR.
import { LegacyOpenTelemetry, OpenTelemetry } from '@ai-sdk/otel';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { registerTelemetry } from 'ai';

const [way, agent] = process.argv.splice(2, 2);
const exporter = new OTLPTraceExporter({ url: `${process.env.COLLECTOR}/v1/traces` });
const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
provider.register();
registerTelemetry(way === 'legacy' ? new LegacyOpenTelemetry() : new OpenTelemetry());
await import(`./${agent}`);
await provider.shutdown();
