// The commits of a branch, as suspects, and a runner that draws a case in the tree of any of them.
import { commitsSince, filesChanged } from '../checkout/git.ts';
import type { MergeBase } from '../checkout/merge-base.ts';
import { InputError } from '../core/errors.ts';
import type { Edit } from '../model/cause.ts';
import type { Draw, Runner } from '../model/draw.ts';
import type { Trial } from '../model/trial.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import { cellId } from '../promptfoo/runner/runner.ts';
import type { Hosts, Loaded } from './hosts.ts';
import type { Surroundings } from './lineup.ts';
import type { PreparedSuite } from './prepare.ts';

export async function listCommits({ home, mergeBase }: Surroundings): Promise<Edit[]> {
  let before = mergeBase?.checkout.commit;
  if (!before) return [];
  const edits: Edit[] = [];
  for (const { commit, subject } of [
    ...(await commitsSince(home.root, before)),
    { commit: undefined, subject: 'uncommitted work' },
  ]) {
    const files: string[] = await filesChanged(home.root, before, commit);
    if (files.length > 0 || (!commit && edits.length === 0))
      edits.push({
        kind: 'commit',
        name: subject,
        before,
        after: commit,
        commit,
        file: files.length === 1 ? files[0] : undefined,
      });
    before = commit ?? before;
  }
  return edits;
}

/** The same version of the case, in the column of the same place. */
function findCell({ index, plan }: Loaded, { test: wanted, column }: PlannedCell): string | undefined {
  const test = plan.tests.findIndex(
    ({ case: found }) => found.id === wanted.case.id && found.version === wanted.case.version,
  );
  const own = plan.tests[test]?.columns ?? [];
  const alike = own.filter((place) => plan.columns[place]?.provider === column.provider);
  const [place] =
    alike.length === 1
      ? alike
      : own.length === 1
        ? own
        : alike.filter((each) => plan.columns[each]?.place[1] === column.place[1]);
  return place === undefined ? undefined : cellId(index, test, place);
}

/** A draw in a tree that lacks the case, or whose suite does not load, is an error that costs nothing. */
export function acrossCommits(
  runner: Runner,
  { lineup, terms, cellsById }: PreparedSuite,
  hosts: Hosts,
  { mergeBase, watcher }: Surroundings,
): Runner {
  const trees = new Map<string, Loaded | undefined>();
  const load = async (commit: string): Promise<Loaded | undefined> => {
    watcher.onStep(`Trying the commit ${commit.slice(0, 10)}`);
    const tree = await (mergeBase as MergeBase).at(commit, terms.policy.setup, watcher.signal);
    await tree.prepare(Promise.resolve(lineup.candidate), watcher);
    const suite = tree.findCounterpart(lineup.candidate.file);
    return suite ? hosts.load(suite, tree.checkout, { mayFail: true }) : undefined;
  };
  const unusable = (error: unknown): undefined => {
    watcher.signal.throwIfAborted();
    if (!(error instanceof InputError)) throw error;
  };
  return {
    async draw(draws) {
      const [placed, errors]: [Draw[], Trial[]] = [[], []];
      for (const draw of draws) {
        const { commit, side, round, purpose, copy } = draw;
        if (commit && !trees.has(commit)) trees.set(commit, await load(commit).catch(unusable));
        const [tree, own] = [trees.get(commit ?? ''), cellsById.get(draw.cell) as PlannedCell];
        const cell = commit ? tree && findCell(tree, own) : draw.cell;
        if (cell) placed.push({ ...draw, cell });
        else
          errors.push({
            case: own.test.case,
            column: own.column,
            outcome: 'error',
            checks: [],
            side,
            round,
            purpose,
            copy,
          });
      }
      const { trials, halt } = await runner.draw(placed);
      return { trials: [...trials, ...errors], halt };
    },
  };
}
