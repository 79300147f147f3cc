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

const others = [];
for (const [name, provider] of Object.entries(PROVIDERS)) {
  const { requests } = await evaluate(provider, 100, 4, { creditUsd: 0 });
  const [one, many] = [await evaluate(provider, 1, 4), await evaluate(provider, 5000, 4)];
  others.push([name, requests, ((many.cpu - one.cpu) / 4999) * 1000]);
}
table('With no credit, and with no throttling', [
  ['', 'requests for 100 rows, -j 4', 'CPU a row, 5,000 rows', 'over stock'],
  ...others.map(([name, requests, ms]) => [name, requests, `${ms.toFixed(2)} ms`, (ms / others[0][2]).toFixed(2)]),
]);
