// What changed from one run to the next.
import type { SetupMark } from '../../model/history.ts';
import type { Stage } from './follow.ts';
import type { PastRun } from './run.ts';

function listed(names: Iterable<string>): string {
  return [...new Set(names)].sort().join(', ');
}

/** The runs in which a value differs from the last one that was known. */
function findSetupChanges(
  stages: readonly Stage[],
  valueIn: (stage: Stage) => string | undefined,
): { run: number; before: string; after: string }[] {
  const known = stages.map((stage) => ({ run: stage.run, after: valueIn(stage) ?? '' })).filter(({ after }) => after);
  return known.flatMap(({ run, after }, index) => {
    const before = known[index - 1]?.after ?? after;
    return before === after ? [] : [{ run, before, after }];
  });
}

/** The runs in which no case is set up as it last was, though the cases themselves are the same. */
function setupChanges(stages: readonly Stage[]): number[] {
  const keys = new Map<unknown, string>();
  return stages.flatMap(({ run, parts }) => {
    const same: boolean[] = [];
    for (const { case: name, key } of parts.flatMap(({ cells }) => cells)) {
      if (!key) continue;
      if (keys.has(name)) same.push(keys.get(name) === key);
      keys.set(name, key);
    }
    return same.length > 0 && !same.includes(true) ? [run] : [];
  });
}

/** The same request, answered by another model. A gateway that shares it among known models has not changed. */
function servedChanges(stages: readonly Stage[], runs: readonly PastRun[]): SetupMark[] {
  const known = new Map<string, { last: string[]; peers: Set<string> }>();
  return stages.flatMap(({ run, parts: [{ suite }] }) => {
    const own = runs[run]?.servings.filter((serving) => serving.suite === suite) ?? [];
    return [...Map.groupBy(own, ({ model, route }) => `${model}\n${route}`)].flatMap(([request, same]): SetupMark[] => {
      const now = same.map(({ served }) => served);
      const { last, peers } = known.get(request) ?? { last: now, peers: new Set(now) };
      const kept = now.some((name) => peers.has(name));
      const changed = now.some((name) => !peers.has(name));
      known.set(request, { last: now, peers: new Set(kept ? [...peers, ...now] : now) });
      const model = same[0]?.model ?? '';
      return changed ? [{ run, kind: 'served_model', model, before: listed(last), after: listed(now) }] : [];
    });
  });
}

/** `others` are the models that only the suite's other tracks ask for. */
export function findMarks(
  stages: readonly Stage[],
  runs: readonly PastRun[],
  others: ReadonlySet<string>,
): SetupMark[] {
  const modelsIn = ({ parts }: Stage): string => listed(parts.flatMap(({ models }) => models));
  // Only the pack's providers record their model. For another, its name is all that is known.
  const models = stages.some(modelsIn)
    ? findSetupChanges(stages, modelsIn)
    : findSetupChanges(stages, ({ parts }) => parts[0].provider);
  const prompts = [
    ...findSetupChanges(stages, ({ parts }) => parts[0].prompt),
    ...findSetupChanges(stages, ({ parts }) => parts[0].template),
  ];
  const explained = new Set([...models, ...prompts].map(({ run }) => run));
  const marks: SetupMark[] = [
    ...models.map((change) => ({ kind: 'model', ...change }) as const),
    ...servedChanges(stages, runs).filter((mark) => !('model' in mark && others.has(mark.model))),
    ...[...new Set(prompts.map(({ run }) => run))].map((run) => ({ kind: 'prompt', run }) as const),
    ...setupChanges(stages).flatMap((run) => (explained.has(run) ? [] : [{ kind: 'setup', run } as const])),
    ...findSetupChanges(stages, ({ run }) => runs[run]?.commit).map(
      (change) => ({ kind: 'commit', ...change }) as const,
    ),
  ];
  return marks.sort((a, b) => a.run - b.run);
}
