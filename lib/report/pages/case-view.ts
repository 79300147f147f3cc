import { diffArrays } from 'diff';
import { canonicalJson } from '../../core/hash.ts';
import { asText } from '../../core/json.ts';
import type { CaseResult } from '../../model/comparison.ts';
import { caseTitle } from '../../model/comparison.ts';
import type { Step } from '../../model/transcript.ts';
import { SIDES } from '../../model/trial.ts';
import { shorten } from '../../text/display.ts';
import { examples, faultsOf, scoresOf, status } from '../cases.ts';
import { tallies } from '../sentences/words.ts';

interface Piece {
  text: string;
  changed: boolean;
}

interface StepView {
  who: string;
  text: string;
  result?: string;
  failed?: boolean;
  firstDifference: boolean;
}

const MAX_STEPS = 200;

/** Whole words are marked, never letters: a mark inside a Persian word would break its joins. */
function markDifferences(before: string | undefined, after: string | undefined): [Piece[], Piece[]] {
  const words = (text = ''): string[] => text.split(/(\s+)/);
  const whole = (text = ''): Piece[] => [
    { text, changed: before !== undefined && after !== undefined && before !== after },
  ];
  const changes =
    before === undefined || after === undefined || before === after
      ? undefined
      : diffArrays(words(before), words(after), { maxEditLength: 200 });
  if (!changes) return [whole(before), whole(after)];
  const side = (other: 'added' | 'removed'): Piece[] =>
    changes
      .filter((change) => !change[other])
      .map((change) => ({ text: change.value.join(''), changed: change.added || change.removed }));
  return [side('added'), side('removed')];
}

/** Two models never word a message alike, so the first differing action is looked for before any wording. */
function firstDifference(before: readonly Step[], after: readonly Step[]): number {
  const action = (step: Step | undefined): string =>
    step?.type === 'call' ? canonicalJson([step.name, step.arguments, step.result]) : String(step?.role);
  const places = Array.from({ length: Math.max(before.length, after.length) }, (_, index) => index);
  return (
    places.find((index) => action(before[index]) !== action(after[index])) ??
    places.find((index) => canonicalJson(before[index]) !== canonicalJson(after[index])) ??
    -1
  );
}

function timeline(steps: readonly Step[], marked: number): { start: number; steps: StepView[]; more: number } {
  const start = Math.max(0, marked - MAX_STEPS / 2);
  const views = steps.slice(start, start + MAX_STEPS).map((step, index): StepView => {
    const firstDifference = start + index === marked;
    if (step.type === 'message') return { who: step.role, text: shorten(step.text, 600), firstDifference };
    const result = step.result === undefined ? 'not run' : shorten(step.result, 600);
    return { who: step.name, text: shorten(asText(step.arguments), 600), result, failed: step.failed, firstDifference };
  });
  return { start: start + 1, steps: views, more: Math.max(0, steps.length - start - MAX_STEPS) };
}

export function caseView(result: CaseResult): object {
  const shown = examples(result);
  const outputs = markDifferences(shown.baseline?.detail?.output, shown.candidate?.detail?.output);
  const steps = SIDES.map((side) => shown[side]?.detail?.transcript?.steps ?? []);
  const marked = shown.baseline && shown.candidate ? firstDifference(steps[0] ?? [], steps[1] ?? []) : -1;
  const sides = SIDES.map((name, index) => ({
    name,
    ran: shown[name] !== undefined,
    trials: result[name].all.slice(0, 100).map(({ outcome, purpose }) => ({ outcome, fresh: purpose !== 'screen' })),
    output: outputs[index],
    scores: scoresOf(shown[name]),
    faults: faultsOf(shown[name]),
    requestIds: shown[name]?.requestIds?.join(' '),
    timeline: timeline(steps[index] ?? [], marked),
  }));
  const { description, input } = (shown.candidate ?? shown.baseline)?.detail ?? {};
  const { id, change, effect, risk, version, approval, candidate } = result;
  return {
    id,
    title: caseTitle(result),
    change,
    effect,
    risk,
    version,
    approval,
    failing: candidate.passes < candidate.trials,
    status: status(result),
    tallies: tallies(result),
    description,
    input,
    sides,
  };
}
