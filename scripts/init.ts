import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { dirname, join, relative } from 'node:path';
import { commandLine, parse } from '../lib/cli/arguments.ts';
import { print } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { suggest } from '../lib/core/nearest.ts';
import { writeAtomic } from '../lib/core/write.ts';

const ROOT = dirname(findPackageJSON(import.meta.url) ?? '');
const DEFAULT_SUITE = 'support-tickets';

function shipped(folder: string): string[] {
  const entries = readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(join(ROOT, folder), join(entry.parentPath, entry.name)));
}

/** Each file of a suite, by where it goes. A suite's files are those whose names start with its own. */
function filesOf(suite: string, sharded: boolean | undefined): [path: string, content: Uint8Array | string][] {
  const read = (...path: string[]): Buffer => readFileSync(join(ROOT, ...path));
  const own = ['configs', 'datasets'].flatMap((folder) =>
    shipped(folder)
      .filter((name) => name.startsWith(suite))
      .map((name) => join(folder, name)),
  );
  const workflow = read('configs', 'templates', sharded ? 'workflow-sharded.yml' : 'workflow.yml').toString();
  return [
    ...[...own, join('configs', 'cases.ts')].map((path): [string, Uint8Array] => [path, read(path)]),
    ['.env.example', read('configs', 'templates', 'env.example')],
    [join('.github', 'workflows', `eval-${suite}.yml`), workflow.replaceAll(DEFAULT_SUITE, suite)],
  ];
}

export async function main(args: string[]): Promise<number> {
  const suites = shipped('configs').flatMap((name) => /^([\w-]+)\.yaml$/.exec(name)?.[1] ?? []);
  const command = commandLine(
    'init',
    'Put a suite, its data and a CI workflow into the current folder. Nothing is overwritten.',
    ['', 'booking-agent'],
  )
    .argument('[suite]', `${suites.join(', ')} (default: ${DEFAULT_SUITE})`)
    .option('--sharded', 'write the workflow that splits the suite over several jobs');
  const { flags, operands } = parse(command, args);
  const [suite = DEFAULT_SUITE] = operands;
  if (!suites.includes(suite)) throw new InputError(`There is no suite "${suite}". ${suggest(suite, suites)}`);
  for (const [path, content] of filesOf(suite, flags.sharded)) {
    const kept = existsSync(path);
    if (!kept) await writeAtomic(path, content);
    print(kept ? `kept   ${path} (it exists)` : `wrote  ${path}`);
  }
  const check = `avalai-eval check -c configs/${suite}.yaml`;
  print(
    '',
    'Try it on simulated models, with no key:',
    `  npx --no-install avalai-eval sandbox -- ${check}`,
    'Then copy .env.example to .env, put your key in it, keep .env and eval-results/ out of git, and run:',
    `  npx --no-install ${check}`,
  );
  return 0;
}
