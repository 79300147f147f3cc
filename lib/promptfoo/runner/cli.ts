import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { dirname, extname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { relayLine } from '../../core/announce.ts';
import { InputError } from '../../core/errors.ts';
import { unreadable } from '../../core/files.ts';
import type { Scratch } from '../../core/scratch.ts';

/** The release that the contract tests were last run on. */
const TESTED_WITH = '0.126';
/** Promptfoo's exit code for a run in which some test failed, which is no failure of the run. */
const TESTS_FAILED = 100;
/** Enough of what Promptfoo said to hold a long list of bad rows. */
const MAX_SAID = 30_000;

export const TAG_VARIABLE = 'AVALAI_EVAL_TAG';

/** A file of this folder, whether it runs as source or compiled. */
export function ownFile(name: string): string {
  return join(import.meta.dirname, `${name}${extname(import.meta.filename)}`);
}

function installed(): { entry: string; version: string } {
  try {
    const path = findPackageJSON('promptfoo', import.meta.url) ?? '';
    const { bin, version } = JSON.parse(readFileSync(path, 'utf8'));
    return { entry: join(dirname(path), bin.promptfoo), version };
  } catch {
    throw new InputError(
      `Promptfoo is not installed beside this pack. Run: npm install --save-dev promptfoo@${TESTED_WITH}`,
    );
  }
}

export function promptfooEntry(): string {
  return installed().entry;
}

/** For when Promptfoo did not do what it was told. */
export function changedPromptfoo(what: string): InputError {
  return new InputError(
    `${what} Promptfoo ${installed().version} may work differently from ${TESTED_WITH}, which this pack is tested with. ` +
      `Upgrade promptfoo-avalai, or run: npm install --save-dev promptfoo@${TESTED_WITH}`,
  );
}

export interface EvalOptions {
  args: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Given for a run that takes orders. The scratch folder then stays for as long as the run does. */
  hostedIn?: Scratch;
}

export interface Running {
  child: ChildProcess;
  /** What Promptfoo said, when it failed. */
  ended: Promise<string | undefined>;
}

/** Starts `promptfoo eval`. A hosted run's own output is shown only when it fails, and any other's on standard error. */
export function startEval(suite: string, { args, cwd, env = process.env, hostedIn }: EvalOptions): Running {
  if (!existsSync(resolve(cwd ?? '.', suite))) throw unreadable(suite, { code: 'ENOENT' });
  const preload = `--import=${pathToFileURL(ownFile('plain-crash'))}`;
  const quiet = ['--no-table', '--no-progress-bar', '--no-share'];
  const child = spawn(process.execPath, [preload, promptfooEntry(), 'eval', '--config', suite, ...quiet, ...args], {
    cwd,
    stdio: hostedIn ? ['ignore', 'pipe', 'pipe', 'ipc', hostedIn.lease] : ['ignore', 'pipe', 'pipe'],
    // Its own process group, so that Ctrl-C reaches this command alone, which lets paid calls finish.
    detached: hostedIn !== undefined && process.platform !== 'win32',
    env: { ...env, PROMPTFOO_DISABLE_UPDATE: '1', PROMPTFOO_FAILED_TEST_EXIT_CODE: String(TESTS_FAILED) },
  });
  let said = '';
  child.stdout?.setEncoding('utf8').on('data', (text) => {
    if (hostedIn) said = (said + text).slice(-2 * MAX_SAID);
  });
  for (const stream of hostedIn ? [child.stderr] : [child.stdout, child.stderr])
    createInterface(stream as Readable).on('line', relayLine);
  const ended = once(child, 'close').then(([code]) =>
    code === 0 || code === TESTS_FAILED
      ? undefined
      : stripVTControlCharacters(said)
          .replace(/^\s+at .*\n/gm, '')
          .trim()
          .slice(-MAX_SAID),
  );
  return { child, ended };
}

export function couldNotRun(suite: string, said: string): InputError {
  return new InputError(`Promptfoo could not run ${suite}.${said ? `\n${said}` : ''}`);
}

/** Runs a suite once, to its end. Failed rows are in the output for the caller to weigh. */
export async function evalOnce(suite: string, args: string[], tag?: string): Promise<void> {
  const hook = tag ? ['--extension', `file://${ownFile('tag-hook')}:beforeAll`] : [];
  const said = await startEval(suite, { args: [...args, ...hook], env: { ...process.env, [TAG_VARIABLE]: tag } }).ended;
  if (said !== undefined) throw couldNotRun(suite, said);
}
