import { examine } from '../lib/account/doctor.ts';
import { commandLine, parse } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { checkupLines } from '../lib/report/doctor.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'doctor',
    "Probe your account with a few tiny paid calls for each of a suite's providers, judges and graders. It exits 1 when the suite could not run.",
    ['-c configs/support-tickets.yaml'],
  )
    .requiredOption('-c, --config <suite>', 'the Promptfoo config')
    .option('--json', 'print the result as JSON');
  const { config, json } = parse(command, args).flags;
  const checkup = await examine(config, { env: process.env, onProbe: (title) => progress(`Probing ${title}`) });
  if (json) printJson(checkup);
  else print(...checkupLines(checkup));
  return checkup.ok ? 0 : 1;
}
