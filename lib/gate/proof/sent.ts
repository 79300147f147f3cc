// A change that the report names must have reached the gateway.
import type { Setup } from '../../model/change.ts';
import type { ColumnPair } from '../../model/comparison.ts';
import type { Doubt } from '../../model/doubt.ts';
import type { Pair, Trial } from '../../model/trial.ts';
import { opensDifferently } from '../changes/sent.ts';
import { describedSides } from '../changes/setups.ts';

/** The providers whose calls the pack sees. */
const SEEN = /^(avalai:|package:promptfoo-avalai:)(chat|responses|messages|gemini|app)\b/i;

/** Whether these trials were answered by this model, and by it alone where a rewrite was to set it. */
export function ranOnModel(trials: readonly Trial[], model: string): boolean {
  const graded = trials.filter(({ outcome }) => outcome !== 'error');
  const named = ({ rewritten, labels }: Trial): boolean =>
    rewritten === undefined ? labels?.model === model : rewritten > 0;
  return graded.length === 0 || (graded.some(named) && !graded.some(({ unrewritten }) => unrewritten));
}

export function sentDoubts(column: ColumnPair, setups: Pair<Setup> = {}): Doubt[] {
  const [before, after] = describedSides(column, setups).map((side) => side?.settings);
  if (!before || !after || !SEEN.test(after.id ?? '')) return [];
  const trials = column.cases.flatMap(({ candidate }) => candidate.all);
  const doubt = (kind: Doubt['kind'], name: string): Doubt => ({
    kind,
    subject: { kind: 'provider', name, before: before[name], after: after[name] },
    detail: after[name],
  });
  const { model, promptConfig } = after;
  // A plain results file has the model as the suite wrote it, which may be a template.
  const isModelLost = model && model !== before.model && !model.includes('{{') && !ranOnModel(trials, model);
  const isConfigLost =
    promptConfig !== before.promptConfig && trials.some(({ sent }) => sent) && !opensDifferently(column);
  return [
    ...(isModelLost ? [doubt('model_not_sent', 'model')] : []),
    ...(isConfigLost ? [doubt('config_not_sent', 'promptConfig')] : []),
  ];
}
