// Runs `rank`: the same host, runner and journal as a check, with the ranking in place of the gate.

import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { workingCheckout } from '../checkout/checkout.ts';
import { type NamedSuite, namedSuites } from '../checkout/suites.ts';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import { withScratch } from '../core/scratch.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { replay } from '../gate/ranking/rank.ts';
import type { Contest } from '../model/ranking.ts';
import type { Caps } from '../model/spend.ts';
import type { Watcher } from '../model/watcher.ts';
import { PromptfooRunner } from '../promptfoo/runner/runner.ts';
import { LANGUAGES } from '../report/languages/index.ts';
import { rankPage } from '../report/rank/page.ts';
import { type RankReport, rankJson } from '../report/rank/ranking.ts';
import { entrantOf, otherColumns, productionOf, withModel } from '../run/entrants.ts';
import { Hosts, type Loaded } from '../run/hosts.ts';
import { setupOf, sideFingerprint } from '../run/identity.ts';
import { describeRankRound } from '../run/progress.ts';
import { drawUntil, refuseStop } from '../run/rounds.ts';
import { taggedIds } from '../run/selection.ts';
import { DEFAULT_LABELS } from '../store/columns.ts';
import { Journal } from '../store/journal.ts';
import { archiveJournals, JOURNAL_FOLDER } from '../store/journal-files.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { type Destination, hostLockOf, withOutput } from './output.ts';

export const RANK_FILES = { json: 'rank.json', page: 'rank.html' };

export interface RankOptions extends Caps, Destination, Pick<Contest, 'within' | 'by'> {
  suite?: string;
  models?: string[];
  baseline?: string;
  tag?: string;
  maxConcurrency?: number;
  resume?: boolean;
}

/** Also gives, for each entrant, the flags with which `check` compares it with production. */
function contestOf(loaded: Loaded, options: RankOptions): { contest: Contest; flags: Map<string, string[]> } {
  const { models, baseline, tag, within, by } = options;
  const { name, plan } = loaded;
  const production = productionOf(loaded, baseline);
  const others = models?.map((model) => withModel(loaded, production, model)) ?? otherColumns(loaded, production);
  const cases = plan.tests.map((test) => test.case);
  const tagged = taggedIds(cases, cases, tag, name);
  const tests = cases.flatMap(({ id }, place) => (tagged.has(id) ? [place] : []));
  const contest = {
    production: entrantOf(production, production, plan, tests),
    entrants: others.map((other) => entrantOf(other, production, plan, tests)),
    within,
    by,
  };
  if (contest.production.cells.length === 0) throw new InputError(`"${production.name}" runs no case of ${name}.`);
  const flagsOf = (label: string): string[] => [
    ...(baseline ? ['--baseline', baseline] : []),
    ...[models ? '--model' : '--candidate', label],
  ];
  return { contest, flags: new Map(others.map((other) => [other.name, flagsOf(other.label)])) };
}

/** So that no kill can leave an earlier choice looking current. */
async function removeChoice(out: string): Promise<void> {
  for (const file of Object.values(RANK_FILES)) await rm(join(out, file), { force: true });
}

async function rankLoaded(
  suite: NamedSuite,
  loaded: Loaded,
  hosts: Hosts,
  options: RankOptions,
  watcher: Watcher,
): Promise<RankReport> {
  const { contest, flags } = contestOf(loaded, options);
  const { plan, checkout } = loaded;
  const identity = fingerprint([
    contest,
    sideFingerprint(loaded, await setupOf(loaded, checkout, [options.out])),
    [...plan.columns, ...plan.tests].map((each) => each.fingerprint),
  ]);
  const journal = new Journal(join(options.out, JOURNAL_FOLDER));
  if (options.resume) await journal.open();
  if (journal.state && journal.state.identity !== identity)
    throw new InputError(
      `The suite, the models or the options have changed since the run in ${journal.folder}, so its trials are stale. Run without --resume.`,
    );
  if (!journal.state) {
    await archiveJournals(options.out);
    await journal.begin({ identity, startedAt: new Date().toISOString() });
  }
  await journal.load({});
  if (options.resume) await removeChoice(options.out);
  const { maxCalls, maxCost, maxConcurrency } = options;
  const runner = new PromptfooRunner({
    hosts: hosts.all,
    store: journal,
    stamp: { suite: identity },
    caps: { maxCalls, maxCost },
    spent: () => journal.spent,
    onSpend: watcher.onSpend,
    maxConcurrency,
    toleratesUnusableCandidates: true,
  });
  const { ranking, halt, draws } = await drawUntil(runner, {
    trials: [...journal.trials],
    next: (trials) => replay(trials, contest),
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
    checkFor: (name) => ['avalai-eval', 'check', suite.file, ...(flags.get(name) ?? [])],
  };
}

export function runRank(options: RankOptions, watcher: Watcher): Promise<RankReport> {
  const { out, models, baseline: label = DEFAULT_LABELS.baseline } = options;
  return withOutput(out, async () => {
    await refuseUsersFiles({
      [join(out, RANK_FILES.json)]: OPENINGS.rank,
      [join(out, RANK_FILES.page)]: OPENINGS.page,
    });
    // A resume may yet be refused, and then changes nothing.
    if (!options.resume) await removeChoice(out);
    const home = await workingCheckout();
    const [suite] = namedSuites(options.suite ? [options.suite] : [], home.root) as [NamedSuite];
    const report = await withScratch(async (scratch) => {
      const hosts = new Hosts({ home, scratch, watcher, lock: hostLockOf(out) });
      return hosts.closeAfter(async () => {
        const loaded = await hosts.load(suite.file, home, { swap: models && { label, models } });
        return rankLoaded(suite, loaded, hosts, options, watcher);
      });
    });
    await writeJson(join(out, RANK_FILES.json), rankJson(report));
    await writeAtomic(join(out, RANK_FILES.page), rankPage(report, LANGUAGES[options.lang ?? 'en']));
    return report;
  });
}
