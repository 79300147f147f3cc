// Whether an account can be used: its key, its credit and its tier.
import { messageOf } from '../core/errors.ts';
import { resolveConnection } from '../gateway/connection.ts';
import { GatewayFault } from '../gateway/fault.ts';
import { type Credit, UserApi } from '../gateway/user-api.ts';
import { dollars, toman } from '../text/display.ts';
import type { ConnectionOptions, Environment, Prices } from '../wire/options.ts';
import type { Section } from './checkup.ts';

type Found = Pick<Section, 'findings' | 'departures'>;

export interface AccountState extends Found {
  /** False when the key is missing or refused, so that no probe could work. */
  usable: boolean;
  simulated: boolean;
  prices?: Map<string, Prices>;
}

function creditFound({ tier, usd, toman: balance }: Credit): Found {
  const hasCredit = (usd ?? 0) > 0 || (balance ?? 0) > 0;
  const needed = usd !== undefined;
  const fix = needed && !hasCredit ? '. Top it up, then run again.' : '';
  const tierDetail = tier === 0 ? '0: one to three requests a minute, so this will be slow' : String(tier ?? 'unknown');
  return {
    findings: [
      { name: 'key', ok: true, needed: true, detail: 'accepted' },
      { name: 'credit', ok: hasCredit, needed, detail: `${dollars(usd)} (${toman(balance)})${fix}` },
      { name: 'tier', ok: tier !== undefined, needed: false, detail: tierDetail },
    ],
    departures: usd === undefined || tier === undefined ? ['/user/v1/credit lacks total_unit or account_tier.'] : [],
  };
}

/** A suite runs without the User API, so only a refused key fails it. */
function creditUnknown(error: unknown): Found {
  if (error instanceof GatewayFault && error.kind === 'key') throw error;
  const departure = `Credit and tier are unknown, because the User API did not answer. ${messageOf(error)}`;
  return { findings: [], departures: [departure] };
}

export async function fetchAccountState(connection: ConnectionOptions, env: Environment): Promise<AccountState> {
  let api: UserApi | undefined;
  try {
    api = new UserApi(resolveConnection(connection, env));
    const { findings, departures } = await api.credit().then(creditFound, creditUnknown);
    const prices = await api
      .prices()
      .catch(
        (error) => void departures.push(`/public/models did not answer, so prices are unknown. ${messageOf(error)}`),
      );
    return { findings, departures, usable: true, simulated: api.simulated, prices };
  } catch (error) {
    if (!(error instanceof GatewayFault)) throw error;
    const findings = [{ name: 'key', ok: false, needed: true, detail: error.message }];
    return { findings, departures: [], usable: false, simulated: api?.simulated ?? false };
  }
}
