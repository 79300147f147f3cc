// A process of its own. It ends the user's programs when Promptfoo is killed, and so cannot end them itself.
// Each line of its input is the id of a program that started, or the negated id of one that ended.
import { createInterface } from 'node:readline';
import { killTree } from './kill-tree.ts';

const running = new Set<number>();
for await (const line of createInterface(process.stdin)) {
  const pid = Number(line);
  if (pid > 0) running.add(pid);
  else running.delete(-pid);
}
for (const pid of running) killTree(pid);
