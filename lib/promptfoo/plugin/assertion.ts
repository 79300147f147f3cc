import { isDeepStrictEqual } from 'node:util';
import type { AssertionValueFunctionContext, GradingResult, ProviderResponse } from 'promptfoo';
import type { Static } from 'typebox';
import { InputError, messageOf } from '../../core/errors.ts';
import { asObject, asObjects, asString, asText, type JsonObject, withoutUndefined } from '../../core/json.ts';
import { parseAs } from '../../core/validate.ts';
import { followUpTexts } from '../../dataset/turns.ts';
import { type Check, type Grade, UNGRADED, worstOutcome } from '../../model/check.ts';
import { transcriptIn } from '../../model/messages.ts';
import { readThinking } from '../../model/thinking.ts';
import { type Transcript, unfinished } from '../../model/transcript.ts';
import { simulatedTexts, transcriptOfTurn } from '../../model/turns.ts';
import { readStop } from '../../wire/stop.ts';
import { REHEARSAL_MARK, TURN_MARK } from '../results/marks.ts';
import { withRowValues } from './options.ts';
import { describeEnding } from './response.ts';
import { answeredTurns, neverReached } from './turn-checks.ts';

export type Assertion = (output: unknown, context: AssertionValueFunctionContext) => Promise<GradingResult>;

/** One trial, as an assertion sees it. */
export interface Subject {
  output: string;
  response: ProviderResponse;
  /** The response's metadata. */
  metadata: JsonObject;
  /** The test's metadata, which holds the row's fields. */
  row: JsonObject;
  /** Why the output is not a whole answer, when it is not. */
  unfinished?: string;
  transcript?: Transcript;
  /** What the user said after the prompt, up to this answer. */
  laterTurns: string[];
  suiteFolder?: string;
  context: AssertionValueFunctionContext;
}

export interface Grading extends Grade {
  /** From 0 to 1, where there is more to say than pass or fail. */
  score?: number;
  advisory?: boolean;
  /** Boundaries, each reported as its own named score. */
  checks?: Check[];
  metadata?: JsonObject;
}

export const OF = {
  enum: ['answer', 'state'],
  default: 'answer',
  description: 'What is graded. The state is what `inspect` prints.',
} as const;

/** The subject with the trial's final state in the answer's place, when that is what the assertion grades. */
export function subjectFor(of: 'answer' | 'state' | undefined, subject: Subject): Subject {
  if (of !== 'state') return subject;
  const state = subject.transcript?.state;
  if (state === undefined)
    throw new InputError('There is no state. Give the provider "inspect", and check the state after the last turn.');
  return { ...subject, output: state, unfinished: undefined };
}

export function combine(checks: Check[]): Grading {
  const faulty = checks.filter((check) => check.outcome !== 'pass');
  const reason =
    faulty.length > 0
      ? faulty.map((check) => `${check.metric}: ${check.reason}`).join('\n')
      : `Holds: ${checks.map((check) => check.metric).join(', ')}`;
  return { outcome: worstOutcome(checks), reason, checks };
}

/** The response as it would have been with this turn alone, or why there is none. */
function responseAtTurn(turn: number, context: AssertionValueFunctionContext): ProviderResponse | string {
  const metadata = asObject(context.providerResponse?.metadata);
  const later = followUpTexts(context.test?.metadata?.follow_ups).length;
  const turns = answeredTurns({ metadata, prompt: { label: context.prompt } }, later);
  const [record, whole] = [turns[turn - 1], transcriptIn(metadata)];
  if (!record) return neverReached(turns);
  const { output, stop, cost_usd, cost_toman, latency_ms, first_token_ms, input_tokens, output_tokens } = record;
  const transcript = whole && transcriptOfTurn(whole, record, turns[turn - 2]);
  const written_thinking = readThinking(metadata.written_thinking)?.filter(
    ({ after }) => after > (turns[turn - 2]?.end ?? -1) && after <= record.end,
  );
  return {
    output,
    cached: context.providerResponse?.cached,
    cost: cost_usd,
    latencyMs: latency_ms,
    ...describeEnding(stop),
    metadata: {
      ...metadata,
      stop,
      transcript,
      written_thinking,
      cost_toman,
      first_token_ms,
      input_tokens,
      output_tokens,
    },
  };
}

