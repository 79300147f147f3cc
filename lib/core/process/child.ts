// One process of the user's, which never outlives the run.
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { oneLine, printable } from '../../text/display.ts';
import { masked } from '../../text/logged.ts';
import { InputError, messageOf } from '../errors.ts';
import { asObject } from '../json.ts';
import { withoutSecrets } from '../secrets.ts';
import { killGroup, killTree } from './kill-tree.ts';
import { type Launch, watchLeftover } from './leftovers.ts';

/** Room for a long stack trace, of which only the end is shown. */
const KEPT_OF_STDERR = 20_000;
/** With the sentence before them, these fit in the reason that a report keeps. */
const [SHOWN_OF_CAUSE, SHOWN_OF_STDERR] = [160, 600];
const NAMES_A_FAULT = /^\S*(error|exception|panic|fatal)/i;
/** A process that left the program's group may hold its pipes open for ever. */
const PIPES_GRACE_MS = 1000;
/** Without this, Python on some systems cannot read or print Persian through a pipe. */
const DEFAULTS = { PYTHONUTF8: '1' };

function cannotStart(owner: string, { words: [program], cwd }: Launch, error: unknown): InputError {
  if (!existsSync(cwd))
    return new InputError(`${owner}: the folder ${cwd} does not exist. "cwd" is relative to the suite.`);
  const why = asObject(error).code === 'ENOENT' ? `it is not on the PATH, or not in ${cwd}` : messageOf(error);
  return new InputError(
    `${owner} cannot start "${program}": ${why}. Give the program and each argument as a word of its own.`,
  );
}

export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves once its output has been read, with words for how it ended unless that was with code 0. */
  readonly ended: Promise<string | undefined>;
  hasExited = false;
  readonly #hide: (text: string) => string;
  #stderr = '';

  /** `owner` names it in an error. `hide` takes the API key out of a text. */
  static async start(owner: string, launch: Launch, hide: (text: string) => string): Promise<Child> {
    const {
      words: [program = '', ...args],
      cwd,
      env,
    } = launch;
    try {
      // In a process group of its own, all that it starts can be ended with it.
      const started = spawn(program, args, {
        cwd,
        env: { ...DEFAULTS, ...env, PWD: cwd },
        detached: process.platform !== 'win32',
      });
      await once(started, 'spawn');
      return new Child(started, hide);
    } catch (error) {
      throw cannotStart(owner, launch, error);
    }
  }

  private constructor(child: ChildProcessWithoutNullStreams, hide: (text: string) => string) {
    const pid = child.pid as number;
    this.process = child;
    this.#hide = hide;
    const forget = watchLeftover({ pid });
    // A program need not read its input.
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_OF_STDERR);
    });
    const closed = once(child, 'close');
    this.ended = once(child, 'exit').then(async ([code, signal]) => {
      this.hasExited = true;
      killGroup(pid);
      forget();
      await Promise.race([closed, sleep(PIPES_GRACE_MS, undefined, { ref: false })]);
      for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
      if (signal) return `was ended by ${signal}`;
      return code === 0 ? undefined : `exited with code ${code}`;
    });
  }

  kill(): void {
    if (!this.hasExited) killTree(this.process.pid as number);
  }

  /** A sentence on what went wrong, with the end of the program's standard error. */
  report(sentence: string): string {
    // JavaScript prints its message first, and the frames after it would push that out.
    const plain = stripVTControlCharacters(this.#stderr).replace(/^\s+at .*\n/gm, '');
    const safe = (text: string): string => printable(withoutSecrets(this.#hide(text)));
    const all = masked(safe(plain)).trim();
    const end = all.slice(-SHOWN_OF_STDERR).toWellFormed();
    if (!end) return `${safe(sentence)} Its standard error is empty.`;
    // A terminal shows only the start of a reason, and a long dump may come before or after the line with the cause.
    const cause = all.includes('\n') && all.split('\n').findLast((line) => NAMES_A_FAULT.test(line));
    return `${safe(sentence)} ${cause ? `${oneLine(cause, SHOWN_OF_CAUSE)}\n` : ''}The end of its standard error: ${end}`;
  }
}
