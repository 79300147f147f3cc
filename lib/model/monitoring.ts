// What `monitor` found in live traffic, as data.
import type { Outcome } from './check.ts';
import type { EarlyStop } from './draw.ts';
import type { Spend } from './spend.ts';
import type { WrittenThinking } from './thinking.ts';
import type { Stop, Transcript } from './transcript.ts';
import { EXIT_CODES } from './verdict.ts';

/** Each is a share of the requests of which it is known. `judgedRate` is that of the sample which a judge read. */
export const RATES = [
  'successRate',
  'validRate',
  'judgedRate',
  'refusalRate',
  'cutRate',
  'emptyRate',
  'slowRate',
] as const;

export type Rate = (typeof RATES)[number];
export type TrafficMeasure = Rate | 'costPerRequest';

/** Fewer requests than this say too little to compare with. */
export const LEAST_REQUESTS = 20;

/** With more than this share of the traffic unread or ungraded, the rest may not stand for it. */
export const MOST_UNSEEN = 0.1;

export function countUnread({ damaged, unknown }: Skipped): number {
  return (damaged?.count ?? 0) + (unknown?.count ?? 0);
}

export function hasManyUnread(skipped: Skipped, requests: number): boolean {
  return countUnread(skipped) > MOST_UNSEEN * (requests + countUnread(skipped));
}

/** For these, less is better. */
export function countsFaults(measure: TrafficMeasure): boolean {
  return ['refusalRate', 'cutRate', 'emptyRate', 'slowRate'].includes(measure);
}

/** With `now`, the traffic should reach to the present, and a log that ends earlier has gone quiet. */
export interface Since {
  from: number;
  now?: number;
}

/** A figure is absent when it is unknown. */
export interface Figures extends Partial<Record<TrafficMeasure, number>> {
  requests: number;
  calls: number;
  inputTokens?: number;
  outputTokens?: number;
  costUsd?: number;
  p50LatencyMs?: number;
  p95LatencyMs?: number;
  /** Of how many requests each measure is known. */
  counted: Record<TrafficMeasure, number>;
}

export interface TrafficSeries {
  totals: Figures;
  /** Each starts at a time in milliseconds since 1970. */
  windows: (Figures & { start: number })[];
}

/** A request that shows a fault. In a report its texts are scrubbed and short. */
export interface Example {
  id: string;
  place: string;
  question: string;
  /** Its error, the check that it failed, or else its answer. */
  detail: string;
  time?: number;
  language?: string;
  costUsd?: number;
  latencyMs?: number;
}

export interface Alarm {
  rule: 'drift' | 'outage' | 'cost';
  measure: TrafficMeasure;
  /** As `FIELD=VALUE`. */
  slice?: string;
  /** The first and last window of the trouble, and the one that proved it. Requests with no time have none. */
  start?: number;
  raisedAt?: number;
  end?: number;
  /** The traffic after it does not show that it is over. */
  ongoing: boolean;
  value: number;
  reference?: number;
  requests: number;
  /** How many of them have the fault. */
  faulty: number;
  examples: Example[];
}

/** `no_call` counts traces, the two `_file` reasons count files, and the others count records. */
export type SkipReason =
  'damaged' | 'unknown' | 'no_call' | 'empty_file' | 'other_file' | 'redacted' | 'no_question' | 'ungraded';

/** How often each thing was left out, and where first. */
export type Skipped = Partial<Record<SkipReason, { count: number; first: string }>>;

export type LeftOutReason = 'expected' | 'one_case' | 'not_recorded' | 'no_sample' | 'other_grader';

/** What a suite can say about answers that it has no case for. */
export interface LiveChecks {
  /** Those that call no model, and the judges. */
  free: string[];
  judges: string[];
  leftOut: { name: string; reason: LeftOutReason; needs?: string }[];
}

/** An answer from production, for a suite's checks to grade. */
export interface RecordedAnswer {
  question: string;
  output: string;
  stop?: Stop;
  transcript: Transcript;
  thinking?: WrittenThinking[];
  costUsd?: number;
  latencyMs?: number;
  tokens?: number;
}

export interface AnswerGrade {
  outcome: Outcome;
  reason: string;
  failed: string[];
  /** Only judges that may block nothing graded it. */
  advisory?: boolean;
}

export type TrafficNote =
  | { kind: 'empty_windows' | 'untimed' | 'unpriced' | 'no_text'; count: number }
  | { kind: 'ungraded'; count: number; reason: string }
  | { kind: 'unwatched' | 'poor_reference'; measures: TrafficMeasure[] }
  | { kind: 'thin_slices' | 'new_slices'; slices: string[] }
  | { kind: 'judge_stopped'; reason: EarlyStop['reason']; count: number }
  | { kind: 'advisory_judge' | 'overlap' };

/** Only `no_alarm` says that the traffic was compared with its reference, and is no worse. */
export type TrafficStatus = 'alarm' | 'no_alarm' | 'no_reference' | 'too_little_traffic' | 'incomplete' | 'silent';

export interface Monitoring extends TrafficSeries {
  status: TrafficStatus;
  windowMs: number;
  /** The times of the first and the last request. */
  period?: [first: number, last: number];
  slices: (TrafficSeries & { slice: string })[];
  reference?: Figures;
  /** The least fall of the success rate and of validity that would have raised an alarm, had it lasted throughout. */
  detectableFall?: number;
  /** A time with no request, in which the reference would have had many. */
  silence?: [from: number, to: number];
  /** Each with the words of the command that makes cases of its examples. */
  alarms: (Alarm & { mine: string[] })[];
  checks?: LiveChecks & { failures: Record<string, number>; spend: Spend };
  skipped: Skipped;
  skippedInReference: Skipped;
  notes: TrafficNote[];
}

/** A comparison that was asked for and could not be made must not look like a quiet day to cron. */
export function monitorExitCode({ status, reference, skipped, totals }: Monitoring): number {
  if (status === 'alarm') return EXIT_CODES.block;
  return (reference && status !== 'no_alarm') || hasManyUnread(skipped, totals.requests)
    ? EXIT_CODES.invalid
    : EXIT_CODES.pass;
}
