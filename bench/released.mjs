// The released commit, built in the scratch folder, so that its figures and today's come from one run.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, scratch } from './tools.mjs';

const COMMIT = '674de51';
const root = join(scratch, 'released');
mkdirSync(root);
execFileSync('tar', ['-x', '-C', root], {
  input: execFileSync('git', ['archive', COMMIT], { cwd: ROOT, maxBuffer: Infinity }),
});
symlinkSync(join(ROOT, 'node_modules'), join(root, 'node_modules'), 'junction');
for (const script of ['bundle.mjs', 'node_modules/typescript/bin/tsc'])
  execFileSync(process.execPath, [script], { cwd: root });

/** Each has a folder of its own, in which a suite finds that build of the pack. */
export const BUILDS = Object.entries({ [COMMIT]: root, today: ROOT }).map(([name, folder]) => {
  const cwd = join(scratch, name);
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  symlinkSync(folder, join(cwd, 'node_modules/promptfoo-avalai'), 'junction');
  return { name, cwd, dist: join(folder, 'dist'), main: join(folder, 'dist/scripts/main.js') };
});
