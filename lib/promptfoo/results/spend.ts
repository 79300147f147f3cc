import { asNumber, asObject, type JsonObject } from '../../core/json.ts';
import { readSimulator } from '../../model/call-record.ts';
import { addSpend, NO_SPEND, type Spend } from '../../model/spend.ts';
import { readGraders } from './checks.ts';

/** What a provider's response says that it cost. One of ours that names no attempt, such as `Replay`, made no call. */
export function spendOfResponse(response: JsonObject): Spend {
  const metadata = asObject(response.metadata);
  const calls = metadata.unrecorded === true ? 1 : (asNumber(metadata.attempts) ?? (metadata.route ? 0 : 1));
  const usd = asNumber(response.cost);
  const answered = calls > 0 && response.output !== undefined && metadata.stop !== 'blocked';
  return response.cached ? NO_SPEND : { calls, usd: usd ?? 0, unpriced: Number(answered && usd === undefined) };
}

/** What a row says that it cost, for runs whose calls no meter counted. */
export function spendOfRow(row: JsonObject): Spend {
  const { calls = 0, cost: usd } = readSimulator(asObject(row.response).metadata) ?? { cost: 0 };
  return [...readGraders(row).filter(({ cached }) => !cached), { calls, usd, unnamed: false }]
    .map(({ calls, usd, unnamed }) => ({ calls, usd, unpriced: Number(!unnamed && usd === undefined) }))
    .reduce<Spend>(addSpend, spendOfResponse(asObject(row.response)));
}
