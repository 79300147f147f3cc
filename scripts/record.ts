import { commandLine, parse } from '../lib/cli/arguments.ts';
import { progress } from '../lib/cli/output.ts';
import { runRecord } from '../lib/commands/record.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'record',
    'Run a program, and add each of its model calls to a log. It exits as the program does.',
    ['-o calls.jsonl -- python3 app.py'],
  )
    .argument('<command...>', 'after --, the program and its arguments')
    .requiredOption('-o, --output <file>', 'the log, which only its owner can read');
  const { flags, operands } = parse(command, args);
  const { exitCode, written, fault } = await runRecord(operands, flags.output, process.env);
  if (fault) progress(`Some calls are not in the log. ${fault.message}`);
  else if (written === 0)
    progress('No call passed the recorder. If the program made any, have it take its base URL from the environment.');
  return exitCode;
}
