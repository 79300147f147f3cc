import { existsSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { InputError } from '../core/errors.ts';
import { unreadable } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { asObject, asStrings, toList } from '../core/json.ts';
import { shardOf } from '../gate/compare.ts';
import type { Rules } from '../model/policy.ts';
import type { Sampling, SideName } from '../model/trial.ts';
import { noCaseTagged } from '../promptfoo/plugin/cases.ts';
import { caseIdOf } from '../promptfoo/results/identity.ts';
import { liesIn, readRun, resultsPath } from '../promptfoo/results/results.ts';
import { resultRows } from '../promptfoo/results/rows.ts';
import { providerOf, type Stamp, stampOf } from '../promptfoo/results/trials.ts';
import { listSuite } from '../promptfoo/runner/cli.ts';
import type { Caps, Listing } from '../promptfoo/runner/orders.ts';
import { type RuleFlags, resolveRules } from './rules.ts';
import { baselineGaps, DEFAULT_LABELS, standingTrials, unknownLabel } from './sides.ts';

export interface CheckOptions extends RuleFlags, Caps {
  config: string;
  /** A label in the suite, another suite, or stored results. */
  baseline?: string;
  candidate?: string;
  tag?: string;
  shard?: [index: number, count: number];
  repeat: number;
  maxConcurrency?: number;
  resume?: boolean;
  out: string;
}

/** One provider on one test, and how many graded trials its first pass needs. */
export interface Unit {
  side: SideName;
  test: number;
  provider: string;
  repeat: number;
}

export interface Setup {
  suites: Partial<Record<SideName, string>>;
  units: Unit[];
  sampling: Sampling;
  rules: Rules;
  /** The same for every shard of one run. */
  identity: string;
  notes: string[];
  storedRows?: () => AsyncIterable<string>;
  /** What the baseline is known to lack. */
  gaps?: string[];
}

type Keep = (id: string, tags: readonly string[]) => boolean;

async function checkedListing(suite: string, signal: AbortSignal): Promise<Listing> {
  const listing = await listSuite(suite, signal);
  if (listing.hasScenarios)
    throw new InputError(
      `${suite} has "scenarios", which check cannot re-run one by one. List them under "tests", or use "gate".`,
    );
  if (listing.tests.length === 0) throw new InputError(`${suite} has no tests.`);
  return listing;
}

function labelsOf(listing: Listing): string[] {
  return [...new Set(listing.providers.map((provider) => provider.label))];
}

function only(label: string, labels: readonly string[], where: string, flag: string): string[] {
  if (!labels.includes(label)) throw unknownLabel(where, label, labels, flag);
  return [label];
}

/** Against another file, columns with the same labels all pair. Otherwise the candidate meets its namesake, or production. */
function columnsAgainst(
  theirs: readonly string[],
  ours: readonly string[],
  { candidate, config }: CheckOptions,
): Record<SideName, readonly string[]> {
  if (!candidate && ours.length === theirs.length && ours.every((label) => theirs.includes(label)))
    return { baseline: theirs, candidate: ours };
  const chosen = candidate
    ? only(candidate, ours, config, '--candidate')
    : ours.includes(DEFAULT_LABELS.candidate)
      ? [DEFAULT_LABELS.candidate]
      : ours;
  const partner = [...chosen, DEFAULT_LABELS.baseline].find((label) => chosen.length === 1 && theirs.includes(label));
  return { baseline: partner ? [partner] : theirs, candidate: chosen };
}

function unitsOf(side: SideName, listing: Listing, labels: readonly string[], keep: Keep, repeat: number): Unit[] {
  return listing.tests.flatMap((test, index) =>
    keep(test.id, test.tags)
      ? labels
          .filter((label) => test.providers.includes(label))
          .map((provider) => ({ side, test: index, provider, repeat: Math.max(repeat, test.repeat ?? 0) }))
      : [],
  );
}

async function* storedRows(path: string, labels: readonly string[], keep: Keep): AsyncGenerator<string> {
  for await (const row of resultRows(path)) {
    const [test, provider, old] = [asObject(row.testCase), providerOf(row), stampOf(row)];
    const fields = asObject(test.metadata);
    const standing = !old || (old.sides[provider] === 'candidate' && !old.fresh);
    if (
      !standing ||
      !labels.includes(provider) ||
      !keep(caseIdOf(test, row.vars ?? test.vars), asStrings(toList(fields.tags)))
    )
      continue;
    const stamp: Stamp = { sides: { [provider]: 'baseline' }, fresh: false };
    yield `${JSON.stringify({ ...row, testCase: { ...test, metadata: { ...fields, avalai_check: stamp } } })}\n`;
  }
}

function isResults(path: string): boolean {
  return ['.json', '.jsonl'].includes(extname(resultsPath(path))) && !/promptfooconfig/.test(path);
}

/** Checked before anything is written, because a check starts by clearing its folder's results. */
export function refuseBaselineInOutput({ baseline, out }: CheckOptions): void {
  if (baseline && existsSync(baseline) && isResults(baseline) && liesIn(out, baseline)) {
    throw new InputError(
      `The baseline ${baseline} is in ${out}, which this check overwrites. Give --out another folder.`,
    );
  }
}

/** Works out what the check has to run, without calling a model. */
export async function setUp(options: CheckOptions, signal: AbortSignal): Promise<Setup> {
  const { config, baseline = DEFAULT_LABELS.baseline, repeat, shard: [shard, shards] = [1, 1] } = options;
  const tag = options.tag?.toLowerCase();
  const listing = await checkedListing(config, signal);
  const ours = labelsOf(listing);
  const tagsById = new Map(listing.tests.map((test) => [test.id, test.tags]));
  if (tag && !listing.tests.some((test) => test.tags.includes(tag)))
    throw noCaseTagged([tag], [...tagsById.values()].flat(), config);
  // The candidate's tags decide, so that tagging a case does not look like adding it.
  const keep: Keep = (id, tags) => shardOf(id, shards) === shard && (!tag || (tagsById.get(id) ?? tags).includes(tag));
  const rules = await resolveRules({ policy: listing.policy, folder: dirname(config), source: config }, options);
  const finish = (
    columns: Record<SideName, readonly string[]>,
    other: unknown,
    rest: Pick<Setup, 'units' | 'storedRows' | 'gaps'> & { suite?: string },
  ): Setup => ({
    suites: { baseline: rest.suite, candidate: config },
    units: [...rest.units, ...unitsOf('candidate', listing, columns.candidate, keep, repeat)],
    storedRows: rest.storedRows,
    gaps: rest.gaps,
    sampling: { repeat, storedBaseline: !rest.suite, shards, subset: tag ? 'tag' : undefined },
    rules,
    identity: fingerprint([listing.fingerprint, other, columns, tag, repeat, shards]),
    notes: tag ? [`Only the cases tagged "${tag}" ran.`] : [],
  });

  if (!options.baseline || ours.includes(baseline) || !(existsSync(baseline) || /[./\\]/.test(baseline))) {
    const candidate = options.candidate ?? DEFAULT_LABELS.candidate;
    if (candidate === baseline)
      throw new InputError(`Both sides are "${baseline}". Name two different columns with --baseline and --candidate.`);
    const columns = {
      baseline: only(baseline, ours, config, '--baseline, or give it another suite or stored results'),
      candidate: only(candidate, ours, config, '--candidate'),
    };
    return finish(columns, null, {
      suite: config,
      units: unitsOf('baseline', listing, columns.baseline, keep, repeat),
    });
  }
  if (!existsSync(baseline)) throw unreadable(baseline, { code: 'ENOENT' });
  if (!isResults(baseline)) {
    const other = await checkedListing(baseline, signal);
    const columns = columnsAgainst(labelsOf(other), ours, options);
    return finish(columns, other.fingerprint, {
      suite: baseline,
      units: unitsOf('baseline', other, columns.baseline, keep, repeat),
    });
  }
  const stored = await readRun(baseline);
  const trials = standingTrials(stored);
  const columns = columnsAgainst([...new Set(trials.map((trial) => trial.column.provider))], ours, options);
  return finish(columns, [stored.startedAt, trials.length], {
    units: [],
    gaps: baselineGaps(
      stored,
      listing.tests.filter((test) => keep(test.id, test.tags)).map((test) => test.id),
    ),
    storedRows: () => storedRows(stored.path, columns.baseline, keep),
  });
}
