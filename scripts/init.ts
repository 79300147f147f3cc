import { existsSync } from 'node:fs';
import { Option } from '@commander-js/extra-typings';
import { commandLine, parse } from '../lib/cli/arguments.ts';
import { print } from '../lib/cli/output.ts';
import { CI_SERVICES, DEFAULT_SUITE, filesOf, shippedSuites, workflowOf } from '../lib/commands/init/files.ts';
import { nextSteps } from '../lib/commands/init/next-steps.ts';
import { InputError } from '../lib/core/errors.ts';
import { suggest } from '../lib/core/nearest.ts';
import { writeAtomic } from '../lib/core/write.ts';

export async function main(args: string[]): Promise<number> {
  const suites = shippedSuites();
  const command = commandLine(
    'init',
    'Put a suite, its data and a CI workflow into the current folder. Nothing is overwritten.',
    ['', 'booking-agent --ci gitlab'],
  )
    .argument('[suite]', `${suites.join(', ')} (default: ${DEFAULT_SUITE})`)
    .addOption(new Option('--ci <service>', 'the CI file to write').choices(CI_SERVICES).default('github' as const))
    .option('--sharded', 'write the workflow that splits the suite over several jobs');
  const { flags, operands } = parse(command, args);
  const [suite = DEFAULT_SUITE] = operands;
  if (!suites.includes(suite)) throw new InputError(`There is no suite "${suite}". ${suggest(suite, suites)}`);
  const choice = { suite, ...flags };
  const workflow = workflowOf(choice);
  for (const { path, content } of [...filesOf(suite), workflow]) {
    const kept = existsSync(path);
    if (!kept) await writeAtomic(path, content);
    print(kept ? `kept   ${path} (it exists)` : `wrote  ${path}`);
  }
  print('', ...(await nextSteps(choice, workflow.path)));
  return 0;
}
