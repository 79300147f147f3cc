import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import { stripVTControlCharacters } from 'node:util';
import { relayLine } from '../../core/announce.ts';
import { unreadable } from '../../core/files.ts';
import type { Scratch } from '../../core/scratch.ts';
import { ownFile, promptfooEntry } from './installed.ts';
import { START_VARIABLE, type Start } from './protocol.ts';

/** Promptfoo's exit code for a run in which some test failed, which is no failure of the run. */
const TESTS_FAILED = 100;
/** Enough of what Promptfoo said to hold a long list of bad rows. */
const MAX_SAID = 30_000;

export interface EvalOptions {
  args: string[];
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  /** Given for a run that needs the pack's hook. */
  start?: Start;
  /** Given for a run that takes orders. The scratch folder then stays for as long as the run does. */
  hostedIn?: Scratch;
}

export interface Running {
  child: ChildProcess;
  /** What Promptfoo said, when it failed. */
  ended: Promise<string | undefined>;
}

/** Starts `promptfoo eval`. A hosted run's own output is shown only when it fails, and any other's on standard error. */
export function startEval(suite: string, { args, cwd, env = process.env, start, hostedIn }: EvalOptions): Running {
  if (!existsSync(resolve(cwd ?? '.', suite))) throw unreadable(suite, { code: 'ENOENT' });
  const preload = `--import=${pathToFileURL(ownFile('preload'))}`;
  const hook = start ? ['--extension', `file://${ownFile('host/hook')}:first`] : [];
  const options = ['--no-table', '--no-progress-bar', '--no-share', ...hook, ...args];
  const child = spawn(process.execPath, [preload, promptfooEntry(), 'eval', '--config', suite, ...options], {
    cwd,
    stdio: hostedIn ? ['ignore', 'pipe', 'pipe', 'ipc', hostedIn.lease] : ['ignore', 'pipe', 'pipe'],
    // Its own process group, so that Ctrl-C reaches this command alone, which lets paid calls finish.
    detached: hostedIn !== undefined && process.platform !== 'win32',
    env: {
      ...env,
      [START_VARIABLE]: JSON.stringify(start),
      PROMPTFOO_DISABLE_UPDATE: '1',
      PROMPTFOO_FAILED_TEST_EXIT_CODE: String(TESTS_FAILED),
    },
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
