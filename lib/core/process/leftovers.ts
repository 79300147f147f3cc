// What must not outlive this process, however it ends.
import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { extname, join } from 'node:path';
import { killTree } from './kill-tree.ts';

export interface Launch {
  words: readonly string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

/** A process to end, a folder to remove, or a command to run. */
export type Leftover = { pid: number } | { folder: string } | Launch;

const left = new Map<number, Leftover>();
let watchdog: Socket | undefined;
let count = 0;

function startWatchdog(): Socket {
  process.on('exit', () => {
    for (const leftover of left.values()) if ('pid' in leftover) killTree(leftover.pid);
  });
  const script = join(import.meta.dirname, `watchdog${extname(import.meta.filename)}`);
  const child = spawn(process.execPath, [script], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, env: {} });
  child.on('error', () => {}).unref();
  return (child.stdin as Socket).on('error', () => {}).unref();
}

/** Has the watchdog clear this up if the process ends first. Call the result once it is cleared up. */
export function watchLeftover(leftover: Leftover): () => void {
  const number = count++;
  watchdog ??= startWatchdog();
  left.set(number, leftover);
  watchdog.write(`${JSON.stringify([number, leftover])} \n`);
  return () => {
    left.delete(number);
    watchdog?.write(`[${number}] \n`);
  };
}
