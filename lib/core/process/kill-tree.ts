import { spawnSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';

function listChildren(pid: number): number[] {
  try {
    // A slim Linux image may have no pgrep.
    const listed =
      process.platform === 'linux'
        ? globSync(`/proc/${pid}/task/*/children`).map((path) => readFileSync(path, 'utf8'))
        : [spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' }).stdout];
    return listed.join(' ').match(/\d+/g)?.map(Number) ?? [];
  } catch {
    return [];
  }
}

function listDescendants(pid: number): number[] {
  return listChildren(pid).flatMap((child) => [child, ...listDescendants(child)]);
}

function kill(target: number): void {
  try {
    process.kill(target, 'SIGKILL');
  } catch {
    // It has ended already, or leads no group.
  }
}

/** Ends what a program that has exited left in its process group. */
export function killGroup(pid: number): void {
  if (process.platform !== 'win32') kill(-pid);
}

/** Ends a running program and all that it started, also a child that made a process group of its own. */
export function killTree(pid: number): void {
  if (process.platform === 'win32') return void spawnSync('taskkill', ['/pid', String(pid), '/t', '/f']);
  for (const member of [pid, ...listDescendants(pid)]) {
    kill(-member);
    kill(member);
  }
}
