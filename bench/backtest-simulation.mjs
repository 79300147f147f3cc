// The product's own aspects, categories and rule, with drawn labels in place of a model.
import { chooseAspects, markVaried } from '../dist/lib/traffic/backtest/aspects.js';
import { agreementAmong, Comparison } from '../dist/lib/traffic/backtest/rule.js';
import { fixCategories } from '../dist/lib/traffic/backtest/sample.js';

/** As many requests as `backtest` has out at a time. */
const IN_FLIGHT = 4;
const AGREED = agreementAmong();

/** Each request has `category`, and `answers`: the recorded label, production's new one, and two of the candidate's. */
export function simulateBacktest(given) {
  const toAnswer = (text) => ({ text, calls: [], stop: 'completed' });
  const recorded = [...new Set(given.map(({ answers }) => answers[0]))].map(toAnswer);
  const aspects = chooseAspects(recorded);
  const requests = given.map(({ category, answers }) => ({ answers, categories: [`by=${category}`] }));
  const comparison = new Comparison(markVaried(aspects, recorded), fixCategories(requests), 0.05);
  const take = ({ categories, answers }) => {
    const agreements = aspects.map(({ name }) => [name, name === 'label' ? agreementAmong(...answers) : AGREED]);
    comparison.add(categories, new Map(agreements));
  };
  const pending = [];
  let calls = 0;
  for (const request of requests) {
    if (pending.length >= IN_FLIGHT) take(pending.shift());
    if (comparison.wanted(request.categories).length === 0) continue;
    calls += 3;
    pending.push(request);
  }
  pending.forEach(take);
  return { verdict: comparison.verdict(), calls };
}

/** Where each category's share of the traffic ends. */
const ENDS = [0.4, 0.65, 0.82, 0.94, 1];

/** 1,000 requests in five categories. Two answers of production agree so often, and `changes` says where the candidate has another. */
export function drawTraffic(random, selfAgreement, changes) {
  // A wrong answer is one of three others.
  const usual = (1 + Math.sqrt(12 * selfAgreement - 3)) / 4;
  const say = (label) => 'abcd'[random() < usual ? label : (label + 1 + Math.floor(random() * 3)) % 4];
  return Array.from({ length: 1000 }, () => {
    const place = random();
    const category = ENDS.findIndex((end) => place < end);
    const label = Math.floor(random() * 4);
    const now = random() < changes(category) ? (label + 1) % 4 : label;
    return { category, answers: [label, label, now, now].map(say) };
  });
}
