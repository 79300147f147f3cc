// Real frameworks under real instrumentation. What is read from each trace must be what the recorder saw of that run.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterAll, expect, test } from 'vitest';
import { stepsFrom } from '../../lib/model/messages.ts';
import { toResendable } from '../../lib/traffic/backtest/resend.ts';
import { requestsIn } from '../../lib/traffic/read.ts';
import { decoded } from '../../lib/traffic/span.ts';
import { declaredTools } from '../../lib/wire/sent.ts';
import { project, ROOT } from '../support/project.ts';
import { GUARD, QUESTION } from './clients.ts';
import { PYTHON } from './install.mjs';
import { ANSWER, scriptedGateway } from './server.ts';

const RUNS = `opentelemetry:openai with_openai_chat.py gpt-5.5
opentelemetry:anthropic with_anthropic.py claude-sonnet-4-6
opentelemetry:pydantic_ai with_pydantic_ai.py openai:gpt-5.5
openinference:openai with_openai_chat.py gpt-5.5 stream
openinference:openai with_openai_responses.py gpt-5.5
openinference:anthropic with_anthropic.py claude-sonnet-4-6
openinference:google_genai with_google_genai.py gemini-3.8-flash
openinference:langchain with_langgraph.py openai:gpt-5.5
openinference:openai_agents with_openai_agents.py gpt-5.5
openinference:litellm with_litellm.py openai/gpt-4.1
langfuse:openai with_openai_chat.py gpt-5.5
langfuse:openai with_openai_responses.py gpt-5.5 stream
langfuse:langchain with_langgraph.py openai:gpt-5.5
langfuse:pydantic_ai with_pydantic_ai.py google:gemini-3.8-flash
current with_vercel_ai.mjs openai:gpt-5.5
legacy with_vercel_ai.mjs anthropic:claude-sonnet-4-6 stream`.split('\n');

/** Python exports protobuf, which a collector's file exporter writes as JSON. */
const TO_JSON = `import sys
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
print(MessageToJson(ExportTraceServiceRequest.FromString(sys.stdin.buffer.read()), indent=None))`;

const server = await scriptedGateway();
const user = project({}, server);
const collector = createServer(async (request, response) => {
  const sent = await buffer(request);
  const input = request.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
  const json = /json/.test(request.headers['content-type'])
    ? `${input}\n`
    : execFileSync(PYTHON, ['-c', TO_JSON], { input });
  appendFileSync(user.path(`${request.url.split('/')[1]}.traces.jsonl`), json);
  response.end();
});
await once(collector.listen(0, '127.0.0.1'), 'listening');
afterAll(() => {
  server.close();
  collector.close();
});

/** Pydantic AI wraps a tool's result for Gemini after it has written the trace. */
const unwrapped = (result) => result?.return_value ?? result;

async function read(name, countsTokens) {
  const requests = await Array.fromAsync(requestsIn([user.path(name)], { fields: [], resends: true, onSkip() {} }));
  const resent = (call) => {
    const found = toResendable(call);
    return found.original
      ? [
          found.model,
          found.sent.length,
          declaredTools(found.original.request).map((tool) => tool.name),
          found.recorded.calls,
        ]
      : found;
  };
  return requests.map(({ output, failed, sent, reply, inputTokens, outputTokens, spans }) => ({
    output,
    failed,
    steps: stepsFrom([...sent, ...reply]).map((step) =>
      step.type === 'call' ? [step.name, step.arguments, unwrapped(decoded(step.result))] : [step.role, step.text],
    ),
    tokens: countsTokens && [inputTokens, outputTokens],
    calls: spans.map(resent),
  }));
}

test.for(RUNS)('%s', async (run) => {
  const name = RUNS.indexOf(run);
  const traced = run.includes('.py') ? [PYTHON, 'traced.py'] : [process.execPath, 'traced.mjs'];
  const env = {
    PYTHONPATH: GUARD,
    GUARD_LOG: user.path('refused.log'),
    COLLECTOR: `http://127.0.0.1:${collector.address().port}/${name}`,
  };
  const words = [
    join(ROOT, 'dist/scripts/main.js'),
    'record',
    '-o',
    user.path(`${name}.calls.jsonl`),
    '--',
    ...traced,
    ...run.split(' '),
  ];
  const running = user.start(process.execPath, words, { cwd: join(import.meta.dirname, 'agents'), env });
  running.child.stdin.end(QUESTION);
  expect(await running).toMatchObject({ code: 0 });
  // A Chat stream has no usage unless the program asks for it.
  const countsTokens = !/chat.py.*stream/.test(run);
  const recorded = await read(`${name}.calls.jsonl`, countsTokens);
  expect(recorded).toMatchObject([{ output: ANSWER, calls: { length: 3 } }]);
  expect(await read(`${name}.traces.jsonl`, countsTokens)).toEqual(recorded);
  expect(existsSync(env.GUARD_LOG)).toBe(false);
});
