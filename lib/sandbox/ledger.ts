import { asStrings, type JsonObject } from '../core/json.ts';
import { EXCHANGE_RATE } from './catalogue.ts';
import type { Billed } from './completion.ts';
import { Refused } from './faults.ts';

/** The account behind the User API: its credit, and what each call was billed. */
export class Ledger {
  #credit: number;
  readonly #delayMs: number;
  readonly #entries = new Map<string, { at: number; model: unknown; usd: number; tokens: Billed['tokens'] }>();

  constructor(credit: number, delayMs: number) {
    this.#credit = credit;
    this.#delayMs = delayMs;
  }

  get hasCredit(): boolean {
    return this.#credit > 0;
  }

  charge(id: string, { body, usd, tokens }: Billed): void {
    this.#credit -= usd;
    this.#entries.set(id, { at: Date.now(), model: body.model, usd, tokens });
  }

  credit(): JsonObject {
    const sources = { grants: [], packages: [] };
    return {
      limit: 0,
      remaining_irt: this.#credit * EXCHANGE_RATE,
      remaining_unit: 0,
      total_unit: this.#credit,
      exchange_rate: EXCHANGE_RATE,
      account_tier: 2,
      credit_sources: sources,
    };
  }

  lookUp(request: JsonObject): JsonObject {
    const ids = asStrings(request.transaction_ids);
    if (ids.length < 1 || ids.length > 1000) throw new Refused(400, 'bad_request', 'Give 1 to 1000 transaction ids.');
    const transactions = ids.flatMap((id) => {
      const entry = this.#entries.get(id);
      if (!entry || Date.now() < entry.at + this.#delayMs) return [];
      const { input, output } = entry.tokens;
      const cost = {
        unit: entry.usd.toFixed(8),
        paid_unit: '0',
        paid_irt: (entry.usd * EXCHANGE_RATE).toFixed(2),
        paid_grant_irt: '0',
        source: 'balance',
        currency: 'UNIT',
      };
      return [
        {
          id,
          created_at: new Date(entry.at).toISOString(),
          model: entry.model,
          status_code: 200,
          tokens: { total: input + output, prompt: input, completion: output },
          cost,
        },
      ];
    });
    const found = new Set(transactions.map(({ id }) => id));
    return {
      transactions,
      summary: { requested: ids.length, found: found.size, not_found_ids: ids.filter((id) => !found.has(id)) },
    };
  }
}
