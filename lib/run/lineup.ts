// Loads the two sides of one suite, without calling a model.

import { type Checkout, findCheckout, resolveLinks } from '../checkout/checkout.ts';
import { refuseBorrowedWorkspaces } from '../checkout/dependencies.ts';
import type { MergeBase } from '../checkout/merge-base.ts';
import { type NamedSuite, namedSuites } from '../checkout/suites.ts';
import { readDocument } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { asObject, isObject } from '../core/json.ts';
import { isInside } from '../core/paths.ts';
import type { Note } from '../model/note.ts';
import type { Trial } from '../model/trial.ts';
import type { Background } from '../model/verdict.ts';
import type { Watcher } from '../model/watcher.ts';
import { columnsAgainst, columnsAtCommit, columnsWithin, DEFAULT_LABELS, hasLabel } from '../store/columns.ts';
import { readSaved, type Saved, type SavedSide, toSavedSide } from '../store/results.ts';
import { resolvePolicy } from '../store/terms.ts';
import { type Baseline, chooseBaseline } from './baseline.ts';
import { findProduction, withModel } from './entrants.ts';
import type { Hosts, Loaded } from './hosts.ts';
import type { CheckOptions } from './options.ts';
import { type ChangedFiles, withFilesPaired } from './side-files.ts';

/** What the suites of one check share. */
export interface Surroundings {
  home: Checkout;
  watcher: Watcher;
  options: CheckOptions;
  mergeBase?: MergeBase;
  suiteCount: number;
  /** The names of the only cases to run in the suite of this name. */
  chosenIn?(suite: string): readonly string[] | undefined;
}

export interface Lineup extends Pick<Background, 'baselinePolicy' | 'untestedDependencies'> {
  kind: Baseline['kind'];
  candidate: Loaded;
  /** A baseline that can be drawn, or one that is stored. A suite that is new on the branch has neither. */
  baseline?: Loaded;
  stored?: SavedSide & { saved: Saved; chosen: Trial[] };
  notes: Note[];
  /** Set when the sides run in two checkouts. */
  changedFiles?: ChangedFiles;
}

