// Stands in for node:child_process in lib/core/scratch.ts. A sweeper works only when its command is killed, and one
// that runs in the test's process never is.
import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';

export function spawn() {
  const fd = openSync(devNull, 'w');
  return { pid: process.pid, stdin: { fd, destroy: () => closeSync(fd) }, unref() {}, kill() {} };
}
