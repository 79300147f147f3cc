// One request of a user, from the spans of its trace.
import { fingerprint } from '../core/hash.ts';
import { asText, type JsonObject } from '../core/json.ts';
import { contentText } from '../model/messages.ts';
import { sumKnown } from '../stats/summary.ts';
import { detectLanguage, type TextLanguage } from '../text/language.ts';
import { SpanTree } from './calls.ts';
import { readConversation } from './conversation.ts';
import { lastQuestion } from './formats/bodies.ts';
import { findSignals, hasQuestion, type Incident, isRedacted, questionIn, stopSignals } from './incident.ts';
import type { Span } from './span.ts';

/** A figure is absent when it is unknown. */
export interface Request extends Incident {
  /** What `mine --request-id` takes to find it again. */
  id: string;
  /** The ids of its trace and of its calls. */
  ids: string[];
  /** Where its first record is. */
  place: string;
  time?: number;
  latencyMs?: number;
  /** The user got no answer. An error that a later call made good is a signal, and no failure. */
  failed: boolean;
  /** It is a trial of an eval, whose answer a grader failed to grade. */
  ungraded?: boolean;
  calls: number;
  /** Those calls themselves. */
  spans?: readonly Span[];
  conversation?: string;
  /** The names of the scores that may be complaints, or praise. */
  unreadScores?: string[];
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  labels: JsonObject;
}

/** A failed call that reports nothing used nothing. For any other call, nothing reported is unknown. */
function sumField(calls: readonly Span[], field: 'inputTokens' | 'outputTokens' | 'costUsd'): number | undefined {
  const counted = calls.filter((call) => call[field] !== undefined || !(call.error || call.unanswered));
  return counted.length > 0 ? sumKnown(counted.map((call) => call[field])) : undefined;
}

function readTimes(spans: readonly Span[]): Pick<Request, 'time' | 'latencyMs'> {
  const time = spans[0]?.start;
  if (time === undefined) return { latencyMs: sumKnown(spans.map(({ latencyMs }) => latencyMs)) };
  const ends = spans.flatMap(({ start, end, latencyMs }) => (end ?? Number(start) + Number(latencyMs)) || []);
  const last = ends.reduce((latest, end) => Math.max(latest, end), -Infinity);
  return { time, latencyMs: last >= time ? Math.round((last - time) * 10) / 10 : undefined };
}

/** The errors of the model's work and of all that holds it. A side task, such as a metrics upload, does not count. */
function findFaults(tree: SpanTree): Span[] {
  const own = tree.spans.filter(({ kind }) => kind !== 'other');
  const holders = new Set(own.flatMap((span) => tree.ancestors(span)));
  return tree.spans.filter((span) => span.error !== undefined && (span.kind !== 'other' || holders.has(span)));
}

function isMadeGood(fault: Span, answer: Span | undefined, tree: SpanTree): boolean {
  if (!answer || answer.error !== undefined || tree.ancestors(answer).includes(fault)) return false;
  return tree.spans.indexOf(fault) < tree.spans.indexOf(answer);
}

/** The words of the outermost chain or agent, when the model was really sent them. */
function findQuestion(outer: readonly Span[], sent: readonly JsonObject[]): string | undefined {
  const texts = hasQuestion(sent) ? [lastQuestion(sent)] : sent.map(({ content }) => contentText(content));
  return outer
    .map((span) => span.question ?? (span.kind === 'call' ? lastQuestion(span.sent) : ''))
    .find(
      (question) => question.trim() !== '' && (texts.length === 0 || texts.some((text) => text.includes(question))),
    );
}

function withQuestion(sent: JsonObject[], question: string | undefined): JsonObject[] {
  return question === undefined || hasQuestion(sent) ? sent : [...sent, { role: 'user', content: question }];
}