/** A suite that holds its policy as plain data need not be loaded for it, so that the two sides load side by side. */
async function readSetup(
  { file }: NamedSuite,
  ours: Promise<Loaded>,
  options: CheckOptions,
): Promise<string | undefined> {
  const { metadata = {} } = asObject(await readDocument(file).catch(() => ({ metadata: '' })));
  const isPlain =
    /\.(ya?ml|json)$/.test(file) && isObject(metadata) && !/\$ref|file:\/\/|\{\{|<</.test(JSON.stringify(metadata));
  const policy = isPlain ? asObject(metadata).gate : (await ours).plan.policy;
  return (await resolvePolicy({ policy, source: file }, options)).setup;
}

async function againstRef(
  suite: NamedSuite,
  ours: Promise<Loaded>,
  exported: MergeBase,
  hosts: Hosts,
  { options, watcher, home }: Surroundings,
): Promise<Lineup> {
  if (!isInside(home.root, resolveLinks(suite.file)))
    throw new InputError(
      `${suite.file} is outside ${home.root}, so --against has no baseline for it. Run the check in its own repository.`,
    );
  const given = namedSuites(options.suites, home.root).map(({ path }) => path);
  const deletedSuites = exported.deletedBeside(suite.path, given);
  if (!exported.findCounterpart(suite.file)) {
    const candidate = await ours;
    const columns = columnsAtCommit(candidate, candidate, { candidate: options.candidate }).candidate;
    const notes: Note[] = [{ kind: 'no_baseline', ref: exported.ref }];
    return { kind: 'ref', candidate: { ...candidate, columns, around: { deletedSuites } }, notes };
  }
  const setup = await readSetup(suite, ours, options);
  const base = setup === undefined ? exported : await exported.withSetup(setup, watcher);
  const { notes, untested } = await base.prepare(ours, watcher);
  const name = `${suite.file} as it is on ${base.ref}${setup ? '' : ' (with its committed files only: the policy\'s "setup" can build more)'}`;
  const theirs = hosts.load(base.findCounterpart(suite.file) as string, base.checkout, { name });
  theirs.catch(() => {});
  const { candidate, baseline, changedFiles } = await withFilesPaired({
    candidate: await ours,
    baseline: await theirs,
  });
  chooseBaseline(options, (label) => hasLabel(baseline, label));
  const columns = columnsAtCommit(baseline, candidate, options);
  const policy = options.policy && (base.findCounterpart(options.policy) ?? options.policy);
  return {
    kind: 'ref',
    candidate: { ...candidate, columns: columns.candidate, around: { ...candidate.around, deletedSuites } },
    baseline: { ...baseline, columns: columns.baseline },
    baselinePolicy: await resolvePolicy(
      { policy: baseline.plan.policy, source: baseline.name },
      { ...options, policy },
    ),
    untestedDependencies: untested,
    changedFiles,
    notes,
  };
}

async function againstSuite(
  path: string,
  ours: Loaded,
  hosts: Hosts,
  { options, home }: Surroundings,
): Promise<Lineup> {
  const checkout = await findCheckout(path, ours.file, home);
  if (ours.plan.ownCode) refuseBorrowedWorkspaces({ home: home.root, root: checkout.root });
  const { baseline, candidate, changedFiles } = await withFilesPaired({
    baseline: await hosts.load(path, checkout),
    candidate: ours,
  });
  const columns = columnsAgainst(baseline, candidate, options.candidate);
  return {
    kind: 'suite',
    changedFiles,
    candidate: { ...candidate, columns: columns.candidate },
    baseline: { ...baseline, columns: columns.baseline },
    baselinePolicy: await resolvePolicy({ policy: baseline.plan.policy, source: path }, options),
    notes: [],
  };
}

async function againstStored(
  path: string,
  suite: NamedSuite,
  candidate: Loaded,
  label: string | undefined,
): Promise<Lineup> {
  const saved = await readSaved(path);
  const side = toSavedSide(saved, suite);
  const source = { name: saved.path, columns: [...new Set(side.trials.map(({ column }) => column))] };
  const columns = columnsAgainst(source, candidate, label);
  const chosen = side.trials.filter(({ column }) => columns.baseline.includes(column));
  return {
    kind: 'stored',
    candidate: { ...candidate, columns: columns.candidate },
    stored: { ...side, saved, chosen },
    notes: [],
  };
}

/** The candidate is the baseline's provider with another model. */
async function withOtherModel(
  model: string,
  suite: NamedSuite,
  hosts: Hosts,
  { options, home }: Surroundings,
): Promise<Lineup> {
  const variants = { label: options.baseline ?? DEFAULT_LABELS.baseline, rewrites: [{ model }] };
  const loaded = await hosts.load(suite.file, home, { variants });
  const production = findProduction(loaded, options.baseline);
  return {
    kind: 'label',
    candidate: { ...loaded, columns: withModel(loaded, production, model).columns },
    baseline: { ...loaded, columns: production.columns },
    notes: [],
  };
}

export async function lineUp(suite: NamedSuite, hosts: Hosts, surroundings: Surroundings): Promise<Lineup> {
  const { options, home, mergeBase } = surroundings;
  if (options.model !== undefined) return withOtherModel(options.model, suite, hosts, surroundings);
  const ours = hosts.load(suite.file, home);
  // Against a ref the two sides load at the same time, and a fault of ours is reported when it is awaited.
  ours.catch(() => {});
  if (mergeBase) return againstRef(suite, ours, mergeBase, hosts, surroundings);
  const candidate = await ours;
  const baseline = chooseBaseline(options, (label) => hasLabel(candidate, label));
  if (baseline.kind === 'suite') return againstSuite(baseline.path, candidate, hosts, surroundings);
  if (baseline.kind === 'stored') return againstStored(baseline.path, suite, candidate, options.candidate);
  const columns = columnsWithin(
    candidate,
    options,
    'compare with a git ref (--against main), another suite or stored results',
  );
  return {
    kind: 'label',
    candidate: { ...candidate, columns: columns.candidate },
    baseline: { ...candidate, columns: columns.baseline },
    notes: [],
  };
}