function toSubject(
  output: unknown,
  response: ProviderResponse,
  context: AssertionValueFunctionContext,
  turn = Infinity,
): Subject {
  const metadata = asObject(response.metadata);
  const row = asObject(context.test?.metadata);
  const foreignStop = response.finishReason && readStop(response.finishReason);
  const suiteFolder = asString(context.provider?.config?.basePath) ?? asString(row.suite_folder);
  const transcript = transcriptIn(metadata);
  return {
    output: asText(output),
    response,
    metadata,
    row,
    unfinished: unfinished(asString(metadata.stop) ?? foreignStop),
    transcript,
    laterTurns: [...followUpTexts(row.follow_ups), ...simulatedTexts(transcript)].slice(0, turn - 1),
    suiteFolder,
    context,
  };
}

function toGradingResult({ outcome, score, reason, advisory, checks, metadata }: Grading): GradingResult {
  const graded = checks?.filter((check) => check.outcome !== 'error');
  return withoutUndefined({
    pass: outcome === 'pass' || (outcome === 'fail' && advisory === true),
    score: score ?? Number(outcome === 'pass'),
    reason: outcome === 'error' ? UNGRADED + reason : reason,
    namedScores:
      graded &&
      Object.fromEntries(graded.map((check) => [check.metric, check.score ?? Number(check.outcome === 'pass')])),
    // Promptfoo knows only pass and fail. The gate reads the rest from here.
    metadata: withoutUndefined({
      ...metadata,
      outcome,
      advisory,
      checks,
      graderError: outcome === 'error' || undefined,
    }),
  });
}

export function isRehearsal(context: AssertionValueFunctionContext): boolean {
  return context.providerResponse?.metadata?.[REHEARSAL_MARK] === true;
}

/** Whether one of these is `not-javascript` with this config. Promptfoo does not tell an assertion its own type. */
function isNegated(assertions: unknown, config: unknown): boolean {
  return asObjects(assertions).some(
    (each) =>
      isNegated(each.assert, config) ||
      (each.type === 'not-javascript' && isDeepStrictEqual(each.config ?? {}, config)),
  );
}

/** An assertion with checked options, which ends in pass, fail or error. */
export function defineAssertion<const Schema extends object>(
  name: string,
  schema: Schema,
  grade: (subject: Subject, options: Static<Schema>) => Grading | Promise<Grading>,
): Assertion {
  const run = async (output: unknown, context: AssertionValueFunctionContext): Promise<GradingResult> => {
    try {
      const { [TURN_MARK]: turn, ...written } = context.config ?? {};
      const config = withRowValues(written, asObject(schema), context.vars ?? {});
      const options = parseAs(schema, config, `the config of "${name}"`);
      const response = turn && !isRehearsal(context) ? responseAtTurn(turn, context) : (context.providerResponse ?? {});
      if (typeof response === 'string') return toGradingResult({ outcome: 'fail', reason: response });
      return toGradingResult(await grade(toSubject(output, response, context, turn), options));
    } catch (error) {
      if (isRehearsal(context)) throw error;
      return toGradingResult({ outcome: 'error', reason: messageOf(error) });
    }
  };
  return async (output, context) => {
    const result = await run(output, context);
    // Promptfoo turns round whatever a negated assertion returns, but fails one that throws.
    if (result.metadata?.graderError && !isRehearsal(context) && isNegated(context.test?.assert, context.config ?? {}))
      throw Object.assign(new Error(result.reason), { stack: '' });
    return result;
  };
}
