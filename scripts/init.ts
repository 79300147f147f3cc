import { Option } from '@commander-js/extra-typings';
import { commandLine, parse } from '../lib/cli/arguments.ts';
import { print } from '../lib/cli/output.ts';
import { CI_SERVICES, DEFAULT_SUITE, shippedSuites } from '../lib/commands/init/files.ts';
import { runInit } from '../lib/commands/init/index.ts';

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
  const { files, next } = await runInit({ suite, ...flags });
  print(...files.map(({ path, kept }) => (kept ? `kept   ${path} (it exists)` : `wrote  ${path}`)), '', ...next);
  return 0;
}
