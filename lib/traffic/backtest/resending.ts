// Goes through the sampled requests in their order, a few at a time, until the comparison needs no more.
import { InputError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Aspect } from './aspects.ts';
import type { Drawn, Draws } from './draws.ts';
import { readAspects, shownQuestion } from './readings.ts';
import type { Resendable, WireRequest } from './resend.ts';
import { agreementAmong, type Comparison, type OwnAndCross } from './rule.ts';
import type { Sampled } from './sample.ts';
import type { Resent } from './tally.ts';

/** When production gives nothing but errors on so many, the fault is not in single requests. */
const MOST_FIRST_ERRORS = 8;

interface Setting {
  aspects: readonly Aspect[];
  comparison: Comparison;
  draws: Draws;
  asCandidate(request: Resendable): WireRequest;
  /** Absent when there is no rubric. */
  judge?(sent: readonly JsonObject[], answers: [string, string]): Promise<OwnAndCross | undefined>;
}

export class Resending {
  readonly resent: (Resent & { drawn: Drawn[] })[] = [];
  /** Requests that production itself was refused. */
  refused = 0;
  /** Some free text differed, and nothing could compare it. */
  hasFreeText = false;
  readonly #setting: Setting;

  constructor(setting: Setting) {
    this.#setting = setting;
  }

  async #compareText(
    request: Resendable,
    [, again, first]: Resent['answers'],
    isWanted: boolean,
  ): Promise<OwnAndCross | undefined> {
    const [old, now] = [again.aspects.text, first.aspects.text];
    // Where only one side has free text, the other aspects tell the difference.
    if (!old || !now || old.key === now.key) return agreementAmong();
    if (this.#setting.judge) return isWanted ? this.#setting.judge(request.sent, [old.shown, now.shown]) : undefined;
    this.hasFreeText = true;
    return undefined;
  }

  async #resend({ id, recorded, load }: Sampled, wanted: readonly string[]): Promise<Resent & { drawn: Drawn[] }> {
    const { aspects, draws, asCandidate } = this.#setting;
    const request = load();
    const { sent, original } = request;
    const candidate = asCandidate(request);
    const drawn = await Promise.all([
      draws.answer(`${id} again`, original, sent),
      draws.answer(`${id} first`, candidate, sent),
      draws.answer(`${id} second`, candidate, sent),
    ]);
    const answers: Resent['answers'] = [readAspects(recorded, sent, aspects), ...drawn];
    const agreements: Resent['agreements'] = new Map();
    // An error says nothing of any other aspect, and must not count as agreement on it.
    for (const { kind, name } of aspects.filter(
      (aspect) => aspect.kind === 'error' || !drawn.some(({ failed }) => failed),
    ))
      agreements.set(
        name,
        kind === 'text'
          ? await this.#compareText(request, answers, wanted.includes(name))
          : agreementAmong(...answers.map((answer) => answer.aspects[name]?.key)),
      );
    return { id, question: shownQuestion(sent), answers, agreements, drawn };
  }

  #take({ categories }: Sampled, resent: Resent & { drawn: Drawn[] }): void {
    const { comparison } = this.#setting;
    const [again] = resent.drawn;
    if (again?.isRefused) this.refused++;
    else this.resent.push(resent);
    if (this.refused + this.resent.length === MOST_FIRST_ERRORS && this.resent.every(({ drawn }) => drawn[0]?.failed))
      throw new InputError(
        `The first ${MOST_FIRST_ERRORS} requests all failed on production's own model, so nothing can be compared. ${again?.text}`,
      );
    if (this.hasFreeText) comparison.giveUp('text');
    if (!again?.isRefused) comparison.add(categories, resent.agreements);
  }

  /** Answers are taken in the order of the requests, so a fast reply cannot tilt the verdict. */
  async run(requests: readonly Sampled[], concurrency: number): Promise<void> {
    const pending: (() => Promise<void>)[] = [];
    for (const request of requests) {
      if (pending.length >= concurrency) await pending.shift()?.();
      const wanted = this.#setting.comparison.wanted(request.categories);
      if (wanted.length === 0) continue;
      const resent = this.#resend(request, wanted);
      // Its fault is thrown when its turn comes.
      resent.catch(() => {});
      pending.push(async () => this.#take(request, await resent));
    }
    for (const take of pending) await take();
  }
}
