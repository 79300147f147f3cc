// Recorded answers go to a suite's checks: all of them to the free checks, and a seeded sample to the judges.

import { InputError } from '../../core/errors.ts';
import { unitHash } from '../../core/hash.ts';
import type {
  AnswerGrade,
  Example,
  LiveChecks,
  Monitoring,
  Rate,
  RecordedAnswer,
  TrafficNote,
} from '../../model/monitoring.ts';
import { type Budget, NO_SPEND } from '../../model/spend.ts';
import { stepsFrom } from '../../model/steps.ts';
import { thinkingIn, withoutThinking } from '../../model/thinking.ts';
import type { AnswerGrader } from '../../promptfoo/runner/load.ts';
import { sumKnown } from '../../stats/summary.ts';
import { scrub } from '../../text/personal/scrub.ts';
import { questionIn } from '../incident.ts';
import type { Request } from '../request.ts';
import type { RequestTally } from './cells.ts';

/** Promptfoo keeps the rows of a batch in memory, and each batch costs it a start. */
const BATCH = { answers: 500, characters: 8_000_000 };
/** As many as Promptfoo runs by default. */
const CONCURRENCY = 4;
/** With one of `--sample` and `--max-cost`, the other has a small default. */
const JUDGING = { sample: 100, maxCost: 1 };

export interface Judging {
  sample?: number;
  maxCost?: number;
}

export type Period = 'current' | 'reference';

interface Pending {
  period: Period;
  answer: RecordedAnswer;
  cells: readonly RequestTally[];
  example: Example;
}

function recorded(request: Request): RecordedAnswer {
  const { sent, reply, output, stop, costUsd, latencyMs, inputTokens, outputTokens } = request;
  const prompt = stepsFrom(sent.slice(0, sent.findLastIndex(({ role }) => role === 'user') + 1));
  // What was said and done in earlier turns is not this request's doing.
  const steps = stepsFrom([...sent, ...reply]).map((step, index) =>
    index < prompt.length ? { ...step, history: true as const } : step,
  );
  const transcript = { version: 1 as const, steps: withoutThinking(steps), stop: stop ?? 'completed' };
  return {
    question: questionIn(request),
    output,
    stop,
    transcript,
    thinking: thinkingIn(steps),
    costUsd,
    latencyMs,
    tokens: sumKnown([inputTokens, outputTokens]),
  };
}

function scrubbed(answer: RecordedAnswer): RecordedAnswer {
  const { question, output, transcript, thinking } = answer;
  return { ...answer, ...scrub({ question, output, transcript, thinking }) };
}

function describeLeftOut({ leftOut }: LiveChecks): string {
  return leftOut.map(({ name, needs }) => (needs ? `${name} (it needs ${needs})` : name)).join(', ');
}

export class Validity {
  readonly checks: NonNullable<Monitoring['checks']>;
  readonly notes: TrafficNote[] = [];
  /** The rates that may raise an alarm. An uncalibrated judge's is only shown. */
  readonly watched = new Set<Rate>(['validRate']);
  /** The rate that the judges' grades go into. With no other check, they are the validity. */
  readonly judgedRate: Rate;
  readonly sampled: Rate[] = [];
  /** The share of the sample that the judges failed to grade. What a cap on cost leaves is a smaller sample, and no failure. */
  unjudged = 0;
  readonly #grader: AnswerGrader;
  readonly #judging: Required<Judging> | undefined;
  readonly #samples: Record<Period, (Pending & { rank: number })[]> = { current: [], reference: [] };
  readonly #ungraded = { kind: 'ungraded' as const, count: 0, reason: '' };
  #batch: Pending[] = [];
  #characters = 0;

  constructor(grader: AnswerGrader, suite: string, { sample, maxCost }: Judging) {
    const { free, judges, leftOut } = grader.checks;
    const judged = judges.length > 0 && (sample ?? maxCost) !== undefined;
    const unpaid = judged ? [] : judges.map((name) => ({ name, reason: 'no_sample' as const }));
    this.checks = {
      free,
      judges: judged ? judges : [],
      leftOut: [...leftOut, ...unpaid],
      failures: Object.create(null),
      spend: NO_SPEND,
    };
    if (free.length === 0 && !judged)
      throw new InputError(
        `${suite} has no check that can grade live answers. Left out: ${describeLeftOut(this.checks) || 'nothing'}. ` +
          (judges.length > 0
            ? 'Give --sample to run its judge.'
            : 'Add one that needs no expected answer to its defaultTest.'),
      );
    this.#grader = grader;
    this.#judging = judged ? { sample: sample ?? JUDGING.sample, maxCost: maxCost ?? JUDGING.maxCost } : undefined;
    this.judgedRate = free.length > 0 ? 'judgedRate' : 'validRate';
    if (!judged) return;
    this.watched.add(this.judgedRate);
    this.sampled.push(this.judgedRate);
  }

