import { Command, InvalidArgumentError, Option, type OptionValues } from '@commander-js/extra-typings';
import { asNumber } from '../core/json.ts';
import { LANGUAGES, type LanguageCode } from '../report/languages/index.ts';
import { asciiDigits } from '../text/fold.ts';
import { loggable } from '../text/logged.ts';

/** A subcommand's parser. It throws instead of exiting, and its help ends with the examples. */
export function commandLine(name: string, description: string, examples: readonly string[]): Command {
  return new Command(`avalai-eval ${name}`)
    .description(description)
    .exitOverride()
    .configureOutput({ outputError: (message, write) => write(loggable(message)) })
    .showHelpAfterError(`See "avalai-eval ${name} --help".`)
    .addHelpText(
      'after',
      `\nExample${examples.length > 1 ? 's' : ''}:\n${examples.map((example) => `  avalai-eval ${name} ${example}`.trimEnd()).join('\n')}`,
    );
}

export function parse<Flags extends OptionValues>(
  command: Command<unknown[], Flags>,
  args: readonly string[],
): { flags: Flags; operands: string[] } {
  command.parse(args, { from: 'user' });
  return { flags: command.opts(), operands: command.args };
}

function numberWhere(holds: (value: number) => boolean, wanted: string): (text: string) => number {
  return (text) => {
    const value = asNumber(asciiDigits(text));
    if (value === undefined || !holds(value)) throw new InvalidArgumentError(`Give ${wanted}.`);
    return value;
  };
}

export const count = numberWhere((value) => Number.isInteger(value) && value >= 1, 'a whole number of 1 or more');
export const whole = numberWhere((value) => Number.isInteger(value) && value >= 0, 'a whole number');
export const amount = numberWhere((value) => value >= 0, 'a number of 0 or more');
export const share = numberWhere((value) => value >= 0 && value <= 1, 'a share from 0 to 1, such as 0.9');
export const margin = numberWhere((value) => value > 0 && value < 1, 'a share above 0 and under 1, such as 0.05');

/** For an option that may be repeated, or hold a list. */
export function commaList(text: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...text
      .split(',')
      .map((entry) => entry.trim())
      .filter(Boolean),
  ];
}

/** Adds options that several commands share. `Added` is what they add to the flags. */
function sharedOptions<Added extends OptionValues>(add: (command: Command) => Command<[], Added>) {
  return <Operands extends unknown[], Flags extends OptionValues>(
    command: Command<Operands, Flags>,
  ): Command<Operands, Flags & Added> =>
    add(command as unknown as Command) as unknown as Command<Operands, Flags & Added>;
}

export const withTermOptions = sharedOptions((command) =>
  command
    .option('--policy <file>', "a policy that overrides the suite's metadata.gate, or a suite that has one")
    .option('--approvals <file>', 'trade-offs that were accepted on purpose')
    .option('--min-pass-rate <share>', "the floor for the candidate's pass rate (default: 0.9)", share)
    .option('--strict', 'block on any fall in pass rate and on any worse case')
    .option('--json', 'print the verdict as JSON'),
);

export const withCapOptions = sharedOptions((command) =>
  command
    .option('--max-calls <n>', 'stop after this many model calls', whole)
    .option('--max-cost <usd>', 'stop at this spend', amount)
    .option('-j, --max-concurrency <n>', 'calls at a time', count)
    .option('--resume', 'go on from the trials already in the output folder'),
);

export const withRunOptions = sharedOptions((command) =>
  withCapOptions(command.option('--tag <tag>', 'run only the cases with this tag', (tag) => tag.toLowerCase())),
);

export const withLanguageOption = sharedOptions((command) =>
  command.addOption(
    new Option('--lang <code>', 'the language of the page')
      .choices(Object.keys(LANGUAGES) as LanguageCode[])
      .default('en' as const),
  ),
);

export const withSideOptions = sharedOptions((command) =>
  command
    .option('--baseline <label>', 'the baseline column (default in one file: production)')
    .option('--candidate <label>', 'the candidate column (default in one file: candidate)'),
);

export const withJudgeOptions = sharedOptions((command) =>
  command
    .option('-j, --max-concurrency <n>', 'calls at a time', count, 4)
    .option('--no-cache', 'ask again for verdicts that are cached')
    .option('--json', 'print the result as JSON'),
);
