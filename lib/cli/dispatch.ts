// From a command line to the command that it names, and from an error to an exit code.
import { readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { loadDotEnv } from '../core/dotenv.ts';
import { InputError, messageOf } from '../core/errors.ts';
import { asObject } from '../core/json.ts';
import { suggest } from '../core/nearest.ts';
import { progress } from './output.ts';

export const BAD_USAGE = 2;

/** The commands, by job. Only the one that was asked for is loaded. */
const JOBS: Record<string, Record<string, string>> = {
  Start: {
    init: 'Put a suite and a CI workflow into your project',
    doctor: 'Probe your AvalAI account with a few tiny calls',
    sandbox: 'Start a simulated AvalAI gateway on loopback',
  },
  'Decide on a change': {
    check: 'Run a suite, re-run what looks worse, and say whether it is safe to ship',
    rank: 'Find the cheapest model that is no worse than production',
    backtest: 'Try a model or a prompt on recorded requests, and say what would have gone differently',
    gate: 'Decide on a release from saved results',
    diff: 'Show what changed between two runs, case by case',
    run: "Run a suite once and print Promptfoo's JSON",
    cost: 'Fetch what a run was really billed',
  },
  'Watch over time': {
    history: 'Show trends over many runs, and which cases are flaky or broke',
    record: 'Run a program, and log its model calls',
    monitor: 'Measure live traffic from its logs or traces, and raise alarms',
  },
  'Improve cases and judges': {
    coverage: 'Find which rules of the prompt no case guards, and draft cases for them',
    mine: 'Turn production failures into dataset rows',
    lint: 'Find faults and gaps in a dataset',
    review: 'Let people rate answers, and import their ratings',
    calibrate: 'Measure a judge against human labels',
    pairwise: 'Have a judge compare baseline and candidate answers',
  },
};
const COMMANDS = Object.values(JOBS).flatMap(Object.keys);

const JOB_LINES = Object.entries(JOBS).flatMap(([job, commands]) => [
  `${job}:`,
  ...Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(11)}${summary}`),
  '',
]);

const HELP = `Usage: avalai-eval <command> [options]

${JOB_LINES.join('\n')}
Exit codes: 0 pass, 1 block, 2 invalid results or bad usage, 3 inconclusive.

Example:
  avalai-eval check -c configs/support-tickets.yaml
`;

type Loader = (name: string) => Promise<{ main(args: string[]): Promise<number> }>;

export async function dispatch([name, ...args]: string[], load: Loader): Promise<number> {
  if (name === 'help' && args[0]) return dispatch([args[0], '--help'], load);
  if (name === undefined || ['help', '--help', '-h'].includes(name)) {
    (name ? process.stdout : process.stderr).write(HELP);
    return name ? 0 : BAD_USAGE;
  }
  if (name === '--version' || name === '-V') {
    process.stdout.write(`${JSON.parse(readFileSync(findPackageJSON(import.meta.url) ?? '', 'utf8')).version}\n`);
    return 0;
  }
  if (!COMMANDS.includes(name))
    throw new InputError(`"${name}" is not a command. ${suggest(name, COMMANDS)} See "avalai-eval --help".`);
  loadDotEnv();
  return (await load(name)).main(args);
}

export function exitCodeFor(error: unknown): number {
  const { code, exitCode, stack, path, syscall } = asObject(error);
  if (String(code).startsWith('commander.')) return exitCode === 0 ? 0 : BAD_USAGE;
  if (error instanceof InputError) progress(error.message);
  // The system's refusal of a path is no bug, whichever call met it.
  else if (path && syscall)
    progress(`${path} cannot be used (${messageOf(error)}). Check the path and its permissions.`);
  else progress(`avalai-eval has a bug, and reached no verdict.\n${stack}`);
  return BAD_USAGE;
}
