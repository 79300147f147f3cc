// A process of its own. It clears up after Promptfoo when that is killed, and so cannot do it itself.
// Each line of its input is a number with what to clear up, or the number alone once that is done.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { killTree } from './kill-tree.ts';
import type { Leftover } from './leftovers.ts';

const COMMAND_TIMEOUT_MS = 60_000;

const left = new Map<number, Leftover>();
for await (const line of createInterface(process.stdin)) {
  // A kill may cut the last line short.
  if (!line.endsWith(' ')) continue;
  const [number, leftover] = JSON.parse(line);
  if (leftover) left.set(number, leftover);
  else left.delete(number);
}
for (const leftover of left.values()) if ('pid' in leftover) killTree(leftover.pid);
for (const leftover of left.values())
  if ('words' in leftover) {
    const {
      words: [program = '', ...args],
      cwd,
      env,
    } = leftover;
    spawnSync(program, args, { cwd, env, stdio: 'ignore', timeout: COMMAND_TIMEOUT_MS });
  }
for (const leftover of left.values())
  if ('folder' in leftover) rmSync(leftover.folder, { recursive: true, force: true, maxRetries: 5 });
