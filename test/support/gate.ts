import { expect } from 'vitest';
import { project } from './project.ts';

export const user = project();
const CODES = { pass: 0, block: 1, invalid: 2, inconclusive: 3 };

export async function decide(...args) {
  const result = await user.cli(['gate', '--json', ...args]);
  const verdict = result.json();
  expect(result.code).toBe(CODES[verdict.verdict]);
  return { ...verdict, why: verdict.reasons.join('\n'), of: (id) => verdict.cases.find((entry) => entry.id === id) };
}

export const gate = (baseline, candidate, ...flags) =>
  decide(user.write('a.json', baseline), user.write('b.json', candidate), ...flags);
