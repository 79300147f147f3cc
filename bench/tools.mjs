import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { sandboxEnvironment } from '../dist/lib/sandbox/environment.js';
import { alignColumns } from '../dist/lib/text/columns.js';

export const ROOT = resolve(import.meta.dirname, '..');
export const MAIN = join(ROOT, 'dist/scripts/main.js');
export const PROMPTFOO = join(ROOT, 'node_modules/promptfoo/dist/src/entrypoint.js');

export const scratch = mkdtempSync(join(tmpdir(), 'avalai-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
mkdirSync(join(scratch, 'node_modules'));
symlinkSync(ROOT, join(scratch, 'node_modules/promptfoo-avalai'), 'junction');

/** Seeded numbers in [0, 1), from a Lehmer generator. */
export function seeded(seed) {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;

export function table(title, rows) {
  console.log(`\n${title}\n${alignColumns(rows.map((row) => row.map(String))).join('\n')}`);
}

/** Runs Node on loopback only, and returns its wall time and CPU in seconds and its peak memory in MB. */
export async function measure(args, { url = 'http://127.0.0.1:9/v1', codes = [0], cwd = scratch } = {}) {
  const report = join(scratch, 'usage.json');
  const env = {
    ...process.env,
    ...sandboxEnvironment(url),
    PROMPTFOO_CONFIG_DIR: join(scratch, '.promptfoo'),
    USAGE_REPORT: report,
  };
  const started = performance.now();
  const child = spawn(process.execPath, ['--import', new URL('./usage.mjs', import.meta.url).href, ...args], {
    cwd,
    env,
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [[code], stderr] = await Promise.all([once(child, 'close'), child.stderr.toArray()]);
  if (!codes.includes(code)) throw new Error(`${args.join(' ')} exited with ${code}\n${Buffer.concat(stderr)}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(report, 'utf8'));
  return {
    code,
    seconds: (performance.now() - started) / 1000,
    cpu: (userCPUTime + systemCPUTime) / 1e6,
    mb: maxRSS / 1024,
  };
}
