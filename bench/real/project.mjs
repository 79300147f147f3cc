// A user's git repository, in which the real commands run against the local server.
import { execFile, execFileSync } from 'node:child_process';
import { copyFileSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { sandboxEnvironment } from '../../dist/lib/sandbox/environment.js';
import { MAIN, ROOT, scratch } from '../tools.mjs';
import { TICKETS } from './task.mjs';

/** Commits these files on main. Later writes are the user's change. */
export function project(url, files) {
  const cwd = mkdtempSync(join(scratch, 'project-'));
  const env = {
    ...process.env,
    ...sandboxEnvironment(url),
    PROMPTFOO_CONFIG_DIR: join(scratch, '.promptfoo'),
    GIT_CONFIG_GLOBAL: devNull,
  };
  const write = (some) => {
    for (const [name, content] of Object.entries(some))
      writeFileSync(join(cwd, name), typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  };
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=bench', '-c', 'user.email=bench@example.invalid', ...args], { cwd, env });
  /** A verdict that is no pass is no fault, so the exit code is given back. */
  const node = (...args) =>
    new Promise((resolve) =>
      execFile(process.execPath, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      ),
    );

  symlinkSync(join(scratch, 'node_modules'), join(cwd, 'node_modules'), 'junction');
  copyFileSync(join(ROOT, 'configs/cases.ts'), join(cwd, 'cases.ts'));
  copyFileSync(TICKETS, join(cwd, 'tickets.jsonl'));
  write({ '.gitignore': 'node_modules\neval-results\nrun.json\n__pycache__\n', ...files });
  git('init', '-b', 'main');
  git('add', '--all');
  git('commit', '-m', 'Start');
  git('switch', '-q', '-c', 'change');
  return {
    write,
    node,
    read: (name) => JSON.parse(readFileSync(join(cwd, name), 'utf8')),
    async check() {
      const { stdout, stderr } = await node(MAIN, 'check', 'suite.json', '--against', 'main', '--json');
      const verdict = JSON.parse(stdout || '{}');
      if ((verdict.verdict ?? 'invalid') === 'invalid') throw new Error(`check failed: ${verdict.reasons ?? stderr}`);
      return verdict;
    },
  };
}
