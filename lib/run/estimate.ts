// What a check will take, from its plan and from what earlier checks of the suite took.

import { existsSync } from 'node:fs';
import { ANSWER_TOKENS, BYTES_PER_TOKEN } from '../account/forecast.ts';
import { asNumber, asString, asStrings } from '../core/json.ts';
import { screenTrials } from '../gate/allocate.ts';
import { MAX_SWEEPS } from '../gate/drawing/floor.ts';
import { CAPS } from '../gate/drawing/questions.ts';
import { MAX_TRIALS } from '../gate/policy/case-floor.ts';
import { DEFAULT_MAX_STEPS } from '../gateway/agent/loop.ts';
import type { CheckEstimate, Range } from '../model/estimate.ts';
import type { Trial } from '../model/trial.ts';
import type { Plan, PlannedCell, PlannedModel } from '../promptfoo/runner/plan.ts';
import { parseCellId } from '../promptfoo/runner/runner.ts';
import { mean, sum, sumKnown } from '../stats/summary.ts';
import { recentColumns } from '../store/history.ts';
import { isSameSuite, readSaved, resultsPath } from '../store/results.ts';
import type { Prices } from '../wire/options.ts';
import { priced } from '../wire/usage.ts';
import type { CheckOptions } from './options.ts';
import type { PreparedSuite } from './prepare.ts';

/** On the benchmark's suite, of which a fifth is flaky, re-runs add a fifth to the first trials. */
const USUAL_RERUNS = 1.2;
/** An agent most often calls two tools, one after the other, and then answers. */
const USUAL_STEPS = 3;

/** What one trial of a case took before. */
interface Past {
  calls?: number;
  usd?: number;
}

type PastTrial = Pick<Trial, 'costUsd' | 'judgeUsd' | 'simulatedUserUsd' | 'requestIds'> & { id: string };

async function readPast({ suite }: PreparedSuite, { out, history }: CheckOptions): Promise<Map<string, Past>> {
  const last = existsSync(resultsPath(out)) ? await readSaved(out).catch(() => undefined) : undefined;
  const ids = (last?.parts ?? []).flatMap((part) => ('id' in part && isSameSuite(part.suite, suite) ? part.id : []));
  const columns = (history ? await recentColumns(history) : []).filter((column) => column.suite === suite.path);
  const trials: PastTrial[] = [
    ...(last?.trials ?? []).flatMap((trial) =>
      ids.includes(trial.suite ?? '') && trial.outcome !== 'error' ? { ...trial, id: trial.case.id } : [],
    ),
    ...columns.flatMap(({ cases }) => cases.flatMap(({ id, trials: own }) => own.map((trial) => ({ ...trial, id })))),
  ];
  const usual = (values: readonly (number | undefined)[]): number | undefined =>
    asNumber(mean(values.flatMap((value) => asNumber(value) ?? [])));
  const summed = (own: readonly PastTrial[]): Past => ({
    calls: usual(own.map(({ requestIds }) => requestIds?.length || undefined)),
    usd: usual(
      own.map(({ costUsd, judgeUsd = 0, simulatedUserUsd = 0 }) => sumKnown([costUsd, judgeUsd, simulatedUserUsd])),
    ),
  });
  // A new case is taken to be like the others.
  return new Map([
    ['', summed(trials)],
    ...[...Map.groupBy(trials, ({ id }) => id)].map(([id, own]) => [id, summed(own)] as const),
  ]);
}

/** The calls that one turn makes to this model. */
function callsInTurn({ role, route, config }: PlannedModel): Range {
  if (route === 'replay') return { least: 0, usual: 0, most: 0 };
  if (role === 'grader' || (route !== 'app' && !config.tools && !config.mcp)) return { least: 1, usual: 1, most: 1 };
  const most = asNumber(config.maxSteps) ?? DEFAULT_MAX_STEPS;
  return { least: 1, usual: route === 'app' ? 1 : Math.min(most, USUAL_STEPS), most };
}

function priceOfCall({ config }: PlannedModel, { test, column }: PlannedCell, { files }: Plan): number | undefined {
  const whole = (option: unknown): string =>
    files[asString(option)?.replace('file://', '') ?? ''] ?? JSON.stringify(option ?? '');
  const sent = asStrings([column.template, whole(config.instructions), whole(config.tools)]).join('');
  const input = Math.ceil((Buffer.byteLength(sent) + test.inputBytes) / BYTES_PER_TOKEN);
  const output = Math.min(ANSWER_TOKENS, asNumber(config.max_output_tokens) ?? Infinity);
  return priced({ input, output }, config.prices as Prices | undefined, config.service_tier);
}

function trialsOfCell(cell: PlannedCell, { sampling, terms: { policy } }: PreparedSuite): Range {
  const least = screenTrials(cell, sampling);
  const pairs = CAPS.pairs + (policy.maxFall ? CAPS.sweepsForMaxFall : CAPS.sweeps);
  const topUp = screenTrials({ ...cell, side: 'candidate' }, sampling);
  const ofFloors = cell.side === 'candidate' ? MAX_SWEEPS + (policy.minCasePassRate ? MAX_TRIALS : 0) : 0;
  return { least, usual: least * USUAL_RERUNS, most: Math.max(least, topUp) + pairs + ofFloors };
}

export async function estimateSuite(prepared: PreparedSuite, options: CheckOptions): Promise<CheckEstimate> {
  const { lineup, selection } = prepared;
  const past = await readPast(prepared, options);
  const turnsIn = new Map(
    [lineup.baseline, lineup.candidate]
      .flatMap((side) => side?.plan.models ?? [])
      .map((model) => [model, Map.groupBy(model.tests, (test) => test)]),
  );
  const cells = selection.cells.map((cell) => {
    const { plan } = lineup[cell.side] ?? lineup.candidate;
    const before = past.get(cell.test.case.id) ?? past.get('');
    const uses = plan.models
      .filter(({ provider }) => provider === cell.column.place[0])
      .map((model) => ({
        model,
        turns: turnsIn.get(model)?.get(parseCellId(cell.id).test)?.length ?? 0,
        steps: callsInTurn(model),
      }))
      .filter(({ turns, steps }) => turns * steps.most > 0);
    const calls = (end: keyof Range): number =>
      sum(
        uses.map(({ model, turns, steps }) => {
          const [planned, seen] = [turns * steps[end], model.role === 'provider' ? before?.calls : undefined];
          return end === 'least' ? planned : end === 'usual' ? (seen ?? planned) : Math.max(planned, seen ?? 0);
        }),
      );
    const listed = asNumber(
      sum(uses.map(({ model, turns, steps }) => turns * steps.usual * (priceOfCall(model, cell, plan) ?? Number.NaN))),
    );
    const usd = uses.length === 0 ? 0 : (before?.usd ?? listed);
    const isGuess = before?.calls === undefined && uses.some(({ model }) => model.route === 'app');
    return { trials: trialsOfCell(cell, prepared), calls, usdACall: usd && usd / calls('usual'), isGuess };
  });
  const total = (each: (cell: (typeof cells)[number]) => number): Range => {
    const at = (end: keyof Range): number => sum(cells.map((cell) => cell.trials[end] * cell.calls(end) * each(cell)));
    return { least: at('least'), usual: at('usual'), most: at('most') };
  };
  return {
    cases: new Set(selection.cells.map(({ test }) => test.case.id)).size,
    calls: total(() => 1),
    costUsd: cells.some(({ usdACall }) => usdACall === undefined) ? null : total(({ usdACall = 0 }) => usdACall),
    isGuess: cells.some(({ isGuess }) => isGuess),
  };
}
