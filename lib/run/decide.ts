// The verdict from saved results. `check` decides this way too, so the two always agree.
import { InputError } from '../core/errors.ts';
import { canonicalJson } from '../core/hash.ts';
import { toList } from '../core/json.ts';
import { compare } from '../gate/compare.ts';
import { gate } from '../gate/gate.ts';
import type { CaseResult } from '../model/comparison.ts';
import type { Terms } from '../model/policy.ts';
import { addSpend, NO_SPEND, type Spend } from '../model/spend.ts';
import { type Pair, SIDES } from '../model/trial.ts';
import { invalid, type SuiteVerdict, unreadableSuite, type Verdict, worstDecision } from '../model/verdict.ts';
import type { AnyPart } from '../store/record.ts';
import { readAllSaved, type Saved } from '../store/results.ts';
import { type SavedSuite, suitesIn } from '../store/sides.ts';
import { resolvePolicy, resolveTerms, type TermFlags } from '../store/terms.ts';

export interface DecideFlags extends TermFlags, Pair<string> {
  all?: boolean;
  allowPartial?: boolean;
  maxAge?: number;
  /** Only the comparison is wanted, so no policy is. */
  onlyCompares?: boolean;
  /** A check of chosen cases may pass. */
  takesPart?: boolean;
}

type Readable = Extract<SavedSuite, { trials: unknown }>;

export async function orInvalid(decide: () => Promise<Verdict>): Promise<Verdict> {
  try {
    return await decide();
  } catch (error) {
    if (error instanceof InputError) return invalid(error.message);
    throw error;
  }
}

/** A check is as old as its last trial, however lately `--resume` wrote its results. */
function refuseStale({ held, candidate, trials }: Readable, maxMinutes: number): void {
  for (const { part, file } of held.length > 0 ? held : [{ part: undefined, file: candidate }]) {
    const own = trials.candidate.filter((trial) => trial.shard === part?.shard);
    const time = own.reduce((latest, trial) => Math.max(latest, trial.time ?? 0), 0) || file.timestamp;
    if (time === undefined)
      throw new InputError(
        `${file.path} does not say when it was run, so --max-age cannot be checked. Use JSON output.`,
      );
    const age = (Date.now() - Math.min(time, file.timestamp ?? time)) / 60_000;
    if (age > maxMinutes)
      throw new InputError(
        `${file.path} is stale: it is ${Math.round(age)} minutes old. An interrupted Promptfoo leaves the older file in place; run the suite again.`,
      );
  }
}

async function readTerms({ held, candidate }: Readable, flags: TermFlags): Promise<Terms> {
  const sources = held.map(({ part, file }) => ({ ...part.terms, source: file.path }));
  const plain = { policy: candidate.policy, folder: candidate.suiteFolder, source: candidate.path };
  const all = await Promise.all(
    (sources.length > 0 ? sources : [plain]).map(async (each) => (await resolveTerms(each, flags)).terms),
  );
  const texts = all.map(({ policy, approvals }) => canonicalJson([policy, approvals.map(canonicalJson).sort()]));
  const other = texts.findIndex((text) => text !== texts[0]);
  if (other >= 0)
    throw new InputError(
      `${held[0]?.file.path} and ${held[other]?.file.path} were run under different policies or approvals. Run all the shards under the same.`,
    );
  return all[0] as Terms;
}

async function decideSuite(saved: SavedSuite, flags: DecideFlags): Promise<SuiteVerdict> {
  if ('error' in saved) return unreadableSuite(saved.suite, saved.error, saved.rule);
  try {
    if (flags.maxAge !== undefined) refuseStale(saved, flags.maxAge);
    if (saved.candidate.isLines && !flags.policy && !flags.onlyCompares)
      throw new InputError(
        `${saved.candidate.path} is JSONL, which does not hold its suite's policy. Give --policy the suite's file, or a policy file.`,
      );
    const terms = await readTerms(saved, flags);
    const { trials, candidate } = saved;
    // The flags hold for both sides, so they are no change that the candidate made.
    const baselinePolicy =
      trials.baselinePolicy && (await resolvePolicy({ policy: trials.baselinePolicy, source: candidate.path }, flags));
    // A file is read with the slices of all its suites.
    const fields = toList(terms.policy.slices);
    for (const trial of SIDES.flatMap((side) => trials[side]))
      if (trial.slices)
        trial.slices = trial.slices.filter((slice) => fields.some((field) => slice.startsWith(`${field}=`)));
    return gate({ ...trials, baselinePolicy }, terms);
  } catch (error) {
    if (error instanceof InputError) return unreadableSuite(saved.suite, error.message);
    throw error;
  }
}

