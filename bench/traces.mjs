// `monitor` and `mine` on OTLP batches in which each trace is an agent's run, and ends in a later batch.
import { appendFileSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sentences } from './sentences.mjs';
import { MAIN, measure, scratch, table } from './tools.mjs';

const TRACES_IN_BATCH = 100;
const sentence = sentences(20_260_301);
const pairs = (object) =>
  Object.entries(object).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value },
  }));
const said = (role, part) => ({ role, parts: [typeof part === 'string' ? { type: 'text', content: part } : part] });

/** A root, two calls and a tool. One trace in 20 fails, and they come ten seconds apart. */
function trace(number) {
  const span = (id, offset, attributes, more) => ({
    traceId: number.toString(16).padStart(32, '0'),
    spanId: String(id).repeat(16),
    parentSpanId: id === 1 ? '' : '1'.repeat(16),
    name: attributes['gen_ai.operation.name'],
    startTimeUnixNano: `${1_772_323_200_000 + number * 10_000 + offset}000000`,
    endTimeUnixNano: `${1_772_323_200_000 + number * 10_000 + (offset ? offset + 300 : 1500)}000000`,
    attributes: pairs(attributes),
    ...more,
  });
  const chat = (input, output) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': `model-${number % 3}`,
    'gen_ai.input.messages': JSON.stringify(input),
    'gen_ai.output.messages': JSON.stringify([{ ...output, finish_reason: 'stop' }]),
    'gen_ai.usage.input_tokens': 300,
    'gen_ai.usage.output_tokens': 50,
  });
  const [question, result] = [said('user', sentence(40)), sentence(20)];
  const call = said('assistant', { type: 'tool_call', id: 'c', name: 'find', arguments: { number } });
  const history = [question, call, said('tool', { type: 'tool_call_response', id: 'c', response: result })];
  return [
    span(2, 10, chat([question], call)),
    span(3, 400, {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'find',
      'gen_ai.tool.call.result': result,
    }),
    span(4, 800, chat(history, said('assistant', sentence(40))), number % 20 === 0 && { status: { code: 2 } }),
    span(1, 0, { 'gen_ai.operation.name': 'invoke_agent' }),
  ];
}

function writeLog(path, bytes) {
  const append = (spans) =>
    appendFileSync(path, `${JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] })}\n`);
  let [count, held] = [0, []];
  writeFileSync(path, '');
  while (statSync(path).size < bytes) {
    const traces = Array.from({ length: TRACES_IN_BATCH }, () => trace(++count));
    append([...held, ...traces.flatMap((spans) => spans.slice(0, 2))]);
    held = traces.flatMap((spans) => spans.slice(2));
  }
  append(held);
  return count;
}

const log = join(scratch, 'traces.jsonl');
const rows = [];
const times = { monitor: [], mine: [] };
for (const megabytes of [100, 1000]) {
  const count = writeLog(log, megabytes * 1e6);
  const mined = `mined-${megabytes}.jsonl`;
  for (const [command, flags] of Object.entries({
    monitor: ['--by', 'model', '--out', 'out'],
    mine: ['--into', mined],
  })) {
    const { seconds, cpu, mb } = await measure([MAIN, command, log, ...flags]);
    times[command].push(cpu);
    const growth = times[command].length > 1 ? `× ${(cpu / times[command][0]).toFixed(1)}` : '';
    rows.push([
      `${command}, ${megabytes} MB, ${count} traces`,
      `${seconds.toFixed(1)} s`,
      `${cpu.toFixed(1)} s`,
      growth,
      `${Math.round(mb)} MB`,
    ]);
  }
  const { requests, calls } = JSON.parse(readFileSync(join(scratch, 'out/monitor.json'), 'utf8')).totals;
  const cases = readFileSync(join(scratch, mined), 'utf8').trim().split('\n').length;
  if (requests !== count || calls !== 2 * count || cases !== count / 20)
    throw new Error(`${count} traces gave ${requests} requests, ${calls} calls and ${cases} cases.`);
}
rmSync(log);
table('Traces', [['', 'time', 'CPU', 'growth', 'peak memory'], ...rows]);
