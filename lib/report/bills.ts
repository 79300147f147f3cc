import type { ColumnBill, Money } from '../account/column-bill.ts';
import { alignColumns } from '../text/columns.ts';
import { dollars, oneLine, plural, toman } from '../text/display.ts';

/** What `cost` prints: billed beside estimated, for each column. */
export function billLines(bills: readonly ColumnBill[]): string[] {
  const both = (money: Money): string => `${dollars(money.usd ?? undefined)} (${toman(money.toman ?? undefined)})`;
  return bills.flatMap((bill) => [
    `${bill.column}: ${plural(bill.requests, 'request')}, ${plural(bill.passingCases, 'passing case')}`,
    ...alignColumns([
      ['', bill.pending.length > 0 ? 'billed so far' : 'billed', 'estimated'],
      ['total', both(bill.billed), both(bill.estimated)],
      ['per passing case', both(bill.billedPerPassingCase), both(bill.estimatedPerPassingCase)],
      ...(bill.judgesBilled.usd === 0 ? [] : [['judges', both(bill.judgesBilled), '']]),
      ...(bill.simulatedUserBilled ? [['simulated user', both(bill.simulatedUserBilled), '']] : []),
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
