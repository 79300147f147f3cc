import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { billOf, type ColumnBill, type Ids, type Money, requestIdsOf } from '../lib/account/billing.ts';
import { type Charge, UserApi } from '../lib/account/user-api.ts';
import { amount, commandLine, parse } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { InputError } from '../lib/core/errors.ts';
import { resolveConnection } from '../lib/gateway/connection.ts';
import { gradersOf } from '../lib/promptfoo/results/checks.ts';
import { readRun } from '../lib/promptfoo/results/results.ts';
import { alignColumns } from '../lib/report/columns.ts';
import { dollars, oneLine, plural, toman } from '../lib/text/display.ts';

/** AvalAI promises a transaction within 30 s, and asks for patience up to this under load. */
const SETTLING_MS = 60_000;

async function fetchCharges(
  api: UserApi,
  { served, failed, judges }: Ids,
  deadline: number,
): Promise<Map<string, Charge>> {
  const charges = await api.charges([...served, ...judges, ...failed]);
  for (let pause = 2000; ; pause *= 2) {
    const pending = [...served, ...judges].filter((id) => !charges.has(id));
    if (pending.length === 0 || Date.now() >= deadline) return charges;
    progress(`Waiting for ${plural(pending.length, 'request')} to be billed`);
    await sleep(Math.min(pause, deadline - Date.now()));
    for (const [id, charge] of await api.charges([...pending, ...failed.filter((id) => !charges.has(id))]))
      charges.set(id, charge);
  }
}

function lines(bills: readonly ColumnBill[]): string[] {
  const both = (money: Money): string => `${dollars(money.usd ?? undefined)} (${toman(money.toman ?? undefined)})`;
  return bills.flatMap((bill) => [
    `${bill.column}: ${plural(bill.requests, 'request')}, ${plural(bill.passingCases, 'passing case')}`,
    ...alignColumns([
      ['', bill.pending.length > 0 ? 'billed so far' : 'billed', 'estimated'],
      ['total', both(bill.billed), both(bill.estimated)],
      ['per passing case', both(bill.billedPerPassingCase), both(bill.estimatedPerPassingCase)],
      ...(bill.judgesBilled.usd === 0 ? [] : [['judges', both(bill.judgesBilled), '']]),
    ]),
    ...(bill.pending.length > 0
      ? [
          `  Still pending, ${plural(bill.pending.length, 'request')}:`,
          ...bill.pending.map((id) => `    ${oneLine(id, 80)}`),
        ]
      : []),
    '',
  ]);
}

export async function main(args: string[]): Promise<number> {
  const command = commandLine('cost', 'Fetch what a run was really billed, by request id, beside what was estimated.', [
    'eval-results',
  ])
    .argument('<results>', "Promptfoo's results, or the folder that check wrote")
    .option('--wait <seconds>', 'how long to wait for pending requests (default: until a minute after the run)', amount)
    .option('--json', 'print the result as JSON');
  const { flags, operands } = parse<{ wait?: number; json?: boolean }>(command, args);
  const { path, trials } = await readRun(operands[0] ?? '', { keepRows: true, allowPartial: true });
  const ids = requestIdsOf(trials);
  if (ids.served.length + ids.failed.length + ids.judges.length === 0)
    throw new InputError(`${path} has no AvalAI request ids. They are recorded by the Chat and Responses providers.`);

  const api = new UserApi(resolveConnection({}, process.env));
  const credit = await api.credit();
  const charges = await fetchCharges(
    api,
    ids,
    flags.wait === undefined ? statSync(path).mtimeMs + SETTLING_MS : Date.now() + flags.wait * 1000,
  );
  const columns = Map.groupBy(trials, (trial) => trial.column);
  const bills = [...columns].map(([column, own]) => {
    const shared = [...columns.keys()].some((other) => other !== column && other.provider === column.provider);
    return billOf(
      shared ? [column.side, column.provider, oneLine(column.prompt, 40)].filter(Boolean).join(' / ') : column.provider,
      own,
      charges,
      credit.tomanPerUsd,
    );
  });
  const notes = [
    credit.simulated && 'SIMULATED: these charges come from the sandbox.',
    [...charges.values()].some((charge) => charge.toman === undefined) &&
      "Some calls were paid in dollars, and are shown in toman at today's rate.",
    trials.some(({ row = {} }) => gradersOf(row).some((grader) => grader.untold)) &&
      "Some of Promptfoo's own graders keep no request id, and are left out.",
    trials.some((trial) => trial.cached) && 'Cached trials are counted here, though an earlier run paid for them.',
  ].filter((note) => note !== false);
  if (flags.json) printJson({ columns: bills, pending: bills.flatMap((bill) => bill.pending), notes });
  else print(...lines(bills), ...notes);
  return 0;
}
