import {
  asNumber,
  asObject,
  asString,
  asStrings,
  asText,
  isObject,
  type JsonObject,
  withoutUndefined,
} from '../../core/json.ts';
import type { Outcome } from '../../model/check.ts';
import { recordedAnswer, transcriptIn } from '../../model/messages.ts';
import { type Transcript, unfinished } from '../../model/transcript.ts';
import type { Column, Detail, SideName, Trial, TrialCheck } from '../../model/trial.ts';
import { sum } from '../../stats/summary.ts';
import { shorten } from '../../text/display.ts';
import { sameText } from '../../text/fold.ts';
import { checksOf, componentsOf, gradersOf, thumbOf } from './checks.ts';
import { caseIdOf, caseVersionOf, ownVars } from './identity.ts';

/** What `check` writes into the metadata of each test it runs. */
export interface Stamp {
  /** The side that each provider stands for. */
  sides: Record<string, SideName>;
  fresh: boolean;
  /** The test's place in its suite. Absent in a stored baseline. */
  test?: number;
}

const FULL_TEXT = 4000;
const EXCERPT = 60;
/** Past this many characters of detail in one file only excerpts are kept, which bounds memory. */
const DETAIL_BUDGET = 8_000_000;

/** A slice keeps its whole parent string alive, and a copy does not. */
function clipped(text: string, length: number): string {
  return text.length <= length ? text : Buffer.from(shorten(text, length)).toString();
}

export function stampOf(row: JsonObject): Stamp | undefined {
  const stamp = asObject(asObject(row.testCase).metadata).avalai_check;
  return isObject(stamp) ? (stamp as unknown as Stamp) : undefined;
}

export function providerOf(row: JsonObject): string {
  const provider = asObject(row.provider);
  return asString(provider.label) || asString(provider.id) || asText(row.provider);
}

function outcomeOf(row: JsonObject, checks: readonly TrialCheck[]): Outcome {
  const deciding = checks.filter((check) => !check.advisory);
  const failed = deciding.some((check) => check.outcome === 'fail');
  // Before `failureReason` existed, an error was a row that nothing had graded.
  if (
    row.failureReason === 2 ||
    asObject(row.response).error ||
    (!row.success && row.error && !row.gradingResult && !row.failureReason)
  )
    return 'error';
  if (deciding.some((check) => check.outcome === 'error')) return failed && !row.success ? 'fail' : 'error';
  if (deciding.length === 0 && checks.some((check) => check.outcome === 'error')) return 'error';
  // An advisory judge's error, or its score under a `threshold`, can fail the row in Promptfoo. It must not here.
  const excused = !failed && !thumbOf(row) && checks.some((check) => check.advisory && check.outcome !== 'pass');
  return (row.success || excused) && asObject(asObject(row.response).metadata).stop !== 'max_steps' ? 'pass' : 'fail';
}

function reviewOf(row: JsonObject, fields: JsonObject): Trial['review'] {
  const thumb = thumbOf(row);
  if (thumb) return thumb.pass ? 'pass' : 'fail';
  if (fields.labelled_by === 'model') return undefined;
  if (fields.human_rating === 'fail') {
    const rated = recordedAnswer(asObject(fields.sample));
    if (rated === undefined || sameText(rated, asText(asObject(row.response).output))) return 'fail';
    // An incident's bad answer is why its case exists. Any other rejected answer leaves the new one to be rated.
    return fields.added_after_incident ? 'pass' : undefined;
  }
  return fields.human_rating === 'pass' || fields.human_rating === 'better_than_baseline' ? 'pass' : undefined;
}

function shownTranscript(metadata: JsonObject): Transcript | undefined {
  const transcript = transcriptIn(metadata);
  // A single exchange is already shown as its input and output.
  const said = transcript?.steps.filter((step) => step.type === 'call' || step.role === 'assistant') ?? [];
  return said.length > 1 || said[0]?.type === 'call' ? transcript : undefined;
}

/** Turns the rows of one file into trials, sharing what repeats so that a very large file stays small in memory. */
export class TrialReader {
  readonly #columns = new Map<string, { column: Column; index: number }>();
  readonly #shared = new Map<string, unknown>();
  #room = DETAIL_BUDGET;

