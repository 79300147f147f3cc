import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { findPackageJSON } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, extname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { InputError } from '../../core/errors.ts';
import { unreadable } from '../../core/files.ts';
import { type Listing, ORDER_VARIABLE, type Order, type Report } from './orders.ts';

const HOOK = `file://${join(import.meta.dirname, `hook${extname(import.meta.filename)}`)}:steer`;

const PLAIN_CRASH = new URL(`./plain-crash${extname(import.meta.filename)}`, import.meta.url).href;

export function promptfooEntry(): string {
  try {
    const manifest = findPackageJSON('promptfoo', import.meta.url) ?? '';
    return join(dirname(manifest), JSON.parse(readFileSync(manifest, 'utf8')).bin.promptfoo);
  } catch {
    throw new InputError('Promptfoo is not installed beside this pack. Run: npm install --save-dev promptfoo@0.126');
  }
}

export async function withScratch<T>(use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'avalai-eval-'));
  try {
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export interface EvalOptions {
  args: string[];
  order?: Order;
  signal?: AbortSignal;
  onReport?: (report: Report) => void;
  /** Promptfoo's own output goes to standard error. Otherwise it is shown only when the run fails. */
  verbose?: boolean;
}

/** Runs `promptfoo eval`. Failed rows are not its failure: they are in the output for the caller to weigh. */
export function promptfooEval(suite: string, { args, order, signal, onReport, verbose }: EvalOptions): Promise<void> {
  if (!existsSync(suite)) throw unreadable(suite, { code: 'ENOENT' });
  return withScratch(async (scratch) => {
    const [orderFile, logFile] = [join(scratch, 'order.json'), join(scratch, 'log')];
    writeFileSync(orderFile, JSON.stringify(order ?? null));
    const log = openSync(logFile, 'w');
    const steered = order?.kind === 'draw';
    const command = [
      `--import=${PLAIN_CRASH}`,
      promptfooEntry(),
      'eval',
      '--config',
      suite,
      '--no-table',
      '--no-progress-bar',
      '--no-share',
      ...args,
      ...(order ? ['--extension', HOOK] : []),
    ];
    const child = spawn(process.execPath, command, {
      stdio: ['ignore', verbose ? 2 : log, 2, ...(steered ? ['ipc' as const] : [])],
      // Its own process group, so that Ctrl-C reaches this command alone, which lets paid calls finish.
      detached: steered && process.platform !== 'win32',
      env: {
        ...process.env,
        [ORDER_VARIABLE]: orderFile,
        PROMPTFOO_DISABLE_UPDATE: '1',
        PROMPTFOO_FAILED_TEST_EXIT_CODE: '100',
      },
    });
    closeSync(log);
    const stop = (): void => void (child.connected ? child.send('stop', () => {}) : child.kill());
    signal?.addEventListener('abort', stop);
    child.on('message', (report) => onReport?.(report as Report));
    const [code] = await once(child, 'close');
    signal?.removeEventListener('abort', stop);
    if (code === 0 || code === 100 || signal?.aborted) return;
    const said = stripVTControlCharacters(readFileSync(logFile, 'utf8'))
      .replace(/^\s+at .*\n/gm, '')
      .trim()
      .slice(-30_000);
    throw new InputError(`Promptfoo could not run ${suite}.${said ? `\n${said}` : ''}`);
  });
}

/** The suite's tests and providers as Promptfoo sees them. It calls no model. */
export function listSuite(suite: string, signal?: AbortSignal): Promise<Listing> {
  return withScratch(async (scratch) => {
    const file = join(scratch, 'listing.json');
    // An output file of our own keeps the suite's `outputPath` from being overwritten with an empty run.
    await promptfooEval(suite, {
      args: ['--no-write', '--output', join(scratch, 'none.jsonl')],
      order: { kind: 'list', file },
      signal,
    });
    if (!existsSync(file))
      throw new InputError(
        `Promptfoo stopped before it had loaded ${suite}. Try "promptfoo eval -c ${suite}" to see why.`,
      );
    return JSON.parse(readFileSync(file, 'utf8'));
  });
}
