import { stripVTControlCharacters } from 'node:util';
import { loggable } from '../text/logged.ts';

const PREFIX = 'promptfoo-avalai: ';
const said = new Set<string>();

/** Tells the user on standard error, once a process, from code that runs inside Promptfoo and has no other voice. */
export function announceOnce(message: string): void {
  if (said.has(message)) return;
  said.add(message);
  process.stderr.write(`${PREFIX}${loggable(message)}\n`);
}

/** Passes on a line from a child process. What each side of a check announces is heard once. */
export function relayLine(line: string): void {
  if (line.startsWith(PREFIX)) announceOnce(line.slice(PREFIX.length));
  else process.stderr.write(`${loggable(stripVTControlCharacters(line))}\n`);
}
