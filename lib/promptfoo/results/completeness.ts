import { asNumber, asObject, asString, type JsonObject } from '../../core/json.ts';
import { sum } from '../../stats/summary.ts';
import type { Envelope } from './rows.ts';

/** Promptfoo gives up the whole run on these, and marks its output in no other way. */
const ABORTING_STATUSES = [401, 403, 404, 501];

export function findAbortingStatus(row: JsonObject): number | undefined {
  const status = asNumber(asObject(asObject(asObject(row.response).metadata ?? row.metadata).http).status);
  return !row.success && status && ABORTING_STATUSES.includes(status) ? status : undefined;
}

/** Looks for the traces that a run leaves when it stops early. Promptfoo's output has no flag for that. */
export class Completeness {
  #rows = 0;
  #abortedBy: number | undefined;
  #total = 0;
  #selected = false;
  #uneven = false;
  readonly #positions = new Set<number>();
  readonly #rowsPerTest = new Map<number, number>();

  see(row: JsonObject): void {
    this.#rows++;
    const test = asObject(row.testCase);
    const fields = asObject(test.metadata);
    this.#abortedBy ??= findAbortingStatus(row);
    if (fields.avalai_selected) this.#selected = true;
    if (test.providers || test.prompts) this.#uneven = true;
    const [position, total] = asString(fields.case_position)?.split('/').map(Number) ?? [];
    if (position && total) {
      this.#positions.add(position);
      this.#total = total;
    }
    const index = asNumber(row.testIdx);
    if (index !== undefined) this.#rowsPerTest.set(index, (this.#rowsPerTest.get(index) ?? 0) + 1);
  }

  /** Why the file cannot be the whole of its run. */
  fault({ stats, isDocument }: Envelope): string | undefined {
    if (this.#rows === 0) return 'has no results in it: no test ran';
    if (this.#abortedBy) return `is from a run that Promptfoo aborted on HTTP ${this.#abortedBy}`;
    const { successes, failures, errors } = asObject(stats);
    const stated = sum([successes, failures, errors].map((count) => asNumber(count) ?? 0));
    if (stated > this.#rows) return `is partial: its own totals count ${stated} rows, and it has ${this.#rows}`;
    if (isDocument || this.#uneven) return undefined;
    const indexes = [...this.#rowsPerTest.keys()];
    const holed = indexes.some((index) => index >= indexes.length) || new Set(this.#rowsPerTest.values()).size > 1;
    return holed ? 'is partial: some of its tests have no row for some column' : undefined;
  }

  /** How much of the suite ran. A filter picks cases from anywhere; a run that stopped has only the first ones. */
  coverage(
    { declared }: Envelope,
    ids: ReadonlySet<string>,
  ): { ran: number; total: number; stoppedEarly: boolean } | undefined {
    const names = [...new Set(declared)];
    const ours = this.#total > 0;
    const positions = ours ? [...this.#positions] : names.flatMap((id, index) => (ids.has(id) ? [index + 1] : []));
    const total = ours ? this.#total : names.length;
    if (positions.length >= total || (!ours && positions.length !== ids.size)) return undefined;
    return {
      ran: positions.length,
      total,
      stoppedEarly: !this.#selected && positions.every((position) => position <= positions.length),
    };
  }
}
