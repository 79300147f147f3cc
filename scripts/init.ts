import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { commandLine, parse } from '../lib/cli/arguments.ts';
import { print } from '../lib/cli/output.ts';
import { CI_SERVICES, DEFAULT_SUITE, shippedSuites } from '../lib/commands/init/files.ts';
import { runInit } from '../lib/commands/init/index.ts';
import { nameOwnSuite } from '../lib/commands/init/own-suite.ts';
import { InputError } from '../lib/core/errors.ts';
import { withoutUndefined } from '../lib/core/json.ts';

function suiteName(text: string): string {
  if (!/^[a-z\d][\w-]*$/i.test(text)) throw new InvalidArgumentError('Give Latin letters, digits and dashes.');
  return text;
}

export async function main(args: string[]): Promise<number> {
  const suites = shippedSuites();
  const command = commandLine(
    'init',
    'Put a suite, its data and a CI workflow into the current folder. Nothing is overwritten.',
    [
      '--prompt prompt.md --cases tickets.xlsx',
      '--app --cases tickets.csv -- python3 app.py',
      'booking-agent --ci gitlab',
    ],
  )
    .argument('[suite...]', `${suites.join(', ')} (default: ${DEFAULT_SUITE}). With --app, your program's command`)
    .option('--prompt <file>', 'write a suite around your own prompt')
    .addOption(
      new Option('--app', 'write a suite around your own program, whose command follows "--"').conflicts('prompt'),
    )
    .option('--cases <file>', 'your own table of cases, which is not changed')
    .option('--input <column>', 'its column of inputs')
    .option('--expected <column>', 'its column of expected answers')
    .addOption(
      new Option('--check <kind>', 'how an answer is compared with the expected one').choices([
        'equals',
        'contains',
        'json',
        'factuality',
      ] as const),
    )
    .option('--model <name>', 'the model for your prompt')
    .option('--name <name>', 'the name of your suite', suiteName)
    .addOption(new Option('--ci <service>', 'the CI file to write').choices(CI_SERVICES).default('github' as const))
    .option('--sharded', 'write the workflow that splits the suite over several jobs');
  const { flags, operands } = parse(command, args);
  const { app, ci, sharded, name, ...given } = flags;
  const own = app || given.prompt !== undefined ? { ...given, command: app ? operands : undefined } : undefined;
  if (app && operands.length === 0)
    throw new InputError('Give your program after "--", as in: init --app -- python3 app.py');
  if (!app && operands.length > (own ? 0 : 1))
    throw new InputError(`"${operands.at(-1)}" is one word too many. See "avalai-eval init --help".`);
  const [stray] = own ? [] : Object.keys(withoutUndefined({ ...given, name }));
  if (stray) throw new InputError(`--${stray} is for a suite of your own. Give --prompt or --app too.`);
  const suite = own ? (name ?? nameOwnSuite(own)) : (operands[0] ?? DEFAULT_SUITE);
  const { files, next } = await runInit({ suite, ci, sharded, own });
  print(...files.map(({ path, kept }) => (kept ? `kept   ${path} (it exists)` : `wrote  ${path}`)), '', ...next);
  return 0;
}
