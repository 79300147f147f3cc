import { resolve } from 'node:path';
import { InputError } from '../../core/errors.ts';
import { asString, asText, toList } from '../../core/json.ts';
import type { Example, Monitoring, Since } from '../../model/monitoring.ts';
import { withGrader } from '../../promptfoo/runner/load.ts';
import { oneLine, shorten } from '../../text/display.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { logFiles } from '../files.ts';
import type { Mapping } from '../formats/call-log.ts';
import { questionIn } from '../incident.ts';
import { mineWords } from '../mine-command.ts';
import { countSkip, requestsIn } from '../read.ts';
import { type Request, readLabel } from '../request.ts';
import { assess, type Observed } from './assess.ts';
import { Traffic } from './cells.ts';
import { type Judging, type Period, Validity } from './validity.ts';

/** In characters. More is kept than is shown, so that the cut cannot hide a phone number from the scrubber. */
const EXCERPT = { kept: 400, shown: 200 };
const NO_VALUE = '(none)';

export interface MonitorOptions extends Judging {
  logs: string[];
  against?: string[];
  checks?: string;
  /** In milliseconds. */
  window: number;
  /** How far the reader's clock is ahead of UTC. */
  zoneMs?: number;
  since?: Since;
  by?: string[];
  map?: Mapping;
  onStep(step: string): void;
}

/** A slice of a string keeps its whole parent alive, and a copy does not. */
function excerpt(text: string): string {
  return structuredClone(shorten(text, EXCERPT.kept));
}

function shown(text: string): string {
  const clean = scrub(text).replace(/\s+/g, ' ').trim();
  return clean.length > EXCERPT.shown ? `${clean.slice(0, EXCERPT.shown).toWellFormed()}…` : clean;
}

function requestSlices(request: Request, fields: readonly string[], names: Map<string, string>): string[] {
  const slices = fields.flatMap((field) => {
    const values = toList(readLabel(request, field) ?? [])
      .map(asText)
      .filter(Boolean);
    return (values.length > 0 ? values : [NO_VALUE]).map((value) => {
      const written = `${field}=${value}`;
      // Scrubbing is slow, and most requests repeat a few values.
      if (!names.has(written))
        names.set(written, `${field}=${oneLine(Object.values(scrub({ [field]: value })).join(), EXCERPT.shown)}`);
      return names.get(written) as string;
    });
  });
  return [...new Set(slices)];
}

function overlaps({ logs, against = [] }: MonitorOptions): boolean {
  const resolveFiles = (paths: string[]): string[] => logFiles(paths).files.map((file) => resolve(file));
  const current = new Set(resolveFiles(logs));
  return resolveFiles(against).some((file) => current.has(file));
}

/** When one log holds both periods, the reference is what came before `--since`. */
function periodExtent(period: Period, options: MonitorOptions): { paths: string[]; from: number; before: number } {
  const { logs, against = [], since } = options;
  if (period === 'current') return { paths: logs, from: since?.from ?? -Infinity, before: Infinity };
  return { paths: against, from: -Infinity, before: since && overlaps(options) ? since.from : Infinity };
}

