import { type Forecast, forecast } from '../lib/account/forecast.ts';
import { type Diagnosis, diagnose, type Finding } from '../lib/account/probes.ts';
import { type Credit, UserApi } from '../lib/account/user-api.ts';
import { commandLine, parse } from '../lib/cli/arguments.ts';
import { print, printJson, progress } from '../lib/cli/output.ts';
import { InputError, messageOf } from '../lib/core/errors.ts';
import { resolveConnection } from '../lib/gateway/connection.ts';
import { GatewayFault } from '../lib/gateway/fault.ts';
import type { Settings } from '../lib/gateway/routes/route.ts';
import { ROUTES } from '../lib/gateway/routes/table.ts';
import { planOf } from '../lib/promptfoo/runner/load.ts';
import type { Plan } from '../lib/promptfoo/runner/plan.ts';
import { dollars, oneLine, toman } from '../lib/text/display.ts';

interface Target {
  label: string;
  route: keyof typeof ROUTES;
  settings: Settings;
}

interface Section extends Diagnosis {
  title: string;
  forecast?: Forecast;
}

function targetsOf({ models }: Plan): Target[] {
  return models.flatMap(({ label, role, route, config }) =>
    role === 'provider' && route in ROUTES
      ? [{ label, route: route as Target['route'], settings: config as Settings }]
      : [],
  );
}

function accountFindings({ tier, usd, toman: balance }: Credit): Pick<Section, 'findings' | 'departures'> {
  const findings: Finding[] = [
    { name: 'key', ok: true, needed: true, detail: 'accepted' },
    {
      name: 'credit',
      ok: (usd ?? 0) > 0 || (balance ?? 0) > 0,
      needed: usd !== undefined,
      detail: `${dollars(usd)} (${toman(balance)})`,
    },
    {
      name: 'tier',
      ok: tier !== undefined,
      needed: false,
      detail: tier === 0 ? '0: one to three requests a minute, so this will be slow' : String(tier ?? 'unknown'),
    },
  ];
  return {
    findings,
    departures: usd === undefined || tier === undefined ? ['/user/v1/credit lacks total_unit or account_tier.'] : [],
  };
}

async function examine(targets: readonly Target[], plan: Plan): Promise<Section[]> {
  let api: UserApi;
  let account: Pick<Section, 'findings' | 'departures'>;
  try {
    api = new UserApi(resolveConnection(targets[0]?.settings ?? {}, process.env));
    account = await api.credit().then(accountFindings, (error) => {
      if (error instanceof GatewayFault && error.kind === 'key') throw error;
      return {
        findings: [],
        departures: [`Credit and tier are unknown, because the User API did not answer. ${messageOf(error)}`],
      };
    });
  } catch (error) {
    return [
      {
        title: 'Account',
        findings: [{ name: 'key', ok: false, needed: true, detail: messageOf(error) }],
        departures: [],
      },
    ];
  }
  const prices = await api
    .prices()
    .catch(() => void account.departures.push('/public/models did not answer, so prices are unknown.'));
  const sections: Section[] = [{ title: 'Account', ...account }];
  for (const { label, route, settings } of targets) {
    const title = `${label}: ${settings.model} on ${route}`;
    progress(`Probing ${title}`);
    const diagnosis = await diagnose(ROUTES[route], settings, process.env);
    sections.push({
      title,
      ...diagnosis,
      forecast:
        diagnosis.sample && forecast(plan, label, diagnosis.sample, prices?.get(settings.model) ?? settings.prices),
    });
  }
  return sections;
}

function lines({ title, findings, departures, sample, forecast: size }: Section): string[] {
  const mark = ({ ok, needed }: Finding): string => (ok ? 'ok  ' : needed ? 'FAIL' : 'no  ');
  const limit = sample?.requestsPerMinute ? ` at ${sample.requestsPerMinute} requests a minute` : '';
  return [
    title,
    ...findings.map((finding) => `  ${mark(finding)}  ${finding.name.padEnd(12)} ${oneLine(finding.detail, 600)}`),
    ...departures.map((departure) => `  Not as documented: ${departure}`),
    ...(size
      ? [
          `  Estimate for a check's first pass: ${size.calls} calls, ${dollars(size.usd)}, ${Math.ceil(size.minutes)} min${limit} (assuming ${size.tokensPerCall.input} tokens in and ${size.tokensPerCall.output} out a call)`,
        ]
      : []),
    '',
  ];
}

export async function main(args: string[]): Promise<number> {
  const command = commandLine(
    'doctor',
    'Probe your account with five tiny paid calls for each provider of a suite. It exits 1 when the suite could not run.',
    ['-c configs/support-tickets.yaml'],
  )
    .requiredOption('-c, --config <suite>', 'the Promptfoo config')
    .option('--json', 'print the result as JSON');
  const { config, json } = parse(command, args).flags;
  const plan = await planOf(config);
  const targets = targetsOf(plan);
  if (targets.length === 0) throw new InputError(`${config} has no Chat or Responses provider to probe.`);
  const sections: Section[] = [];
  for (const group of Map.groupBy(targets, ({ settings }) => `${settings.apiBaseUrl} ${settings.apiKeyEnvar}`).values())
    sections.push(...(await examine(group, plan)));

  const ok = sections.every(({ findings }) => findings.every((finding) => finding.ok || !finding.needed));
  const simulated = sections.some(({ sample }) => sample?.simulated);
  if (json) printJson({ ok, simulated, sections });
  else
    print(
      ...sections.flatMap(lines),
      ok ? 'Everything that this suite needs works.' : 'This suite cannot run as it is: see FAIL above.',
      ...(simulated ? ['SIMULATED: this probed the sandbox, not AvalAI.'] : []),
    );
  return ok ? 0 : 1;
}
