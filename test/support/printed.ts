import { execFileSync } from 'node:child_process';
import { decodeHTML } from 'entities';
import { GIT_ENV } from './repository.ts';

const NPX = /^npx --no-install (avalai-eval|promptfoo) /;

/** Each command of the pack that stands on a line of its own. */
export const commandsIn = (text) => text.match(/(?<=^\s*)npx --no-install avalai-eval .*/gm) ?? [];

/** The same, in the markup of a page. */
export const commandsOnPage = (markup) =>
  (markup.match(/(?<=>)npx --no-install [^<]*/g) ?? []).map((each) => decodeHTML(each));

/** Runs a line as a user's shell would. A real shell reads its words, and the pack's commands then run in this process. */
export function runPrinted(home, line) {
  const [start, program] = NPX.exec(line) ?? [];
  if (!program) return home.start('sh', ['-c', line], { env: GIT_ENV });
  const words = execFileSync('sh', ['-c', `printf '%s\\0' ${line.slice(start.length)}`], { cwd: home.path() });
  return (program === 'promptfoo' ? home.promptfoo : home.cli)(String(words).split('\0').slice(0, -1));
}