async function observe(period: Period, options: MonitorOptions, validity: Validity | undefined): Promise<Observed> {
  const { by: fields = [], map } = options;
  const { paths, from, before } = periodExtent(period, options);
  const observed: Observed = { traffic: new Traffic(options.window, options.zoneMs), skipped: {}, textless: 0 };
  const names = new Map<string, string>();
  for await (const request of requestsIn(paths, { fields, map, onSkip: (skip) => countSkip(observed.skipped, skip) })) {
    const { id, place, time, error, output, costUsd, failed, answered, stop, signals } = request;
    if (time !== undefined && (time < from || time >= before)) continue;
    let kept: Example | undefined;
    const example = (): Example =>
      (kept ??= {
        id,
        place,
        question: excerpt(questionIn(request)),
        detail: excerpt((failed && error) || output),
        time,
        language: asString(readLabel(request, 'language')),
        costUsd,
        latencyMs: request.latencyMs,
      });
    const cells = observed.traffic.cellsFor(time, requestSlices(request, fields, names));
    for (const cell of cells) {
      cell.add(request, example);
      const refused = signals.includes('refusals');
      if (refused || (answered && !failed)) cell.count('refusalRate', !refused, example);
      if (answered && !failed)
        cell.count(
          'emptyRate',
          refused || output.trim() !== '' || request.reply.some(({ tool_calls }) => tool_calls),
          example,
        );
      if (stop !== undefined && !failed) cell.count('cutRate', !signals.includes('truncation'), example);
    }
    if (!failed && answered) await validity?.add(request, period, cells, example());
    else if (!failed) observed.textless++;
  }
  if (observed.traffic.all.total.requests > 0) return observed;
  throw new InputError(
    period === 'current'
      ? `${paths.join(', ')} has no request since ${new Date(from).toISOString()}. Check that the application is up, and still writes its log.`
      : `${paths.join(', ')} has no request before ${new Date(before).toISOString()}, so there is no reference. Give a later --since, or an older log.`,
  );
}

function refuseUnknownFields({ slices }: Traffic, fields: readonly string[]): void {
  const names = [...slices.keys()];
  const unknown = fields.find(
    (field) => !names.some((name) => name.startsWith(`${field}=`) && name !== `${field}=${NO_VALUE}`),
  );
  if (unknown !== undefined)
    throw new InputError(
      `--by ${unknown}: no request has this field. Give model, language, or the name of a label or attribute in the logs.`,
    );
}

async function measure(options: MonitorOptions, validity?: Validity): Promise<Monitoring> {
  const { window: windowMs, by = [], against, since } = options;
  const current = await observe('current', options, validity);
  const { traffic, skipped } = current;
  refuseUnknownFields(traffic, by);
  const reference = against && (await observe('reference', options, validity));
  await validity?.finish();
  const asked = {
    rates: [...(validity?.watched ?? [])],
    sampled: validity?.sampled ?? [],
    unjudged: validity?.unjudged,
    now: since?.now,
  };
  const { alarms, notes, ...verdict } = assess(current, reference, asked, windowMs);
  const gradingNotes = (validity?.notes ?? []).map((note) =>
    note.kind === 'ungraded' ? { ...note, reason: shown(note.reason) } : note,
  );
  return {
    ...verdict,
    windowMs,
    period: traffic.period,
    ...traffic.all.series(windowMs),
    slices: [...traffic.slices.keys()]
      .sort()
      .map((slice) => ({ slice, ...(traffic.slices.get(slice) ?? traffic.all).series() })),
    reference: reference?.traffic.all.total.figures(),
    alarms: alarms.map((alarm) => ({
      ...alarm,
      examples: alarm.examples.map((each) => ({ ...each, question: shown(each.question), detail: shown(each.detail) })),
      mine: mineWords(
        options,
        alarm.examples.map(({ id }) => id),
      ),
    })),
    checks: validity?.checks,
    skipped,
    skippedInReference: reference?.skipped ?? {},
    notes: [...notes, ...gradingNotes, ...(!since && overlaps(options) ? [{ kind: 'overlap' as const }] : [])],
  };
}

/** Measures live traffic and compares it with a reference. Only a judge of the suite calls a model. */
export async function monitor(options: MonitorOptions): Promise<Monitoring> {
  const { checks: suite, sample, maxCost } = options;
  if (suite === undefined && (sample ?? maxCost) !== undefined)
    throw new InputError("--sample and --max-cost are for a suite's judge. Name the suite with --checks.");
  if (suite === undefined) return measure(options);
  options.onStep(`Grading the answers with the checks of ${suite}`);
  return withGrader(suite, (grader) => measure(options, new Validity(grader, suite, options)));
}