  async add(request: Request, period: Period, cells: readonly RequestTally[], example: Example): Promise<void> {
    const pending = { period, answer: recorded(request), cells, example };
    if (this.#judging) {
      const sample = this.#samples[period];
      // The same logs give the same sample, in whatever order they are read.
      sample.push({ ...pending, rank: unitHash([request.id, request.time, pending.answer.question]) });
      if (sample.length >= 2 * this.#judging.sample) this.#samples[period] = this.#drawn(period);
    }
    if (this.checks.free.length === 0) return;
    this.#batch.push(pending);
    this.#characters += JSON.stringify(pending.answer).length;
    if (this.#batch.length >= BATCH.answers || this.#characters >= BATCH.characters) await this.#flush();
  }

  async finish(): Promise<void> {
    await this.#flush();
    await this.#judge();
    if (this.#ungraded.count > 0) this.notes.push(this.#ungraded);
  }

  #drawn(period: Period): (Pending & { rank: number })[] {
    return this.#samples[period].sort((a, b) => a.rank - b.rank).slice(0, this.#judging?.sample);
  }

  #take({ period, cells, example }: Pending, { outcome, reason, failed }: AnswerGrade, rate: Rate): void {
    if (outcome === 'error') {
      this.#ungraded.count++;
      this.#ungraded.reason ||= reason;
      return;
    }
    for (const cell of cells) cell.count(rate, outcome === 'pass', () => ({ ...example, detail: reason }));
    const { failures } = this.checks;
    if (period === 'current') for (const name of new Set(failed)) failures[name] = (failures[name] ?? 0) + 1;
  }

  async #flush(): Promise<void> {
    const batch = this.#batch;
    [this.#batch, this.#characters] = [[], 0];
    if (batch.length === 0) return;
    const answers = batch.map(({ answer }) => answer);
    const { grades, halt } = await this.#grader.grade({
      kind: 'free',
      answers,
      caps: { maxCalls: 0 },
      spent: NO_SPEND,
      maxConcurrency: CONCURRENCY,
    });
    if (halt || grades.includes(null))
      throw new InputError(
        `One of the checks ${this.checks.free.join(', ')} calls a model or does not end, and would do so for every answer. Give --checks a suite without it.`,
      );
    for (const [index, pending] of batch.entries()) this.#take(pending, grades[index] as AnswerGrade, 'validRate');
  }

  async #judge(): Promise<void> {
    if (!this.#judging) return;
    // The two periods take turns, so that a cap leaves a fair part of each.
    const sample = (['current', 'reference'] as const)
      .flatMap((period) => this.#drawn(period).map((pending, turn) => ({ ...pending, turn })))
      .sort((a, b) => a.turn - b.turn);
    let budget: Budget = { caps: { maxCost: this.#judging.maxCost }, spent: NO_SPEND };
    let [done, failed, advisory] = [0, 0, false];
    while (done < sample.length) {
      // One at a time until the judge has answered, so that a judge which is down is not asked for a whole batch.
      const batch = sample.slice(done, done + (this.checks.spend.usd > 0 ? BATCH.answers : 1));
      // A judge is another vendor's model, so it gets no personal data or key from production.
      const answers = batch.map(({ answer }) => scrubbed(answer));
      const graded = await this.#grader.grade({ kind: 'judges', answers, ...budget, maxConcurrency: CONCURRENCY });
      const { grades, halt } = graded;
      budget = graded.budget;
      this.checks.spend = budget.spent;
      for (const [index, grade] of grades.entries())
        if (grade) this.#take(batch[index] as Pending, grade, this.judgedRate);
      advisory ||= grades.some((grade) => grade?.advisory);
      done += grades.filter(Boolean).length;
      failed += grades.filter((grade) => grade?.outcome === 'error').length;
      this.unjudged = failed / Math.max(1, done);
      const isHopeless =
        done >= CONCURRENCY && budget.spent.usd === 0 && grades.every((grade) => grade?.outcome === 'error');
      if (!halt && !isHopeless && !grades.includes(null)) continue;
      const reason = halt?.reason === 'cost' || halt?.reason === 'unpriced' ? halt.reason : 'errors';
      this.notes.push({ kind: 'judge_stopped', reason, count: sample.length - done });
      if (reason !== 'cost') this.unjudged = (failed + sample.length - done) / sample.length;
      break;
    }
    if (!advisory) return;
    this.notes.push({ kind: 'advisory_judge' });
    this.watched.delete(this.judgedRate);
  }
}
