// What the recorder adds to a call: the openai client against a gateway that answers at once, directly and through App.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { quantile } from '../dist/lib/stats/summary.js';
import { MAIN, measure, PROMPTFOO, ROOT, scratch, table } from './tools.mjs';

const TARGET_MS = 5;
const usage = { prompt_tokens: 100, completion_tokens: 50, total_tokens: 150 };
const estimated_cost = { unit: '0.001' };
const event = (data) => `data: ${JSON.stringify(data)}\n\n`;
const PLAIN = JSON.stringify({
  choices: [{ finish_reason: 'stop', message: { role: 'assistant', content: 'word '.repeat(50) } }],
  usage,
  estimated_cost,
});
const STREAM = [
  ...Array(50).fill(event({ choices: [{ index: 0, delta: { content: 'word ' } }] })),
  event({ choices: [{ index: 0, delta: {}, finish_reason: 'stop' }], usage, estimated_cost }),
  'data: [DONE]\n\n',
];

let timings = {};
const server = createServer(async (request, response) => {
  if (request.method === 'GET') return void response.writeHead(404).end();
  const body = await json(request);
  if (request.url.endsWith('/timings')) timings = body;
  response.writeHead(200, { 'content-type': body.stream ? 'text/event-stream' : 'application/json' });
  for (const piece of body.stream ? STREAM : [PLAIN]) response.write(piece);
  response.end();
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = server.address();

const command = [process.execPath, join(ROOT, 'bench/recorder-client.mjs'), String(port)];
const providers = [{ id: 'package:promptfoo-avalai:App', config: { command } }];
writeFileSync(
  join(scratch, 'app.yaml'),
  JSON.stringify({ prompts: ['Time it ?'], providers, tests: [{ vars: { n: 1 } }] }),
);

const RUNS = {
  'promptfoo eval': [PROMPTFOO, 'eval', '-c', 'app.yaml', '--no-cache', '--no-table'],
  // `check` also writes each reply to its journal.
  check: [MAIN, 'check', 'app.yaml', '--model', 'other', '--repeat', '1', '-j', '1'],
};
const rows = [];
for (const [name, args] of Object.entries(RUNS)) {
  timings = {};
  await measure(args, { url: `http://127.0.0.1:${port}/v1` });
  for (const [call, { direct, recorded }] of Object.entries(timings)) {
    const [before, after] = [direct, recorded].map((times) => quantile(times, 0.5));
    const figures = [before, after, after - before, quantile(recorded, 0.95) - quantile(direct, 0.95)];
    rows.push([name, call, direct.length, ...figures.map((ms) => ms.toFixed(2))]);
  }
}
server.close().closeAllConnections();
table(`The recorder, in ms for each call. The target is at most ${TARGET_MS} added at the median`, [
  ['under', 'call', 'pairs', 'direct', 'recorded', 'added', 'added at p95'],
  ...rows,
]);
