// Tells a case that changed from one that is only flaky.
import type { Diagnosis, Visit } from '../../model/history.ts';
import { fisher } from '../../stats/significance.ts';
import { rateOf, SLACK, sum, type Tally } from '../../stats/summary.ts';

/** The chance, at most, that luck alone confirms a change. The search for the run is charged to it. */
const ALPHA = 0.05;
/** A change must explain the results this many times better than no change, for each run at which it could be. */
const ODDS_OF_A_CHANGE = 2;
/** A broken case fails at least as often as it passes. One that fell less has become flaky. */
const BROKEN_RATE = 0.5;
/** A fixed case may still fail now and then, as often as the default floor of a check allows. */
const FIXED_RATE = 0.9;
/** A broken case often passes once by luck, and must not be called fixed for that. */
const FEWEST_TO_FIX = 2;
/** After this many runs with one result, an old stray result no longer makes a case flaky. */
const MEMORY = 50;
/** A case that has already changed this often must hold its new result for this many runs to be believed. */
const RESTLESS = 3;

/** Runs in a row. `run` is the first. */
interface Stretch extends Tally {
  run: number;
  runs: number;
}

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push((logFactorials[next - 1] ?? 0) + Math.log(next));
  return logFactorials[n] ?? 0;
}

function isPure({ passes, trials }: Tally): boolean {
  return passes === 0 || passes === trials;
}

/** The log of the chance of these results, if a case is equally likely to always pass, always fail, or be at any rate. */
function fit(passes: number, trials: number): number {
  if (passes === 0 || passes === trials) return Math.log((1 + 1 / (trials + 1)) / 3);
  return logFactorial(passes) + logFactorial(trials - passes) - logFactorial(trials + 1) - Math.log(3);
}

function joined(parts: readonly Stretch[]): Stretch {
  const total = (field: keyof Stretch): number => sum(parts.map((part) => part[field]));
  return { run: parts[0]?.run ?? 0, runs: total('runs'), passes: total('passes'), trials: total('trials') };
}

/** Runs in a row that all pass, or all fail, as one: no change can lie inside them. */
function splitIntoStretches(visits: readonly Visit[]): Stretch[] {
  const blocks: Stretch[] = [];
  let previous: Visit | undefined;
  for (const visit of visits.filter(({ trials }) => trials > 0)) {
    const { run, passes, trials, cached } = visit;
    const repeats = previous !== undefined && rateOf(previous) === rateOf(visit);
    previous = visit;
    // The same cached answers again are no new evidence.
    if (cached && repeats) continue;
    const block = { run, runs: 1, passes, trials };
    blocks.push(repeats && isPure(visit) ? joined([...blocks.splice(-1), block]) : block);
  }
  return blocks;
}

/** The blocks in groups of one pass rate each: the partition that fits best, once each change is paid for. */
function partition(blocks: readonly Stretch[]): Stretch[][] {
  const price = Math.log(ODDS_OF_A_CHANGE * joined(blocks).runs);
  const [best, starts] = [[0], [0]];
  for (let end = 1; end <= blocks.length; end++) {
    let [passes, trials, top, from] = [0, 0, -Infinity, 0];
    for (let start = end - 1; start >= 0; start--) {
      passes += (blocks[start] as Stretch).passes;
      trials += (blocks[start] as Stretch).trials;
      const score = (best[start] as number) + fit(passes, trials) - price;
      if (score < top) continue;
      top = score;
      from = start;
    }
    best.push(top);
    starts.push(from);
  }
  const groups: Stretch[][] = [];
  for (let end = blocks.length; end > 0; end = starts[end] ?? 0) groups.unshift(blocks.slice(starts[end], end));
  // A case that had one result and has had only the other since is worth a word, however few its trials.
  const last = groups.at(-1) ?? [];
  if (last.length === 2 && last.every(isPure)) groups.splice(-1, 1, last.slice(0, 1), last.slice(1));
  return groups;
}

function changeBetween(before: Stretch, now: Stretch, latest: Stretch): Diagnosis | undefined {
  const fell = rateOf(now) < rateOf(before);
  if (fell ? rateOf(now) > BROKEN_RATE : rateOf(now) < FIXED_RATE || rateOf(latest) < 1) return undefined;
  const p = fisher(fell ? { baseline: before, candidate: now } : { baseline: now, candidate: before });
  const confirmed = p * (before.runs + now.runs - 1) <= ALPHA + SLACK;
  const likely = isPure(now) && (fell || (rateOf(before) <= BROKEN_RATE && now.trials >= FEWEST_TO_FIX));
  if (!confirmed && (!likely || now.runs >= MEMORY)) return undefined;
  return { state: fell ? 'broken' : 'fixed', since: now.run, confirmed };
}

/** Undefined when no trial was graded. An error is neither a pass nor a failure. */
export function diagnose(visits: readonly Visit[]): Diagnosis | undefined {
  const blocks = splitIntoStretches(visits);
  const latest = blocks.at(-1);
  if (!latest) return undefined;
  const stretches = partition(blocks).map(joined);
  const [now, before] = stretches.toReversed() as [Stretch, Stretch?];
  const restless = stretches.length - 2 >= RESTLESS && now.runs < RESTLESS;
  const change = before && !restless ? changeBetween(before, now, latest) : undefined;
  if (change) return change;
  const settled = isPure(latest) && (blocks.length === 1 || latest.runs >= MEMORY);
  return { state: settled ? (latest.passes > 0 ? 'steady' : 'failing') : 'flaky' };
}
