// One process of the user's program, which never outlives the run.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { InputError, messageOf } from '../core/errors.ts';
import { asObject, mapValues } from '../core/json.ts';
import { withoutSecrets } from '../core/secrets.ts';
import { replaceKey } from '../gateway/secrecy.ts';
import { type AppConfig, commandWords, programFolder } from '../promptfoo/plugin/app-config.ts';
import { providerEnvironment } from '../promptfoo/plugin/provider-config.ts';
import { oneLine, printable } from '../text/display.ts';
import { masked } from '../text/logged.ts';
import { killGroup, killTree } from './kill-tree.ts';
import { behindRecorder } from './recorder/environment.ts';
import type { Recorder, RecorderAccess } from './recorder/recorder.ts';

/** Room for a long stack trace, of which only the end is shown. */
const KEPT_OF_STDERR = 20_000;
/** With the sentence before them, these fit in the reason that a report keeps. */
const [SHOWN_OF_CAUSE, SHOWN_OF_STDERR] = [160, 600];
const NAMES_A_FAULT = /^\S*(error|exception|panic|fatal)/i;
/** A process that left the program's group may hold its pipes open for ever. */
const PIPES_GRACE_MS = 1000;
/** Without this, Python on some systems cannot read or print Persian through a pipe. */
const DEFAULTS = { PYTHONUTF8: '1' };

const running = new Set<number>();
let watchdog: Socket | undefined;

function startWatchdog(): Socket {
  process.on('exit', () => running.forEach(killTree));
  const script = join(import.meta.dirname, `watchdog${extname(import.meta.filename)}`);
  const child = spawn(process.execPath, [script], { stdio: ['pipe', 'ignore', 'ignore'], detached: true, env: {} });
  child.on('error', () => {}).unref();
  return (child.stdin as Socket).on('error', () => {}).unref();
}

function watch(pid: number, isRunning: boolean): void {
  watchdog ??= startWatchdog();
  watchdog.write(`${isRunning ? pid : -pid}\n`);
  if (isRunning) running.add(pid);
  else running.delete(pid);
}

function cannotStart(program: string, folder: string, error: unknown): InputError {
  if (!existsSync(folder))
    return new InputError(`App: the folder ${folder} does not exist. "cwd" is relative to the suite.`);
  const why = asObject(error).code === 'ENOENT' ? `it is not on the PATH, or not in ${folder}` : messageOf(error);
  return new InputError(
    `App cannot start "${program}": ${why}. Give the program and each argument as a word of its own.`,
  );
}

export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves once its output has been read, with words for how it ended unless that was with code 0. */
  readonly ended: Promise<string | undefined>;
  hasExited = false;
  readonly #apiKey: string;
  #stderr = '';

  static async start(
    config: AppConfig,
    recorder: Recorder,
    access: RecorderAccess,
    more: Record<string, string>,
  ): Promise<Child> {
    const [program = '', ...args] = commandWords(config);
    const cwd = programFolder(config);
    const given = {
      ...DEFAULTS,
      ...providerEnvironment(config),
      ...mapValues(config.env ?? {}, String),
      PWD: cwd,
      ...more,
    };
    const env = behindRecorder(given, recorder.connection, access);
    try {
      // In a process group of its own, all that it starts can be ended with it.
      const started = spawn(program, args, { cwd, env, detached: process.platform !== 'win32' });
      await once(started, 'spawn');
      return new Child(started, recorder.connection.apiKey);
    } catch (error) {
      throw cannotStart(program, cwd, error);
    }
  }

  private constructor(child: ChildProcessWithoutNullStreams, apiKey: string) {
    const pid = child.pid as number;
    this.process = child;
    this.#apiKey = apiKey;
    watch(pid, true);
    // A program need not read its input.
    child.stdin.on('error', () => {});
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_OF_STDERR);
    });
    const closed = once(child, 'close');
    this.ended = once(child, 'exit').then(async ([code, signal]) => {
      this.hasExited = true;
      killGroup(pid);
      watch(pid, false);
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
    const safe = (text: string): string => printable(withoutSecrets(replaceKey(text, this.#apiKey)));
    const all = masked(safe(plain)).trim();
    const end = all.slice(-SHOWN_OF_STDERR).toWellFormed();
    if (!end) return `${safe(sentence)} Its standard error is empty.`;
    // A terminal shows only the start of a reason, and a long dump may come before or after the line with the cause.
    const cause = all.includes('\n') && all.split('\n').findLast((line) => NAMES_A_FAULT.test(line));
    return `${safe(sentence)} ${cause ? `${oneLine(cause, SHOWN_OF_CAUSE)}\n` : ''}The end of its standard error: ${end}`;
  }
}
