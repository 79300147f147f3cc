import { gradeTrajectory } from '../dist/lib/trajectory/boundaries.js';
import { table } from './tools.mjs';

const STEPS = 1000;
const calls = (args) => Array.from({ length: STEPS }, (_, index) => ({ name: 'find', arguments: args(index) }));
const made = calls((index) => ({ city: 'کرج', id: index }));
const transcript = {
  version: 1,
  stop: 'completed',
  steps: made.map((call, turn) => ({ type: 'call', ...call, turn, result: 'ok' })),
};

const EXPECTATIONS = {
  'the same calls, reversed': { calls: made.toReversed(), extraCalls: 'forbid' },
  'normalised, in order': {
    calls: calls((index) => ({ city: 'كرج', id: `${index}.0` })),
    normalize: true,
    order: 'ordered',
    maxRepeats: 1,
  },
  'overlapping ranges': { calls: calls((index) => ({ id: { $max: STEPS - 1 - index } })), arguments: 'subset' },
  'every argument wrong': { calls: calls((index) => ({ city: 'کرج', id: -1 - index })) },
};

const rows = Object.entries(EXPECTATIONS).map(([name, expectation]) => {
  const started = performance.now();
  const passed = gradeTrajectory(transcript, expectation, '').every((check) => check.outcome === 'pass');
  return [name, `${Math.round(performance.now() - started)} ms`, passed ? 'pass' : 'fail'];
});
table(`Matching ${STEPS} calls of one tool against ${STEPS} expected`, rows);
