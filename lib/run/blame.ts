// `--blame`: after a block, the search for its cause. It has a journal of its own, so no verdict rests on its trials.
import { leaves, tryJson } from '../core/json.ts';
import { gate } from '../gate/gate.ts';
import type { Cause, Edit } from '../model/cause.ts';
import type { CaseResult, CaseSide } from '../model/comparison.ts';
import type { SuiteTrials } from '../model/verdict.ts';
import { blame } from '../search/blame.ts';
import { listEdits, type Seen } from '../search/edits.ts';
import { stepwise } from '../search/steps.ts';
import { listTargets } from '../search/targets.ts';
import { plural } from '../text/display.ts';
import { scrub } from '../text/personal/scrub.ts';
import { acrossCommits, listCommits } from './commits.ts';
import { type Place, textFinder } from './find-text.ts';
import type { Hosts } from './hosts.ts';
import type { Lineup, Surroundings } from './lineup.ts';
import type { JournaledSuite, Run } from './open.ts';
import type { PreparedSuite } from './prepare.ts';
import { drawUntil } from './rounds.ts';
import { caseValues, readSeen } from './seen.ts';

/** The texts by which a part of a request is found in a file, the most telling first. */
function searchTexts({ kind, name }: Edit, own: string, other = ''): string[] {
  if (kind === 'instruction' || kind === 'model') return [own];
  if (kind === 'parameter') return [`${name} ${own}`, name];
  const theirs = leaves(tryJson(other));
  return [
    ...leaves(tryJson(own)).flatMap((leaf) =>
      typeof leaf === 'string' && /\s/.test(leaf) && !theirs.includes(leaf) ? leaf : [],
    ),
    name,
  ];
}

async function withPlaces(causes: readonly Cause[], { baseline, candidate, changedFiles }: Lineup): Promise<Cause[]> {
  const changed = [...(changedFiles?.keys() ?? [])];
  const [inOurs, inTheirs] = [await textFinder(candidate, changed), await textFinder(baseline ?? candidate, changed)];
  const findPlace = (edit: Edit): Place | undefined => {
    const [find, own = '', other] =
      edit.after === undefined ? [inTheirs, edit.before] : [inOurs, edit.after, edit.before];
    return searchTexts(edit, own, other)
      .map((text) => find(text, other ?? ''))
      .find(Boolean);
  };
  const shown = (edit: Edit): Edit => {
    if (edit.kind === 'commit') return edit;
    // A program may put a customer's details into its requests, and a cause is printed and posted.
    const [before, after] = scrub([edit.before, edit.after]);
    return { ...edit, before, after, ...findPlace(edit) };
  };
  return causes.map((cause) => ({ ...cause, edits: cause.edits.map(shown) }));
}

/** Undefined when the suite is not blocked. */
export async function findCauses(
  run: Run,
  {
    suite,
    prepared,
    hosts,
    surroundings,
  }: { suite: JournaledSuite; prepared: PreparedSuite; hosts: Hosts; surroundings: Surroundings },
  trials: SuiteTrials,
): Promise<Cause[] | undefined> {
  const verdict = gate(trials, prepared.terms);
  if (verdict.verdict !== 'block') return undefined;
  const targets = listTargets(verdict);
  const cases = targets.flatMap((target) => target.cases);
  const cellsOn = ({ all }: CaseSide): string[] => [...new Set(all.flatMap(({ cell }) => cell ?? []))];
  const seen = await readSeen(
    suite.journal,
    new Set(cases.flatMap(({ baseline, candidate }) => [baseline, candidate].flatMap(cellsOn))),
  );
  const seenOn = (side: CaseSide): Seen[] => cellsOn(side).flatMap((cell) => seen.get(cell) ?? []);
  const edits = new Map(
    cases.map((result) => [
      result,
      listEdits(seenOn(result.baseline), seenOn(result.candidate), caseValues(result.candidate.all)),
    ]),
  );
  const commits = prepared.lineup.baseline ? await listCommits(surroundings) : [];
  const { search, causes } = blame({ targets, commits, edits: (result: CaseResult) => edits.get(result) ?? [] });

  const premises = [targets.map((target) => [target.rates, target.cases.map(({ id }) => id)]), commits];
  const runner = await run.startSearch(suite, hosts, prepared, premises);
  await drawUntil(acrossCommits(runner, prepared, hosts, surroundings), {
    trials: [...suite.searchJournal.trials],
    next: stepwise(search),
    onRound: ({ draws }) => run.watcher.onRound(`Looking for the cause: ${plural(draws.length, 'trial')}`, run.spent),
  });
  run.watcher.signal.throwIfAborted();
  const found = await withPlaces(causes(), prepared.lineup);
  return found.length > 0 ? found : [{ cases: [], status: 'not_found', edits: [], why: 'nothing_to_undo' }];
}