export function totalSpend(parts: readonly Pick<AnyPart, 'spend'>[]): Spend {
  return parts.map(({ spend }) => spend).reduce<Spend>(addSpend, NO_SPEND);
}

/** A change need not help every suite, so one confirmed gain is enough. */
function withExpectedGain(decided: readonly SuiteVerdict[], saved: readonly SavedSuite[]): SuiteVerdict[] {
  const isLacking = decided.every(({ verdict, gain }) => verdict === 'pass' && gain?.status !== 'confirmed');
  return decided.map((suite, index) => {
    const own = saved[index] as SavedSuite;
    if (!isLacking || !('trials' in own) || !own.trials.sampling?.expectBetter) return suite;
    const gain = suite.gain && { rate: suite.gain.difference, interval: suite.gain.interval };
    return { ...suite, verdict: 'inconclusive', findings: [{ rule: 'gain', effect: 'inconclusive', gain }] };
  });
}

/** Whoever checks some cases by choice is told how those did. To `gate`, that says nothing of the suite. */
function withPartAsGap(suite: SuiteVerdict, saved: SavedSuite): SuiteVerdict {
  const part = 'held' in saved ? saved.held[0]?.part.sampling.part : undefined;
  if (part?.kind !== 'chosen' || suite.verdict !== 'pass') return suite;
  const gap = { ...part, kind: 'part' } as const;
  return { ...suite, verdict: 'inconclusive', findings: [{ rule: 'incomplete', effect: 'inconclusive', gap }] };
}

/** One verdict over these suites, which lie in these files. */
export async function decide(
  suites: readonly SavedSuite[],
  files: readonly Pick<Saved, 'parts' | 'spend' | 'timestamp'>[],
  flags: DecideFlags,
): Promise<Verdict> {
  const decided: SuiteVerdict[] = [];
  for (const suite of suites) {
    const own = await decideSuite(suite, flags);
    decided.push(flags.takesPart ? own : withPartAsGap(own, suite));
  }
  const judged = withExpectedGain(decided, suites);
  const starts = (suites.some((suite) => 'drawn' in suite && !suite.drawn) ? files.slice(-1) : files).flatMap(
    ({ parts, timestamp }) =>
      parts
        ? parts.flatMap((part) => ('error' in part ? [] : (part.startedAt ?? [])))
        : timestamp
          ? new Date(timestamp).toISOString()
          : [],
  );
  return {
    verdict: worstDecision(judged.map(({ verdict }) => verdict)),
    startedAt: starts.sort()[0],
    spend: totalSpend(
      files.flatMap((file): Pick<AnyPart, 'spend'>[] => file.parts ?? [file]).sort((a, b) => a.spend.usd - b.spend.usd),
    ),
    suites: judged,
  };
}

export function decideSaved(paths: readonly string[], flags: DecideFlags): Promise<Verdict> {
  return orInvalid(async () => {
    const { allowPartial } = flags;
    let files = await readAllSaved(paths, { allowPartial });
    // A file names its policy after its rows, so the few that have slices are read a second time.
    const policies = files.flatMap(
      ({ parts, policy }) => parts?.map((part) => ('terms' in part ? part.terms.policy : {})) ?? [policy],
    );
    const resolved = await Promise.all(
      policies.map((policy) => resolvePolicy({ policy, source: '' }, flags).catch(() => undefined)),
    );
    const slices = [...new Set(resolved.flatMap((policy) => toList(policy?.slices)))];
    if (slices.length > 0) {
      files.length = 0;
      files = await readAllSaved(paths, { allowPartial, slices });
    }
    return decide(suitesIn(files, flags), files, flags);
  });
}

/** Each case with its trials on both sides and all that they said, for a judge or a person to read. */
export async function comparedCases(paths: readonly string[], labels: Pair<string>): Promise<CaseResult[]> {
  return suitesIn(await readAllSaved(paths, { content: true }), labels).flatMap((saved) => {
    if ('error' in saved) throw new InputError(saved.error);
    return compare(saved.trials).flatMap((column) => column.cases);
  });
}