/** Undefined when the trace has nothing to do with a model. */
export function assembleRequest(spans: readonly Span[], place: string): Request | undefined {
  const tree = new SpanTree(spans);
  const { calls } = tree;
  const faults = findFaults(tree);
  // An agent that fails before its first call has still failed its user.
  if (calls.length === 0 && faults.length === 0) return undefined;
  const direct = calls.filter((call) => !tree.isDelegated(call));
  const speaking = direct.length > 0 ? direct : calls;
  const first = speaking[0] ?? (faults.at(-1) as Span);
  const notes = tree.spans.filter(({ kind }) => kind === 'score');
  const outer = [...notes, ...tree.ancestors(first).reverse(), ...(first.kind === 'call' ? [] : [first])];
  // A guard or a title may be asked for after the answer, which the outermost span then repeats.
  const returned = outer.find(({ output }) => output)?.output;
  const answer = speaking.findLast(({ output }) => output && output === returned) ?? speaking.at(-1);
  const main = speaking.slice(0, speaking.indexOf(answer as Span) + 1);
  const { sent, reply, followUps } = readConversation(tree, main);
  const question = findQuestion(outer, sent);
  const failure = faults.findLast((fault) => !isMadeGood(fault, answer, tree));
  const answered = answer?.output !== undefined && !isRedacted(answer.output);
  const output = answered ? asText(answer.output) : '';
  const trace = spans[0]?.trace;
  const requestId = answer?.requestId ?? trace;
  // `--request-id` takes a list, so an id with a comma or a space could not be given to it.
  const id =
    /^[\w.:@/+=-]{1,200}$/.exec(requestId ?? '')?.[0] ??
    `log-${fingerprint(
      spans.map((span) => [span.start, span.sent, span.output, span.error]),
      12,
    )}`;
  const model = answer?.model ?? answer?.askedModel;
  const { refusals, truncation } = stopSignals(answer?.stop, output);
  const conversation = spans.find((span) => span.conversation)?.conversation;
  return {
    id,
    ids: [id, trace, conversation, ...calls.map((call) => call.requestId)].filter((each) => each !== undefined),
    place,
    ...readTimes(tree.spans.filter(({ kind }) => kind !== 'score')),
    sent: withQuestion(sent, question),
    question,
    reply: answered ? reply : reply.filter((message) => message.role === 'tool' || !isRedacted(message.content)),
    followUps: followUps.length > 0 ? followUps : undefined,
    continues: first.continues,
    output,
    answered,
    stop: answer?.stop,
    failed: failure !== undefined || answer?.unanswered === true,
    error: (failure ?? faults[0])?.error,
    feedback: tree.spans.find((span) => span.feedback)?.feedback,
    model,
    requestId,
    signals: findSignals({
      errors: faults.length > 0,
      refusals,
      truncation,
      feedback: tree.spans.some(({ complaint }) => complaint),
    }),
    calls: calls.length,
    spans: calls,
    conversation,
    unreadScores: notes.flatMap(({ unreadScore }) => unreadScore ?? []),
    inputTokens: sumField(calls, 'inputTokens'),
    outputTokens: sumField(calls, 'outputTokens'),
    costUsd: sumField(calls, 'costUsd'),
    labels: collectLabels(tree, answer),
  };
}

function collectLabels({ spans }: SpanTree, answer: Span | undefined): JsonObject {
  const notes = spans.filter(({ kind }) => kind === 'score');
  const found = [...notes, ...(answer ? [answer] : []), ...spans].flatMap(({ labels }) => Object.entries(labels ?? {}));
  const isBlank = ([, value]: [string, unknown]): boolean => value === null || value === '';
  // A failed call has no served model, so a split by that name would leave each model without its failures.
  const model = answer?.askedModel ?? answer?.model;
  return {
    ...Object.fromEntries([...found.filter(isBlank), ...found.filter((label) => !isBlank(label)).reverse()]),
    ...(model === undefined ? {} : { model }),
  };
}

const CODES: Record<TextLanguage, string | undefined> = { persian: 'fa', arabic: 'ar', english: 'en', none: undefined };

/** A field that was read as a label. The `language` is that of the question, unless the request names one. */
export function readLabel(request: Request, field: string): unknown {
  const given = Object.hasOwn(request.labels, field) ? request.labels[field] : undefined;
  if (field !== 'language' || given) return given;
  const question = questionIn(request);
  return isRedacted(question) ? undefined : CODES[detectLanguage(question)];
}
