import {
  asNumber,
  asObject,
  asString,
  asStrings,
  asText,
  isObject,
  type JsonObject,
  toList,
  withoutUndefined,
} from '../../core/json.ts';
import { followUpTexts } from '../../dataset/turns.ts';
import { APP_FAULT } from '../../model/call-record.ts';
import type { Case } from '../../model/case.ts';
import type { Check, Outcome } from '../../model/check.ts';
import { transcriptIn } from '../../model/messages.ts';
import { type Stop, type Transcript, unfinished } from '../../model/transcript.ts';
import {
  type Column,
  type Content,
  type CostBasis,
  CRASH_METRIC,
  type Detail,
  type InputField,
  type Trial,
} from '../../model/trial.ts';
import { simulatedTexts } from '../../model/turns.ts';
import { sum } from '../../stats/summary.ts';
import { shorten } from '../../text/display.ts';
import { ownVars } from '../vars.ts';
import { findThumb, type Grader, passesWithoutAdvice, readChecks, readComponents, readGraders } from './checks.ts';
import { declaredAssertions, readCase } from './identity.ts';
import { ImageBudget } from './image-budget.ts';
import { readReview } from './review.ts';
import { PartReader } from './sent-parts.ts';
import { readSlices } from './slices.ts';
import { providerLabel, type Stamp } from './stamp.ts';

/** Enough of an answer to read in a report, and enough of one to recognise it by. */
const [FULL_TEXT, EXCERPT] = [4000, 60];
/** Past this many characters of detail in one file only excerpts are kept, which bounds memory. */
const DETAIL_BUDGET = 8_000_000;
/** Past this many rows in one file, a trial that passed keeps no excerpt, no request ids and nothing of what it sent. */
const MAX_DESCRIBED = 20_000;
/** Past this many different values, sharing them would cost more memory than it saves. */
const MAX_SHARED = 10_000;
/** Promptfoo's code for a row that ended in an error. */
const ERROR = 2;

export interface DecodeOptions {
  /** The fields that the policy slices by. */
  slices?: readonly string[];
  /** Keep the request ids of every trial, however large the file. */
  allRequestIds?: boolean;
  /** Also keep each trial's uncut `content`. */
  content?: boolean;
}

/** A slice of a string keeps its whole parent alive, and a copy does not. */
function clipped(text: string, length: number): string {
  return text.length <= length ? text : Buffer.from(shorten(text, length)).toString();
}

function hasCrashed(row: JsonObject): boolean {
  return asObject(asObject(row.response).metadata).fault === APP_FAULT;
}

function readOutcome(row: JsonObject, checks: readonly Check[], stop: unknown): Outcome {
  if (hasCrashed(row)) return 'fail';
  // Before `failureReason` existed, an error was a row that nothing had graded.
  const ungraded = !row.success && row.error && !row.gradingResult && !row.failureReason;
  if (row.failureReason === ERROR || asObject(row.response).error || ungraded) return 'error';
  const deciding = checks.filter((check) => !check.advisory);
  const passes = passesWithoutAdvice(row);
  if (deciding.some((check) => check.outcome === 'error'))
    return !passes && deciding.some((check) => check.outcome === 'fail') ? 'fail' : 'error';
  // A row whose only check could not be graded shows nothing at all.
  if (deciding.length === 0 && checks.some((check) => check.outcome === 'error')) return 'error';
  return passes && stop !== 'max_steps' ? 'pass' : 'fail';
}

