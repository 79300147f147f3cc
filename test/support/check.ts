import { expect } from 'vitest';
import { gateway } from './gateway.ts';
import { jsonl, project, suite } from './project.ts';

const CODES = { pass: 0, block: 1, invalid: 2, inconclusive: 3 };

export const rowsOf = (...names) => jsonl(names.map((q) => ({ case_id: q, q })));
export const isCandidate = ({ body }) => body.model === 'new';

/** A user's folder with a suite, and a gateway that answers with `answer`. */
export async function checked(answer, files = {}) {
  const server = await gateway(answer);
  const user = project({ 'rows.jsonl': rowsOf('a', 'b'), 'suite.yaml': suite(), ...files }, server);
  const verdictOf = async (args, options?) => {
    const result = await user.cli([...args, '--json'], options);
    expect(result.stdout, result.stderr).toMatch(/^\{/);
    const verdict = result.json();
    expect(result.code).toBe(CODES[verdict.verdict]);
    const { stdout, stderr } = result;
    return { ...verdict, stdout, stderr, why: verdict.reasons.join('\n'), said: verdict.notes.join('\n') };
  };
  return {
    ...server,
    user,
    verdictOf,
    check: (...flags) => verdictOf(['check', '-c', 'suite.yaml', ...flags]),
    gate: (...args) => verdictOf(['gate', ...args]),
  };
}

export const findingsOf = ({ findings }) =>
  findings.map(({ rule, effect, metric, slice, cases }) =>
    [effect, rule, metric, slice, ...cases].filter(Boolean).join(' '),
  );
