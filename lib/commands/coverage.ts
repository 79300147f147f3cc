// `coverage`: run each case once to see the prompt, search for the rules that the cases need, and check the rest.
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { listLooseFiles } from '../checkout/loose-files.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { toList } from '../core/json.ts';
import { pathFrom } from '../core/paths.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { unfinishedDraws } from '../gate/allocate.ts';
import { isUnchecked } from '../gate/compare.ts';
import type { Coverage, RuleCoverage } from '../model/coverage.ts';
import type { Draw, Halt, Runner } from '../model/draw.ts';
import type { Trial } from '../model/trial.ts';
import type { Watcher } from '../model/watcher.ts';
import type { PlannedCell } from '../promptfoo/runner/plan.ts';
import { coveragePage } from '../report/coverage/page.ts';
import { coverageJson } from '../report/coverage/summary.ts';
import { LANGUAGES } from '../report/languages/index.ts';
import { draftCases, refuseNoDataset } from '../run/draft.ts';
import { textFinder } from '../run/find-text.ts';
import type { Hosts, Loaded } from '../run/hosts.ts';
import { describeSetup, sideFingerprint } from '../run/identity.ts';
import { withOutput } from '../run/lock.ts';
import { type JournaledSuite, openRun, type Run } from '../run/open.ts';
import type { RunOptions } from '../run/options.ts';
import { refuseFaultyCases } from '../run/refusals.ts';
import { drawUntil, refuseStop } from '../run/rounds.ts';
import { caseValues, readSeen } from '../run/seen.ts';
import { listCells, taggedIds } from '../run/selection.ts';
import { Cover } from '../search/cover.ts';
import { type Rules, readRules } from '../search/rules.ts';
import { type Search, stepwise } from '../search/steps.ts';
import { DEFAULT_LABELS, labelled } from '../store/columns.ts';
import type { Journal } from '../store/journal.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { resolvePolicy } from '../store/terms.ts';
import { oneLine, plural } from '../text/display.ts';
import { scrub } from '../text/personal/scrub.ts';
import { splitPieces } from '../text/pieces.ts';
import type { Destination } from './output.ts';

export const COVERAGE_FILES = { json: 'coverage.json', page: 'coverage.html' };
/** The calls grow with the rules that are guarded, and nobody reads a longer report. */
const MAX_RULES = 500;

export interface CoverageOptions extends RunOptions, Destination {
  /** The label of the column whose prompt is read. */
  candidate?: string;
  tag?: string;
  draft?: boolean;
  draftModel?: string;
}

/** One cell for each case, all of one column. */
function chooseCells(loaded: Loaded, { candidate, tag }: CoverageOptions): PlannedCell[] {
  const { name, plan } = loaded;
  const isLone = plan.columns.length === 1 && candidate === undefined;
  const columns = isLone
    ? plan.columns
    : labelled(loaded, candidate ?? DEFAULT_LABELS.baseline, 'Name one with --candidate.');
  if (columns.length > 1)
    throw new InputError(
      `${name} has ${columns.length} columns of that name. Give one of them its own label, and name it with --candidate.`,
    );
  const unseen = plan.models.find(
    ({ role, route, provider }) =>
      role === 'provider' && provider === columns[0]?.place[0] && /^(other|replay)$/.test(route),
  );
  if (unseen)
    throw new InputError(
      `The requests of "${unseen.label}" do not pass through this pack, so no rule can be deleted from them. Use Chat, Responses, Messages, Gemini or App.`,
    );
  const cases = plan.tests.map((test) => test.case);
  const tagged = taggedIds(cases, cases, tag, name);
  const cells = listCells({ candidate: { ...loaded, columns } }).filter(({ test }) => tagged.has(test.case.id));
  return [...new Map(cells.map((cell) => [cell.test.case.id, cell])).values()];
}

function refuseUnreadable(first: readonly Trial[], suite: string): void {
  const [answered] = first.filter(({ outcome }) => outcome !== 'error');
  if (!answered) throw new InputError(`No case of ${suite} could be graded: ${oneLine(first[0]?.error ?? '', 500)}`);
  if (first.every(({ sent }) => !sent))
    throw new InputError(
      'The program made no call through the recorder, so its prompt was not seen. Have it take its base URL and key from the environment.',
    );
}

function refuseSize(rules: number): void {
  if (rules > MAX_RULES)
    throw new InputError(
      `The prompt has ${rules} sentences and list items, and the limit is ${MAX_RULES}. Cover a part of it, in a suite of its own.`,
    );
}

/** Each case once, with the whole prompt. One case goes first, so that a prompt which is too large costs one trial. */
async function drawFirst(
  runner: Runner,
  journal: Journal,
  cells: readonly PlannedCell[],
  run: Run,
): Promise<{ first: Trial[]; halt?: Halt }> {
  const planned = cells.map(
    ({ id }): Draw => ({ cell: id, side: 'candidate', round: 1, purpose: 'screen', copy: 0, attempt: 0 }),
  );
  const { trials, halt } = await drawUntil(runner, {
    trials: [...journal.trials],
    next(drawn) {
      const prompts = new Set(drawn[0]?.sent?.requests.map(({ instructions }) => instructions));
      refuseSize(
        new Set([...prompts].flatMap(splitPieces).flatMap(({ text, isHeading }) => (isHeading ? [] : text))).size,
      );
      return { draws: unfinishedDraws(drawn.length === 0 ? planned.slice(0, 1) : planned, drawn) };
    },
    onRound: ({ draws }) => run.watcher.onRound(`Reading the prompt: ${plural(draws.length, 'trial')}`, run.spent),
  });
  const byCell = Map.groupBy(trials, ({ cell }) => cell);
  return { first: cells.flatMap(({ id }) => byCell.get(id)?.at(-1) ?? []), halt };
}

