import { spawn } from 'node:child_process';
import { mkdir, readdir, realpath, rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { fingerprint } from './hash.ts';
import { watchLeftover } from './process/leftovers.ts';

/** A folder that goes away when this process and all that hold its lease have ended, however they end. */
export interface Scratch {
  path: string;
  /** A child that is given this among its streams keeps the folder for as long as it lives. */
  lease: Writable;
}

/** Removes the folder, which is named after this very program's process id, once the last lease is closed. */
const SWEEPER = `process.stdin.resume().on('close', () => {
  const [, prefix, ending] = process.argv;
  require('node:fs').rmSync(prefix + process.pid + ending, { recursive: true, force: true, maxRetries: 5 });
});`;
// A process id means something only on its own machine, and containers may share a folder.
const PREFIX = `avalai-eval-${fingerprint(hostname(), 6)}-`;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}

/** For a run whose sweeper was killed with it. */
async function sweepLeftovers(): Promise<void> {
  for (const name of await readdir(tmpdir())) {
    const [, sweeper] = name.startsWith(PREFIX) ? (/^(\d+)-/.exec(name.slice(PREFIX.length)) ?? []) : [];
    if (sweeper && !isAlive(Number(sweeper)))
      await rm(join(tmpdir(), name), { recursive: true, force: true }).catch(() => {});
  }
}

let swept: Promise<void> | undefined;

/** A new folder for a short piece of work. The watchdog removes it after a kill, or else the next run does. */
export async function withFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  swept ??= sweepLeftovers();
  await swept;
  const folder = join(await realpath(tmpdir()), `${PREFIX}${process.pid}-${crypto.randomUUID().slice(0, 8)}`);
  const forget = watchLeftover({ folder });
  await mkdir(folder, { mode: 0o700 });
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    forget();
  }
}

export async function withScratch<T>(use: (scratch: Scratch) => Promise<T>): Promise<T> {
  await sweepLeftovers();
  const prefix = join(await realpath(tmpdir()), PREFIX);
  const ending = `-${crypto.randomUUID().slice(0, 8)}`;
  const sweeper = spawn(process.execPath, ['-e', SWEEPER, '--', prefix, ending], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  sweeper.unref();
  const path = prefix + sweeper.pid + ending;
  await mkdir(path, { mode: 0o700 });
  try {
    return await use({ path, lease: sweeper.stdin });
  } finally {
    await rm(path, { recursive: true, force: true });
    sweeper.kill();
    sweeper.stdin.destroy();
  }
}
