import { fetchBills } from '../lib/account/billing.ts';
import { amount, commandLine, parse } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { resolveConnection } from '../lib/gateway/connection.ts';
import { UserApi } from '../lib/gateway/user-api.ts';
import { billLines } from '../lib/report/bills.ts';
import { readSaved } from '../lib/store/results.ts';
import { plural } from '../lib/text/display.ts';

export async function main(args: string[]): Promise<number> {
  const command = commandLine('cost', 'Fetch what a run was really billed, by request id, beside what was estimated.', [
    'eval-results',
  ])
    .argument('<results>', "Promptfoo's results, or the folder that check wrote")
    .option('--wait <seconds>', 'how long to wait for pending requests (default: until a minute after the run)', amount)
    .option('--json', 'print the result as JSON');
  const { flags, operands } = parse(command, args);
  const saved = await readSaved(operands[0] ?? '', { allowPartial: true, allRequestIds: true });
  const { bills, notes } = await fetchBills(saved, () => new UserApi(resolveConnection({}, process.env)), {
    waitSeconds: flags.wait,
    onWait: (pending) => progress(`Waiting for ${plural(pending, 'request')} to be billed`),
  });
  if (flags.json) printJson({ columns: bills, pending: bills.flatMap((bill) => bill.pending), notes });
  else print(...billLines(bills), ...notes);
  return 0;
}
