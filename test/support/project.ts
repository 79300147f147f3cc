import { spawn } from 'node:child_process';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { sandboxEnvironment } from '../../dist/lib/sandbox/environment.js';
import { afterFile } from './after-file.ts';
import { isBusy, runCommand, runEval } from './in-process/index.mjs';

export const ROOT = resolve(import.meta.dirname, '../..');
const MAIN = join(ROOT, 'dist/scripts/main.js');
const PROMPTFOO = join(ROOT, 'node_modules/promptfoo/dist/src/entrypoint.js');

/** Recorded public data, which is not part of this repository. Tests that need it are skipped without it. */
export const DATA = resolve(process.env.AVALAI_EVAL_TEST_DATA ?? join(ROOT, '../shared/data'));
export const hasData = existsSync(DATA);

export const jsonl = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
export const readJsonl = (path) =>
  readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

let launches = false;
/** For the rest of this test, each command is a process of its own, with the real Promptfoo CLI behind it. */
export function useRealProcesses() {
  launches = true;
  onTestFinished(() => {
    launches = false;
  });
}
/** For the steps of a test that only vary a path which it, or another test, has taken for real. */
export function useThisProcess() {
  launches = false;
}
export const isLaunched = () => launches || isBusy() || process.env.AVALAI_EVAL_TEST_LAUNCH_ALL === '1';

const finished = ({ code, stdout, stderr }) => ({
  code,
  stdout,
  stderr,
  all: stdout + stderr,
  json: () => JSON.parse(stdout),
});

/** A user's folder. Whatever runs in it can reach loopback and nothing else, and its gateway is `url`. */
export function project(files = {}, { url = 'http://127.0.0.1:9/v1', linked = true } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'پروژه with spaces-'));
  afterFile.push(() => rmSync(dir, { recursive: true, force: true }));
  const path = (...parts) => join(dir, ...parts);
  const write = (name, content) => {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(
      path(name),
      typeof content === 'string' || content instanceof Uint8Array ? content : JSON.stringify(content),
    );
    return path(name);
  };
  if (linked) {
    mkdirSync(path('node_modules'));
    symlinkSync(ROOT, path('node_modules/promptfoo-avalai'), 'junction');
    write('cases.ts', readFileSync(join(ROOT, 'configs/cases.ts')));
  }
  for (const [name, content] of Object.entries(files)) write(name, content);

  const placeFor = ({ env = {}, cwd = dir } = {}) => {
    const inherited = Object.fromEntries(
      Object.entries(process.env).filter(([name]) => !/^(AVALAI|OPENAI|VITEST|NODE_ENV|npm_lifecycle)/.test(name)),
    );
    const guarded = sandboxEnvironment(url);
    guarded.NODE_OPTIONS += ` --import=${new URL('short-lived.mjs', import.meta.url)}`;
    return { cwd, env: { ...inherited, ...guarded, PROMPTFOO_CONFIG_DIR: path('.promptfoo'), ...env } };
  };
  const start = (program, args, options?) => {
    const child = spawn(program, args, placeFor(options));
    const [out, err] = [child.stdout.toArray(), child.stderr.toArray()];
    const done = Promise.all([once(child, 'close'), out, err]).then(([[code], ...streams]) => {
      const [stdout, stderr] = streams.map((chunks) => Buffer.concat(chunks).toString());
      return finished({ code, stdout, stderr });
    });
    return Object.assign(done, { child });
  };
  const read = (name) => readFileSync(path(name), 'utf8');
  const promptfoo = (args, options?) => start(process.execPath, [PROMPTFOO, ...args], options);
  return {
    path,
    write,
    read,
    start,
    promptfoo,
    cli: (args, options?) =>
      // These two start Promptfoo as a user would.
      isLaunched() || ['run', 'sandbox'].includes(args[0])
        ? start(process.execPath, [MAIN, ...args], options)
        : runCommand(args, placeFor(options)).then(finished),
    /** Runs `promptfoo eval` into run.json, and returns its rows in the order of the tests. */
    async evaluate(config = 'suite.yaml', args = ['--no-cache'], options?) {
      rmSync(path('run.json'), { force: true });
      const [isPlain, repeat = 1] = /^--no-cache(?: --repeat (\d+))?$/.exec(args.join(' ')) ?? [];
      const run = await (isLaunched() || !isPlain
        ? promptfoo(['eval', '-c', config, '-o', 'run.json', '--no-table', ...args], options)
        : runEval(config, { outputPath: 'run.json', repeat: Number(repeat) }, placeFor(options)).then(finished));
      const rows = existsSync(path('run.json')) ? JSON.parse(read('run.json')).results.results : [];
      return { ...run, rows: rows.sort((a, b) => a.testIdx - b.testIdx || a.promptIdx - b.promptIdx) };
    },
    filesHolding: (text) =>
      readdirSync(path('.promptfoo'), { recursive: true, withFileTypes: true })
        .concat(readdirSync(dir, { withFileTypes: true }))
        .filter((entry) => entry.isFile() && readFileSync(join(entry.parentPath, entry.name)).includes(text))
        .map((entry) => entry.name),
  };
}

export const provider = (name, label, config = {}) => ({ id: `package:promptfoo-avalai:${name}`, label, config });
export const assertion = (name, config, more = {}) => ({
  type: 'javascript',
  value: `package:promptfoo-avalai:${name}`,
  config,
  ...more,
});

/** A suite over rows.jsonl that asks `item.q` of the models "old" and "new", and expects "yes". */
export function suite(more = {}) {
  return {
    prompts: ['Q: {{item.q}} ?'],
    providers: [
      provider('Chat', 'production', { model: 'old', maxAttempts: 1 }),
      provider('Chat', 'candidate', { model: 'new', maxAttempts: 1 }),
    ],
    defaultTest: { assert: [assertion('text', { equals: 'yes' }, { metric: 'answer' })] },
    tests: { path: 'file://cases.ts', config: { file: 'rows.jsonl' } },
    metadata: { gate: { minPassRate: 0 } },
    ...more,
  };
}