  read(row: JsonObject): Trial {
    const test = asObject(row.testCase);
    const fields = asObject(test.metadata);
    const response = asObject(row.response);
    const metadata = asObject(response.metadata);
    const checks = componentsOf(row).flatMap(checksOf);
    if (metadata.stop === 'max_steps' && !checks.some((check) => check.metric === 'stopping')) {
      checks.push({ metric: 'stopping', outcome: 'fail', reason: unfinished('max_steps') ?? '' });
    }
    const outcome = outcomeOf(row, checks);
    const stamp = stampOf(row);
    const judges = gradersOf(row).filter((grader) => !grader.untold);
    const error =
      outcome === 'error'
        ? (checks.find((check) => check.outcome === 'error')?.reason ?? asText(row.error ?? response.error))
        : undefined;
    const { model, served_model, route, service_tier, temperature, reasoning_effort, simulated, labels } = metadata;
    return {
      caseId: caseIdOf(test, row.vars ?? test.vars),
      caseVersion: caseVersionOf(test, row.vars ?? test.vars),
      risk: this.#share(asString(fields.risk_level)?.trim().toLowerCase() ?? 'low'),
      column: this.#column(row, stamp?.sides[providerOf(row)]),
      outcome,
      checks: this.#checks(checks),
      fresh: stamp?.fresh === true,
      error: error && clipped(error.replace(/\n\s+at [\s\S]*/, ''), 600),
      review: reviewOf(row, fields),
      // A row's own `cost` is 0 when the cost is unknown.
      costUsd: asNumber(response.cost),
      costToman: asNumber(metadata.cost_toman),
      judgeUsd: judges.length > 0 ? sum(judges.map((judge) => asNumber(judge.cost) ?? Number.NaN)) : undefined,
      latencyMs:
        asNumber(response.latencyMs) ?? (response.cached || metadata.route ? undefined : asNumber(row.latencyMs)),
      cached: response.cached === true,
      requestIds: Array.isArray(metadata.request_ids) ? asStrings(metadata.request_ids).slice() : undefined,
      label: this.#share(
        { model, served_model, route, service_tier, temperature, reasoning_effort, simulated, ...asObject(labels) },
        withoutUndefined,
      ),
      detail: this.#detail(row, test, response),
    };
  }

  /** Call after the last row. Two providers with one label and one prompt get a number each. */
  nameTwins(): void {
    const entries = [...this.#columns.values()].sort((a, b) => a.index - b.index);
    for (const twins of Map.groupBy(entries, ({ column }) => JSON.stringify(column)).values()) {
      for (const [place, { column }] of twins.entries()) if (place > 0) column.provider += ` #${place + 1}`;
    }
  }

  #share<T>(value: T, tidy: (value: T) => T = (same) => same): T {
    const key = JSON.stringify(value);
    if (!this.#shared.has(key) && this.#shared.size < 10_000) this.#shared.set(key, tidy(value));
    return (this.#shared.get(key) as T | undefined) ?? tidy(value);
  }

  #column(row: JsonObject, side: SideName | undefined): Column {
    const prompt = asObject(row.prompt);
    const column = { provider: providerOf(row), prompt: asString(prompt.label) ?? asString(row.promptId) ?? '', side };
    const index = asNumber(row.promptIdx) ?? 0;
    const key = `${index} ${side} ${column.provider}\n${column.prompt}`;
    const known = this.#columns.get(key) ?? { column, index };
    this.#columns.set(key, known);
    return known.column;
  }

  #checks(checks: readonly TrialCheck[]): readonly TrialCheck[] {
    const length = this.#room > 0 ? 1000 : 2 * EXCERPT;
    const kept = checks.map((check) => ({
      ...check,
      reason: check.outcome === 'pass' ? '' : clipped(asText(check.reason), length),
    }));
    return kept.every((check) => check.outcome === 'pass') ? this.#share(kept) : kept;
  }

  #detail(row: JsonObject, test: JsonObject, response: JsonObject): Detail {
    const output = asText(response.output);
    if (this.#room <= 0) return { output: clipped(output, EXCERPT) };
    const vars = ownVars(row.vars ?? test.vars);
    const input = Object.entries(isObject(vars.item) ? vars.item : vars)
      .slice(0, 20)
      .map(([name, value]): [string, string] => [
        name,
        clipped(asText(value).replace(/^data:image\/.*/s, '(an image)'), FULL_TEXT / 2),
      ]);
    const detail = {
      description:
        asString(asObject(test.metadata).expected_behavior) ??
        (asObject(test.metadata).case_version ? undefined : asString(test.description)),
      input,
      output: clipped(output, FULL_TEXT),
      transcript: shownTranscript(asObject(response.metadata)),
    };
    this.#room -=
      sum(input.map(([, value]) => value.length)) +
      detail.output.length +
      (detail.transcript ? JSON.stringify(detail.transcript).length : 0) +
      200;
    return detail;
  }
}
