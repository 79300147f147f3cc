// What a saved run was really billed.
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../core/errors.ts';
import type { Charge, UserApi } from '../gateway/user-api.ts';
import type { Trial } from '../model/trial.ts';
import { oneLine } from '../text/display.ts';
import { type ColumnBill, type Ids, isLeadUp, listRequestIds, totalBill } from './column-bill.ts';

/** AvalAI promises a transaction within 30 s, and asks for patience up to this under load. */
const SETTLING_MS = 60_000;
/** A charge usually appears after 3 to 5 s, which this pause and the next, twice as long, cover. */
const FIRST_PAUSE_MS = 2000;

export interface Patience {
  /** By default, until a minute after the results were written. */
  waitSeconds?: number;
  onWait(pending: number): void;
}

async function fetchCharges(
  api: UserApi,
  { served, failed, judges, simulatedUser }: Ids,
  deadline: number,
  onWait: Patience['onWait'],
): Promise<Map<string, Charge>> {
  const paid = [...served, ...judges, ...simulatedUser];
  const charges = await api.charges([...paid, ...failed]);
  for (let pause = FIRST_PAUSE_MS; ; pause *= 2) {
    const pending = paid.filter((id) => !charges.has(id));
    if (pending.length === 0 || Date.now() >= deadline) return charges;
    onWait(pending.length);
    await sleep(Math.min(pause, deadline - Date.now()));
    for (const [id, charge] of await api.charges([...pending, ...failed.filter((id) => !charges.has(id))]))
      charges.set(id, charge);
  }
}

/** A trial that only led up to another has no side. It is billed with its column, unless both sides have that one. */
function sidesToBill(trials: readonly Trial[]): Map<Trial, string | undefined> {
  const sides = new Map<Trial, string | undefined>(trials.map((trial) => [trial, trial.side]));
  for (const same of Map.groupBy(trials, ({ column }) => `${column.provider}\n${column.prompt}`).values()) {
    const [side, other] = new Set(same.flatMap((trial) => trial.side ?? []));
    for (const trial of same.filter(isLeadUp)) sides.set(trial, other ? 'earlier turns' : side);
  }
  return sides;
}

/** A column is named by its provider, and by its side and prompt too where that is not enough. */
function byColumn(trials: readonly Trial[]): [name: string, trials: Trial[]][] {
  const sides = sidesToBill(trials);
  const columnKey = (trial: Trial): string => [sides.get(trial), trial.column.provider, trial.column.prompt].join('\n');
  const columns = [...Map.groupBy(trials, columnKey).values()];
  return columns.map((own) => {
    const first = own[0] as Trial;
    const [side, column] = [sides.get(first), first.column];
    const shared = columns.some((other) => other !== own && other[0]?.column.provider === column.provider);
    return [
      shared ? [side, column.provider, oneLine(column.prompt, 40)].filter(Boolean).join(' / ') : column.provider,
      own,
    ];
  });
}

export async function fetchBills(
  { path, trials }: { path: string; trials: readonly Trial[] },
  connect: () => UserApi,
  { waitSeconds, onWait }: Patience,
): Promise<{ bills: ColumnBill[]; notes: string[] }> {
  const ids = listRequestIds(trials);
  if (Object.values(ids).flat().length === 0)
    throw new InputError(`${path} has no AvalAI request ids. Only this pack's providers record them.`);
  const api = connect();
  const credit = await api.credit();
  const deadline = waitSeconds === undefined ? statSync(path).mtimeMs + SETTLING_MS : Date.now() + waitSeconds * 1000;
  const charges = await fetchCharges(api, ids, deadline, onWait);
  const notes = [
    api.simulated && 'SIMULATED: these charges come from the sandbox.',
    [...charges.values()].some((charge) => charge.toman === undefined) &&
      "Some calls were paid in dollars, and are shown in toman at today's rate.",
    trials.some((trial) => trial.otherRequests?.unnamed) &&
      "Some of Promptfoo's own graders keep no request id, and are left out.",
    trials.some((trial) => trial.cached) && 'Cached trials are counted here, though an earlier run paid for them.',
  ].filter((note) => typeof note === 'string');
  return { bills: byColumn(trials).map(([name, own]) => totalBill(name, own, charges, credit.tomanPerUsd)), notes };
}
