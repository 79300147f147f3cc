import { STAKES } from './betting.ts';
import { mean, type Tally } from './summary.ts';

/** The most that one window multiplies the evidence by, so that one bad window raises no alarm. */
const WINDOW_CAP = 30;
/**
 * A larger window weighs as much as this many requests. Real rates differ a little from hour to hour, and thousands of
 * requests would prove each such difference.
 */
const WINDOW_WEIGHT = 100;

/** The logarithm of the odds at which a fall is surely over, so that a later one is not joined to it. */
const OVER = Math.log(10_000);

/** The logarithm of what a bet against a pass rate of `level` wins in one window. */
function logGain({ passes, trials }: Tally, level: number, stake: number): number {
  const log = passes * Math.log1p(stake * (level - 1)) + (trials - passes) * Math.log1p(stake * level);
  return log * Math.min(1, WINDOW_WEIGHT / trials);
}

/**
 * A Shiryaev-Roberts detector. While each window's true rate is at least `level`, the evidence reaches T/α within T
 * windows with a chance of at most α. It gives the window in which it reaches `threshold`, if one does.
 */
export function driftAt(windows: readonly Tally[], level: number, threshold: number): number | undefined {
  let evidence = STAKES.map(() => 0);
  for (const [index, window] of windows.entries()) {
    evidence = STAKES.map(
      (stake, at) => ((evidence[at] ?? 0) + 1) * Math.min(WINDOW_CAP, Math.exp(logGain(window, level, stake))),
    );
    if (mean(evidence) >= threshold) return index;
  }
  return undefined;
}

/** How many windows, from the first, most likely have the rate `fallen`, if the others have the rate `usual`. */
export function likeliestRun(windows: readonly Tally[], usual: number, fallen: number): number {
  const [onPass, onFail] = [Math.log(fallen / usual), Math.log((1 - fallen) / (1 - usual))];
  let [total, best, length] = [0, 0, 0];
  for (const [index, { passes, trials }] of windows.entries()) {
    total += passes * onPass + (trials - passes) * onFail;
    if (total > best) [best, length] = [total, index + 1];
    if (best - total > OVER) break;
  }
  return length;
}
