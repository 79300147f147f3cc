// Whether a suite can run on the user's accounts, and what its first pass will take.

import { InputError } from '../core/errors.ts';
import { resolveConnection } from '../gateway/connection.ts';
import { loadPlan } from '../promptfoo/runner/load.ts';
import type { PlannedModel } from '../promptfoo/runner/plan.ts';
import { resolvePolicy } from '../store/terms.ts';
import type { ConnectionOptions, Environment } from '../wire/options.ts';
import { fetchAccountState } from './account-state.ts';
import type { Checkup, Section } from './checkup.ts';
import { type FirstPass, forecast, forecastFirstPass } from './forecast.ts';
import { Prober } from './prober.ts';
import { probeNeeds, probeSpare } from './probes.ts';
import { loadTargets, type ModelToProbe } from './targets.ts';

export interface Examination {
  env: Environment;
  /** Called with a section's title, before its calls. */
  onProbe(title: string): void;
}

/** Two ways to write one address are one account. Targets with the same fault of key or address share its report. */
function accountKey(settings: ConnectionOptions, env: Environment): string {
  try {
    const { baseUrl, keyName } = resolveConnection(settings, env);
    return `${baseUrl} ${keyName}`;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.message;
  }
}

async function examineAccount(
  connection: ConnectionOptions,
  targets: readonly ModelToProbe[],
  pass: FirstPass,
  { env, onProbe }: Examination,
): Promise<Pick<Checkup, 'sections' | 'simulated'>> {
  const { usable, simulated, prices, ...account } = await fetchAccountState(connection, env);
  const probed: { target: ModelToProbe; prober: Prober; section: Section }[] = [];
  for (const target of usable ? targets : []) {
    onProbe(target.title);
    const prober = new Prober(target.settings, env);
    const findings = await probeNeeds(prober, target);
    const { sample, model = '' } = prober.first ?? {};
    const size = sample && forecast(pass, target, sample, prices?.get(model) ?? target.settings.prices);
    const section = { title: target.title, findings, departures: prober.departures, sample, forecast: size };
    probed.push({ target, prober, section });
  }
  // These come last, because a refusal of one may stop every later call to that model.
  for (const { target, prober, section } of probed)
    if (section.findings[0]?.ok) section.findings.push(...(await probeSpare(prober, target)));
  return {
    sections: [{ title: 'Account', ...account }, ...probed.map(({ section }) => section)],
    simulated: simulated || probed.some(({ section }) => section.sample?.simulated),
  };
}

function keyInSuite(variable: string): Section {
  const detail = `The "env" block holds the key, as ${variable}, so "check" refuses this suite. Remove the line: the key is read from the environment, or from .env.`;
  return { title: 'Suite', findings: [{ name: 'env', ok: false, needed: true, detail }], departures: [] };
}

/** Enough to see what is wrong. `check --plan` lists more. */
const FAULTS_SHOWN = 5;

function faultyCases(faults: readonly string[]): Section[] {
  const findings = faults.slice(0, FAULTS_SHOWN).map((detail) => ({ name: 'case', ok: false, needed: true, detail }));
  return faults.length > 0 ? [{ title: 'Cases', findings, departures: [] }] : [];
}

function isForeign({ route, fault }: PlannedModel): boolean {
  return route === 'other' && fault === undefined;
}

export async function examine(suite: string, examination: Examination): Promise<Checkup> {
  const { plan, faults } = await loadPlan(suite);
  const own = plan.models.filter((use) => !isForeign(use));
  if (own.length === 0)
    throw new InputError(`${suite} has no App, Chat, Responses, Messages or Gemini provider to probe, and no judge.`);
  const pass = forecastFirstPass(plan, await resolvePolicy({ policy: plan.policy, source: suite }, {}));
  const { targets, broken } = await loadTargets(own.filter(({ route }) => route !== 'replay' && route !== 'app'));
  // Only a run shows which models a program calls, so of an App just the account is examined.
  const apps = own.filter(({ route }) => route === 'app');
  const users = [
    ...targets.map((target) => ({ target, settings: target.settings })),
    ...apps.map(({ config }) => ({ target: undefined, settings: config })),
  ];
  const accounts = [];
  for (const group of Map.groupBy(users, ({ settings }) => accountKey(settings, examination.env)).values()) {
    const probed = group.flatMap(({ target }) => target ?? []);
    accounts.push(await examineAccount(group[0]?.settings ?? {}, probed, pass, examination));
  }
  const sections = [
    ...accounts.flatMap((account) => account.sections),
    ...broken,
    ...faultyCases(faults),
    ...(plan.keyInEnv ? [keyInSuite(plan.keyInEnv)] : []),
  ];
  return {
    ok: sections.every(({ findings }) => findings.every(({ ok, needed }) => ok || !needed)),
    simulated: accounts.some(({ simulated }) => simulated),
    sections,
    notProbed: [...new Set([...plan.models.filter(isForeign), ...apps].map(({ label }) => label))],
  };
}