/** Without the stack, and without the words that Promptfoo puts around a fault in a row's turns. */
function errorText(error: unknown): string {
  return asText(error)
    .replace(/\n\s+at [\s\S]*/, '')
    .replace(/^.*Transform failed \(.*globalThis\[Symbol.*?\): (.*)[\s\S]*/, '$1');
}

/** A reply that a filter withheld whole is a refusal, and no cut one. */
function isCut({ finishReason, output }: JsonObject, stop: unknown): boolean {
  if (stop === 'truncated' || stop === 'max_steps' || stop === 'broken_off' || finishReason === 'length') return true;
  return finishReason === 'content_filter' && asText(output) !== '';
}

function readCostBasis({ cost }: JsonObject, { cost_source, route }: JsonObject): CostBasis | undefined {
  if (cost_source === 'prices') return cost_source;
  return asNumber(cost) && cost_source === undefined && route === undefined ? 'price_list' : undefined;
}

function shownTranscript(metadata: JsonObject): Transcript | undefined {
  const transcript = transcriptIn(metadata);
  // A single exchange is already shown as its input and output.
  const said = transcript?.steps.filter((step) => step.type === 'call' || step.role === 'assistant') ?? [];
  return said.length > 1 || said[0]?.type === 'call'
    ? transcript && { version: 1, steps: transcript.steps, stop: transcript.stop }
    : undefined;
}

function readContent(row: JsonObject, vars: JsonObject): Content {
  const [response, fields] = [asObject(row.response), asObject(asObject(row.testCase).metadata)];
  const thumb = findThumb(row);
  const transcript = transcriptIn(asObject(response.metadata));
  const later = [...followUpTexts(fields.follow_ups), ...simulatedTexts(transcript)];
  const comment = asString(thumb?.comment ?? asObject(row.gradingResult).comment) || undefined;
  return {
    vars,
    prompt: asText(asObject(row.prompt).raw),
    followUps: later.length > 0 ? later : undefined,
    criteria: asStrings(toList(fields.rubric)),
    output: asText(response.output),
    answered: response.output !== undefined && !response.error,
    stop: asString(asObject(response.metadata).stop) as Stop | undefined,
    transcript,
    reason: asString(row.error),
    thumb: thumb && { pass: thumb.pass === true, comment },
  };
}

function otherRequests(metadata: JsonObject, graders: readonly Grader[]): Trial['otherRequests'] {
  const { failed_request_ids: failedIds, simulator } = metadata;
  if (failedIds === undefined && simulator === undefined && graders.length === 0) return undefined;
  const ofUser = isObject(simulator) ? { simulatedUser: asStrings(simulator.request_ids) } : {};
  const judges = graders.flatMap(({ requestIds }) => asStrings(requestIds));
  return { failed: asStrings(failedIds), judges, ...ofUser, unnamed: graders.some(({ unnamed }) => unnamed) };
}

/** Turns the rows of one file into trials, sharing what repeats so that a very large file stays small in memory. */
export class Decoder {
  readonly parts = new PartReader();
  readonly #options: DecodeOptions;
  readonly #columns = new Map<string, { column: Column; index: number; side?: string }>();
  readonly #shared = new Map<string, unknown>();
  readonly #images = new ImageBudget();
  #room = DETAIL_BUDGET;
  /** The ends of long answers have a budget of their own, so that they cannot crowd other cases out. */
  #longRoom = DETAIL_BUDGET;
  #position = 0;

  constructor(options: DecodeOptions = {}) {
    this.#options = options;
  }

  decode(row: JsonObject, stamp?: Stamp): Trial {
    const test = asObject(row.testCase);
    // The row's own `vars` may also hold what other tests stored, which is no part of the case.
    const vars = ownVars(test.vars ?? row.vars);
    const response = asObject(row.response);
    const metadata = asObject(response.metadata);
    const checks = readChecks(row);
    if (metadata.stop === 'max_steps' && !checks.some((check) => check.metric === 'stopping'))
      checks.push({ metric: 'stopping', outcome: 'fail', reason: unfinished('max_steps') ?? '' });
    if (hasCrashed(row)) checks.push({ metric: CRASH_METRIC, outcome: 'fail', reason: asText(response.error) });
    const outcome = readOutcome(row, checks, metadata.stop);
    const graders = readGraders(row);
    const judges = graders.filter(({ unnamed }) => !unnamed);
    const { model, served_model, route, service_tier, temperature, reasoning_effort, simulated, labels } = metadata;
    const isDescribed = outcome !== 'pass' || this.#position < MAX_DESCRIBED;
    const sent = this.parts.read(row);
    const trial: Trial = {
      case: this.#case(row, test, vars),
      column: this.#column(row, stamp),
      outcome,
      checks: this.#checks(checks),
      purpose: 'screen',
      round: 0,
      copy: this.#position++,
      // A row's own `cost` is 0 when the cost is unknown.
      costUsd: asNumber(response.cost),
      costToman: asNumber(metadata.cost_toman),
      latencyMs: asNumber(response.latencyMs) ?? (response.cached || route ? undefined : asNumber(row.latencyMs)),
      requestIds:
        (isDescribed || this.#options.allRequestIds) && Array.isArray(metadata.request_ids)
          ? asStrings(metadata.request_ids).slice()
          : undefined,
      labels: this.#share(
        { model, served_model, route, service_tier, temperature, reasoning_effort, simulated, ...asObject(labels) },
        withoutUndefined,
      ),
      detail: isDescribed ? this.#detail(test, vars, response, outcome) : undefined,
    };
    const { slices = [], content } = this.#options;
    const error = checks.find((check) => check.outcome === 'error')?.reason ?? row.error ?? response.error;
    // Most trials have none of these, and a field that is absent takes no memory.
    const rare = {
      cut: isCut(response, metadata.stop) || undefined,
      slices: slices.length > 0 ? this.#share(readSlices(row, vars, trial.case, slices)) : undefined,
      error: outcome === 'error' ? clipped(errorText(error), 600) : undefined,
      review: readReview(row),
      costBasis: readCostBasis(response, metadata),
      judgeUsd: judges.length > 0 ? sum(judges.map(({ usd }) => usd ?? Number.NaN)) : undefined,
      simulatedUserUsd: isObject(metadata.simulator) ? (asNumber(metadata.simulator.cost) ?? Number.NaN) : undefined,
      outOfTurns: asObject(metadata.simulator).ended === 'max_turns' || undefined,
      unrecorded: metadata.unrecorded === true || undefined,
      rewritten: asNumber(metadata.rewritten),
      unrewritten: asNumber(metadata.unrewritten),
      unmatched: Array.isArray(metadata.unmatched) ? metadata.unmatched.map(Number) : undefined,
      sent: isDescribed ? sent : undefined,
      cached: response.cached === true || undefined,
      otherRequests: otherRequests(metadata, graders),
      content: content ? readContent(row, vars) : undefined,
    };
    return Object.assign(trial, withoutUndefined(rare), stamp && withoutUndefined({ ...stamp, column: undefined }));
  }

  /** Call after the last row. Two providers with one label and one prompt get a number each. */
  nameTwins(): void {
    const entries = [...this.#columns.values()].sort((a, b) => a.index - b.index);
    for (const twins of Map.groupBy(entries, ({ column, side }) => JSON.stringify([column, side])).values())
      for (const [place, { column }] of twins.entries()) if (place > 0) column.provider += ` #${place + 1}`;
  }

  #share<T, Kept = T>(value: T, keep: (value: T) => Kept = (same) => same as unknown as Kept, kind = ''): Kept {
    const key = kind + JSON.stringify(value);
    const kept = (this.#shared.get(key) as Kept | undefined) ?? keep(value);
    if (this.#shared.size < MAX_SHARED) this.#shared.set(key, kept);
    return kept;
  }

  #case(row: JsonObject, test: JsonObject, vars: JsonObject): Case {
    const declared = test.assert ?? readComponents(row).map(({ assertion }) => assertion);
    const found = readCase(test, vars, this.#share(declared, declaredAssertions, 'assertions'));
    const { id, version, risk, tags, assertions, options, ...rare } = found;
    const shared = { id, version, risk: this.#share(risk), tags: this.#share(tags), assertions };
    return Object.assign(shared, withoutUndefined(rare), options && { options: this.#share(options) });
  }

  #column(row: JsonObject, { column: given, side }: Partial<Stamp> = {}): Column {
    if (given) return this.#share(given);
    const column = {
      provider: providerLabel(row),
      prompt: asString(asObject(row.prompt).label) ?? asString(row.promptId) ?? '',
    };
    const index = asNumber(row.promptIdx) ?? 0;
    const key = `${index} ${side} ${column.provider}\n${column.prompt}`;
    const known = this.#columns.get(key) ?? { column, index, side };
    this.#columns.set(key, known);
    return known.column;
  }

  #checks(checks: readonly Check[]): readonly Check[] {
    const length = this.#room > 0 ? FULL_TEXT / 4 : 2 * EXCERPT;
    const kept = checks.map((check) => ({
      ...check,
      reason: check.outcome === 'pass' ? '' : clipped(asText(check.reason), length),
    }));
    return kept.every((check) => check.outcome === 'pass') ? this.#share(kept) : kept;
  }

  #detail(test: JsonObject, vars: JsonObject, response: JsonObject, outcome: Outcome): Detail {
    const output = asText(response.output);
    if (this.#room <= 0) return { output: clipped(output, EXCERPT) };
    const input = Object.entries(isObject(vars.item) ? vars.item : vars)
      .slice(0, 20)
      .map(([name, value]): InputField => {
        const { text, pictures } = this.#images.take(asText(value), outcome === 'pass');
        return { name, text: clipped(text, FULL_TEXT / 2), pictures: pictures.length > 0 ? pictures : undefined };
      });
    const { expected_behavior, case_id, case_version } = asObject(test.metadata);
    // With no id the description is the case's title, and that of a dataset's row only repeats its id.
    const description = asString(
      expected_behavior ?? (case_id === undefined || case_version ? undefined : test.description),
    );
    const detail = {
      description,
      input,
      output: clipped(output, FULL_TEXT),
      transcript: shownTranscript(asObject(response.metadata)),
    };
    this.#room -=
      JSON.stringify({ ...detail, input: input.map(({ name, text }) => [name, text]) }).length + 2 * EXCERPT;
    if (output.length > FULL_TEXT && output.length - FULL_TEXT <= this.#longRoom) {
      this.#longRoom -= output.length - FULL_TEXT;
      detail.output = Buffer.from(output).toString();
    }
    const state = transcriptIn(asObject(response.metadata))?.state;
    if (state === undefined) return detail;
    // Most trials of a case leave the same state, which is kept and counted once.
    const keep = (text: string): string => {
      this.#room -= text.length;
      return text;
    };
    return { ...detail, state: this.#share(state, keep, 'state') };
  }
}
