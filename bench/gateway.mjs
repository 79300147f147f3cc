// The pack's Chat provider beside Promptfoo's openai:chat, through the real CLI against the sandbox.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSandbox } from '../dist/lib/sandbox/server.js';
import { quantile } from '../dist/lib/stats/summary.js';
import { measure, PROMPTFOO, percent, scratch, table } from './tools.mjs';

const SERVICE_MS = 100;
const LIMIT = { requests: 20, windowMs: 3000 };
const PROVIDERS = {
  stock: (url) => ({ id: 'openai:chat:gpt-5.5', config: { apiBaseUrl: url, apiKeyEnvar: 'AVALAI_API_KEY' } }),
  pack: () => ({ id: 'package:promptfoo-avalai:Chat', config: { model: 'gpt-5.5' } }),
};

async function evaluate(provider, count, concurrency, options = {}) {
  const arrivals = [];
  const sandbox = await startSandbox({
    creditUsd: 1000,
    ...options,
    fault: () => void arrivals.push(performance.now()),
  });
  const tests = Array.from({ length: count }, (_, n) => ({ vars: { n } }));
  writeFileSync(
    join(scratch, 'load.yaml'),
    JSON.stringify({ prompts: ['say {{n}} !'], providers: [provider(sandbox.url)], tests }),
  );
  const args = [
    PROMPTFOO,
    'eval',
    '-c',
    'load.yaml',
    '--no-cache',
    '--no-table',
    '-j',
    String(concurrency),
    '-o',
    'load.jsonl',
  ];
  const { cpu } = await measure(args, { url: sandbox.url, codes: [0, 100] });
  await sandbox.close();
  const rows = readFileSync(join(scratch, 'load.jsonl'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return {
    cpu,
    rows,
    statuses: sandbox.statuses,
    requests: arrivals.length,
    spanMs: arrivals.at(-1) - arrivals[0] + SERVICE_MS,
  };
}

const paced = [];
for (const concurrency of [4, 16, 64]) {
  // Nine full windows, then the last twenty requests as fast as the concurrency allows.
  const idealMs = (200 / LIMIT.requests - 1) * LIMIT.windowMs + Math.ceil(LIMIT.requests / concurrency) * SERVICE_MS;
  for (const [name, provider] of Object.entries(PROVIDERS)) {
    const { rows, statuses, spanMs } = await evaluate(provider, 200, concurrency, {
      limit: LIMIT,
      latencyMs: SERVICE_MS,
    });
    const answered = rows.filter((row) => row.success);
    const p95 = quantile(
      answered.map((row) => row.latencyMs),
      0.95,
    );
    paced.push([
      `${name}, -j ${concurrency}`,
      percent((statuses[429] ?? 0) / 200),
      (spanMs / idealMs).toFixed(2),
      statuses[200] - answered.length,
      (p95 / SERVICE_MS).toFixed(1),
      200 - answered.length,
    ]);
  }
}
table('200 rows at 20 requests per 3 s', [
  ['', '429s over rows', 'time over ideal', 'paid replies lost', 'p95 over service time', 'errors'],
  ...paced,
]);

const broke = [];
for (const [name, provider] of Object.entries(PROVIDERS))
  broke.push([name, (await evaluate(provider, 100, 4, { creditUsd: 0 })).requests]);
table('Requests for 100 rows with no credit, -j 4', broke);

async function cpuMsARow(provider) {
  const [one, many] = [await evaluate(provider, 1, 4), await evaluate(provider, 5000, 4)];
  return ((many.cpu - one.cpu) / 4999) * 1000;
}

// Most of this CPU is Promptfoo's own, and it varies by more than the providers differ. So there are several turns.
const turns = [];
while (turns.length < 5) turns.push([await cpuMsARow(PROVIDERS.stock), await cpuMsARow(PROVIDERS.pack)]);
const medians = [0, 1].map((side) =>
  quantile(
    turns.map((turn) => turn[side]),
    0.5,
  ),
);
table('CPU a row in ms, 5,000 rows, no throttling', [
  ['', 'stock', 'pack', 'pack over stock'],
  ...[...turns, medians].map(([stock, pack], index) => [
    index < turns.length ? `turn ${index + 1}` : 'median',
    ...[stock, pack, pack / stock].map((value) => value.toFixed(2)),
  ]),
]);
