// The simulated suites of the verdict benchmark. Each function takes a source of random numbers and gives a world.
const outcomeOf = (passes) => (passes ? 'pass' : 'fail');
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/** Four cases in five always pass, and the rest pass at a rate between 0.7 and 0.95. */
export const referenceRates = (random, size = 50) =>
  times(size, (index) => (index < size * 0.8 ? 1 : 0.7 + 0.25 * random()));
// Of τ-bench's 50 airline tasks, gpt-4o passes 10, 4, 10, 12 and 14 in four, three, two, one and none of four trials.
export const AIRLINE = [10, 4, 10, 12, 14].flatMap((tasks, misses) => Array(tasks).fill(1 - misses / 4));

function ofRates(random, baseline, candidate = baseline, describe = () => ({})) {
  const rates = { baseline, candidate };
  return {
    cases: baseline.map((_, index) => describe(index)),
    trial: (side, index) => ({ outcome: outcomeOf(random() < rates[side][index]) }),
  };
}

export function reference(change = (rates) => rates, { size, describe } = {}) {
  return (random) => {
    const rates = referenceRates(random, size);
    return ofRates(random, rates, change(rates), describe);
  };
}

/** The other cases rise to 1, so that the total hides the break. */
export const dropTo = (rate) => (rates) => rates.map((_, index) => (index === 0 ? rate : 1));
export const scaled = (factor) => (rates) => rates.map((rate) => rate * factor);
export const airline = (factor) => (random) => ofRates(random, AIRLINE, scaled(factor)(AIRLINE));
export const allAt = (rate) => (random) => ofRates(random, Array(50).fill(rate));

export const between = (before, after) => (random) => ofRates(random, before, after);

export const flakyCase = (before, after) => (random) => {
  const rates = referenceRates(random);
  return ofRates(random, rates.with(0, before), rates.with(0, after));
};

export const highRisk = (after) => (random) => {
  const rates = referenceRates(random).fill(0.95, 0, 10);
  return ofRates(random, rates, rates.with(0, after), (index) => ({ risk: index < 10 ? 'high' : 'low' }));
};

export const judgeNoise = (random) =>
  ofRates(
    random,
    referenceRates(random).map((rate) => 0.05 + 0.9 * rate),
  );

export const sliced = (change) => reference(change, { describe: (index) => ({ slices: [`group=${index % 5}`] }) });
export const firstSlice = (factor) => (rates) => rates.map((rate, index) => (index % 5 === 0 ? rate * factor : 1));

/** One round in ten multiplies the rates by 0.8: of both sides together, or of each side by itself. */
export const badRounds = (together) => (random) => {
  const rates = referenceRates(random);
  const factors = new Map();
  const trial = (side, index, { round }) => {
    const key = together ? round : `${round} ${side}`;
    if (!factors.has(key)) factors.set(key, random() < 0.1 ? 0.8 : 1);
    return { outcome: outcomeOf(random() < rates[index] * factors.get(key)) };
  };
  return { cases: rates.map(() => ({})), trial };
};

/** A score around 0.95 that passes from 0.3. The first `fallen` cases have a mean of 0.55 on the candidate. */
export const graded = (fallen) => (random) => ({
  cases: times(50, () => ({})),
  trial(side, index) {
    const noise = 0.05 * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    const score = Math.min(1, Math.max(0, (side === 'candidate' && index < fallen ? 0.55 : 0.95) + noise));
    const outcome = outcomeOf(score >= 0.3);
    return { outcome, checks: [{ metric: 'quality', outcome, score, reason: '' }] };
  },
});

/** The first ten cases always fail metric A, and on the candidate metric B falls to 0.7 there. */
export const hiddenMetric = (random) => {
  const rates = referenceRates(random).fill(0, 0, 10);
  const trial = (side, index) => {
    const passes = { A: random() < rates[index], B: side === 'baseline' || index >= 10 || random() < 0.7 };
    const checks = Object.entries(passes).map(([metric, pass]) => ({ metric, outcome: outcomeOf(pass), reason: '' }));
    return { outcome: outcomeOf(passes.A && passes.B), checks };
  };
  return { cases: rates.map(() => ({})), trial };
};
