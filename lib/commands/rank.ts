// Runs `rank`: the same host, runner and journal as a check, with the ranking in place of the gate.

import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { listLooseFiles } from '../checkout/loose-files.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { toList } from '../core/json.ts';
import { ownCommand } from '../core/own-command.ts';
import { pathFrom } from '../core/paths.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { isUnchecked } from '../gate/compare.ts';
import { ranOnModel } from '../gate/proof/sent.ts';
import { replay } from '../gate/ranking/rank.ts';
import type { Policy } from '../model/policy.ts';
import type { Contest } from '../model/ranking.ts';
import type { Trial } from '../model/trial.ts';
import type { Watcher } from '../model/watcher.ts';
import { DOUBTS } from '../report/languages/en/proof.ts';
import { LANGUAGES } from '../report/languages/index.ts';
import { rankPage } from '../report/rank/page.ts';
import { type RankReport, rankJson } from '../report/rank/ranking.ts';
import { findProduction, otherColumns, toEntrant, withModel } from '../run/entrants.ts';
import type { Hosts, Loaded } from '../run/hosts.ts';
import { describeSetup, sideFingerprint } from '../run/identity.ts';
import { withOutput } from '../run/lock.ts';
import { type JournaledSuite, openRun, type Run } from '../run/open.ts';
import type { RunOptions } from '../run/options.ts';
import { describeRankRound } from '../run/progress.ts';
import { mayBeChecked, refuseUnchecked } from '../run/refusals.ts';
import { drawUntil, refuseStop } from '../run/rounds.ts';
import { taggedIds } from '../run/selection.ts';
import { DEFAULT_LABELS } from '../store/columns.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { resolveTerms } from '../store/terms.ts';
import type { Destination } from './output.ts';

export const RANK_FILES = { json: 'rank.json', page: 'rank.html' };

export interface RankOptions extends RunOptions, Destination, Pick<Contest, 'within' | 'by'> {
  models?: string[];
  baseline?: string;
  tag?: string;
}

/** Also gives, for each entrant, the flags with which `check` compares it with production. */
function setUpContest(loaded: Loaded, options: RankOptions): { contest: Contest; flags: Map<string, string[]> } {
  const { models, baseline, tag, within, by } = options;
  const { name, plan } = loaded;
  const production = findProduction(loaded, baseline);
  const others = models?.map((model) => withModel(loaded, production, model)) ?? otherColumns(loaded, production);
  const cases = plan.tests.map((test) => test.case);
  const tagged = taggedIds(cases, cases, tag, name);
  const chosen = plan.tests.filter((test) => tagged.has(test.case.id));
  refuseUnchecked(name, chosen, plan);
  const tests = plan.tests.flatMap((test, place) =>
    tagged.has(test.case.id) && mayBeChecked(test, plan) ? [place] : [],
  );
  const contest = {
    production: toEntrant(production, production, plan, tests),
    entrants: others.map((other) => toEntrant(other, production, plan, tests)),
    within,
    by,
  };
  if (contest.production.cells.length === 0) throw new InputError(`"${production.name}" runs no case of ${name}.`);
  const entrantFlags = (label: string): string[] => [
    ...(baseline ? ['--baseline', baseline] : []),
    ...[models ? '--model' : '--candidate', label],
  ];
  return { contest, flags: new Map(others.map((other) => [other.name, entrantFlags(other.label)])) };
}

/** Models that nothing checks, or that never answer, would all look as good as production. */
function refuseUntested(
  trials: readonly Trial[],
  { production, entrants }: Contest,
  policy: Policy,
  areModels: boolean,
): void {
  const graded = trials.filter(({ outcome }) => outcome !== 'error');
  if (graded.length >= production.cells.length && graded.every((trial) => isUnchecked(trial, policy)))
    throw new InputError(DOUBTS.nothing_blocks([], ''));
  for (const { name, cells } of areModels ? entrants : []) {
    const own = new Set(cells);
    const drawn = graded.filter(({ cell }) => own.has(cell));
    if (drawn.length >= own.size && !ranOnModel(drawn, name)) throw new InputError(DOUBTS.model_not_sent([name], ''));
  }
}

async function removeChoice(out: string): Promise<void> {
  for (const file of Object.values(RANK_FILES)) await rm(join(out, file), { force: true });
}

async function rankSuite(run: Run, hosts: Hosts, options: RankOptions): Promise<RankReport> {
  const { home, watcher } = run;
  const [suite] = run.suites as [JournaledSuite];
  const { journal } = suite;
  const { models, baseline: label = DEFAULT_LABELS.baseline } = options;
  const variants = models && { label, rewrites: models.map((model) => ({ model })) };
  const loaded = await hosts.load(suite.file, home, { variants });
  const { contest, flags } = setUpContest(loaded, options);
  const { plan, checkout } = loaded;
  const { terms } = await resolveTerms({ policy: plan.policy, folder: plan.folder, source: suite.file }, {});
  const apart = [pathFrom(home.root, resolve(options.out))];
  const looseFiles = plan.ownCode ? await listLooseFiles(home, apart) : [];
  const identity = fingerprint([
    contest,
    terms,
    sideFingerprint(loaded, await describeSetup(loaded, apart)),
    [...plan.columns, ...plan.tests].map((each) => each.fingerprint),
  ]);
  const stamp = { suite: identity };
  const runner = await run.startDrawing(suite, hosts, {
    identity,
    looseFiles,
    stamp,
    slices: toList(terms.policy.slices),
    toleratesUnusableCandidates: true,
  });
  const { ranking, halt, draws } = await drawUntil(runner, {
    trials: [...journal.trials],
    next(trials) {
      refuseUntested(trials, contest, terms.policy, models !== undefined);
      return replay(trials, contest, terms);
    },
    onRound: (step) => watcher.onRound(describeRankRound(step.draws, step.testing), journal.spent),
  });
  watcher.signal.throwIfAborted();
  refuseStop(halt);
  return {
    ...ranking(),
    suite: suite.name,
    startedAt: journal.state?.startedAt,
    commit: checkout.commit,
    spend: journal.spent,
    halted: draws.length > 0 ? halt?.reason : undefined,
    checkFor: (name) => ownCommand('check', suite.file, ...(flags.get(name) ?? [])),
  };
}

export function runRank(options: RankOptions, watcher: Watcher): Promise<RankReport> {
  const { out } = options;
  return withOutput(out, async () => {
    await refuseUsersFiles({
      [join(out, RANK_FILES.json)]: OPENINGS.rank,
      [join(out, RANK_FILES.page)]: OPENINGS.page,
    });
    const report = await openRun({ options, watcher, clearConclusion: () => removeChoice(out) }, (run) =>
      run.withHosts((hosts) => rankSuite(run, hosts, options)),
    );
    await writeJson(join(out, RANK_FILES.json), rankJson(report));
    await writeAtomic(join(out, RANK_FILES.page), rankPage(report, LANGUAGES[options.lang ?? 'en']));
    return report;
  });
}
