import type { AssertionValueFunctionContext, GradingResult, ProviderResponse } from 'promptfoo';
import type { Static } from 'typebox';
import { messageOf } from '../../core/errors.ts';
import { asObject, asString, asText, type JsonObject, withoutUndefined } from '../../core/json.ts';
import { parseAs } from '../../core/validate.ts';
import { type Check, type Grade, UNGRADED, worstOutcome } from '../../model/check.ts';
import { transcriptIn } from '../../model/messages.ts';
import { type Transcript, unfinished } from '../../model/transcript.ts';
import { withRowValues } from './options.ts';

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

export function combine(checks: Check[]): Grading {
  const faulty = checks.filter((check) => check.outcome !== 'pass');
  const reason =
    faulty.length > 0
      ? faulty.map((check) => `${check.metric}: ${check.reason}`).join('\n')
      : `Holds: ${checks.map((check) => check.metric).join(', ')}`;
  return { outcome: worstOutcome(checks), reason, checks };
}

function subjectOf(output: unknown, context: AssertionValueFunctionContext): Subject {
  const response = context.providerResponse ?? {};
  const metadata = asObject(response.metadata);
  const row = asObject(context.test?.metadata);
  const foreignStop = { length: 'truncated', content_filter: 'filtered' }[response.finishReason ?? ''];
  const suiteFolder = asString(context.provider?.config?.basePath) ?? asString(row.suite_folder);
  return {
    output: asText(output),
    response,
    metadata,
    row,
    unfinished: unfinished(asString(metadata.stop) ?? foreignStop),
    transcript: transcriptIn(metadata),
    suiteFolder,
    context,
  };
}

function resultOf({ outcome, score, reason, advisory, checks, metadata }: Grading): GradingResult {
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

/** An assertion with checked options, which ends in pass, fail or error and never throws. */
export function defineAssertion<const Schema extends object>(
  name: string,
  schema: Schema,
  grade: (subject: Subject, options: Static<Schema>) => Grading | Promise<Grading>,
): Assertion {
  return async (output, context) => {
    try {
      const config = withRowValues(context.config ?? {}, asObject(schema), context.vars ?? {});
      const options = parseAs(schema, config, `the config of "${name}"`);
      return resultOf(await grade(subjectOf(output, context), options));
    } catch (error) {
      return resultOf({ outcome: 'error', reason: messageOf(error) });
    }
  };
}