async function coverSuite(run: Run, hosts: Hosts, options: CoverageOptions): Promise<Coverage> {
  const { home, watcher } = run;
  const [suite] = run.suites as [JournaledSuite];
  const { journal, searchJournal } = suite;
  const loaded = await hosts.load(suite.file, home);
  const { plan } = loaded;
  const cells = chooseCells(loaded, options);
  await refuseFaultyCases(loaded, hosts, cells);
  if (options.draft) refuseNoDataset(plan);
  const policy = await resolvePolicy({ policy: plan.policy, source: suite.file }, {});
  const apart = [options.out, ...plan.datasets].map((path) => pathFrom(home.root, resolve(path)));
  const identity = fingerprint([
    sideFingerprint(loaded, await describeSetup(loaded, apart)),
    policy,
    cells.map(({ test, column }) => test.fingerprint + column.fingerprint),
  ]);
  const [stamp, slices] = [{ suite: identity }, toList(policy.slices)];
  const looseFiles = plan.ownCode ? await listLooseFiles(home, apart) : [];
  let { first, halt } = await drawFirst(
    await run.startDrawing(suite, hosts, { identity, looseFiles, stamp, slices }),
    journal,
    cells,
    run,
  );
  watcher.signal.throwIfAborted();
  refuseStop(halt);
  if (!halt) refuseUnreadable(first, suite.file);

  const seen = await readSeen(journal, new Set(cells.map(({ id }) => id)));
  first = first.filter(({ cell = '' }) => seen.has(cell));
  const find = await textFinder(loaded);
  const rules: Rules = readRules(
    first.map((trial) => ({ trials: seen.get(trial.cell ?? '') ?? [], values: caseValues([trial]) })),
    (text) => find(text)?.file,
  );
  refuseSize(rules.texts.length);
  if (!halt && rules.texts.length === 0)
    throw new InputError(`The cases of ${suite.file} share no sentence of instructions, so there is no rule to cover.`);
  const cases = first.map((trial, index) => ({ first: trial, rules: rules.byCase[index] ?? [] }));
  const checked = cases.filter((each) => !isUnchecked(each.first, policy));
  const cover = new Cover(checked, policy);

  const runner = await run.startSearch(suite, hosts, { stamp, slices }, [
    rules.byCase,
    first.map(({ outcome }) => outcome),
  ]);
  let nextRound = 1;
  const draw = async (search: Search<void>): Promise<Halt | undefined> => {
    const drawn = await drawUntil(runner, {
      trials: [...searchJournal.trials],
      next: stepwise(search, nextRound),
      onRound: ({ draws }) =>
        watcher.onRound(
          `${cover.found.size} of ${plural(rules.texts.length, 'rule')} decided: ${plural(draws.length, 'trial')}`,
          run.spent,
        ),
    });
    nextRound = drawn.round;
    watcher.signal.throwIfAborted();
    return drawn.draws.length > 0 ? drawn.halt : undefined;
  };
  halt ??= await draw(cover.search());
  const covered = rules.texts.map((text): RuleCoverage => {
    // With no check that can fail, no trial is needed to know it.
    const isUnreached = !halt && first.length === cells.length && !checked.some((each) => each.rules.includes(text));
    return {
      text,
      ...(cover.found.get(text) ?? { status: isUnreached ? 'unguarded' : 'undecided', cases: [] }),
      ...find(text, ''),
    };
  });
  const drafting = { plan, cells: new Map(cells.map((cell) => [cell.id, cell])), cases, options, draw };
  const drafted =
    options.draft && !halt
      ? await draftCases(run, suite, { rules: covered, prompts: rules.prompts }, drafting)
      : undefined;
  halt ??= drafted?.halt;
  refuseStop(halt);
  return {
    suite: suite.name,
    startedAt: journal.state?.startedAt,
    commit: home.commit,
    ...scrub({ prompts: rules.prompts }),
    rules: covered.map((rule) => ({ ...rule, text: scrub(rule.text) })),
    cases: checked.length,
    titles: new Map(first.map(({ case: { id, title } }) => [id, title ?? id])),
    failing: checked.filter((each) => each.first.outcome === 'fail').length,
    spend: run.spent,
    halted: halt?.reason,
    simulated: first.some(({ labels }) => labels?.simulated),
    drafts: drafted?.drafts,
  };
}

export function runCoverage(options: CoverageOptions, watcher: Watcher): Promise<Coverage> {
  const [json, page] = [join(options.out, COVERAGE_FILES.json), join(options.out, COVERAGE_FILES.page)];
  const clearConclusion = async (): Promise<void> =>
    void (await Promise.all([json, page].map((path) => rm(path, { force: true }))));
  return withOutput(options.out, async () => {
    await refuseUsersFiles({ [json]: OPENINGS.coverage, [page]: OPENINGS.page });
    const coverage = await openRun({ options, watcher, clearConclusion }, (run) =>
      run.withHosts((hosts) => coverSuite(run, hosts, options)),
    );
    await writeJson(json, coverageJson(coverage));
    await writeAtomic(page, coveragePage(coverage, LANGUAGES[options.lang ?? 'en']));
    return coverage;
  });
}
