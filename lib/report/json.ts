import type { CaseResult, CaseSide } from '../gate/compare.ts';
import type { Totals } from '../gate/totals.ts';
import type { Verdict } from '../model/verdict.ts';
import { examples, faultsOf, worstFirst } from './view.ts';

function tallyJson({ passes, trials }: CaseSide): object {
  return { passes, trials };
}

function caseJson(result: CaseResult): object {
  const { id, column, change, evidence, risk, version, effect, approval } = result;
  const failing = faultsOf(examples(result).candidate);
  const sides = { baseline: tallyJson(result.baseline), candidate: tallyJson(result.candidate) };
  return {
    id,
    column,
    change,
    evidence,
    ...sides,
    risk,
    caseVersion: version,
    effect,
    approval,
    failing: failing.length > 0 ? failing : undefined,
  };
}

function totalsJson(provider: string | undefined, { judged: _, ...totals }: Totals): object {
  return { provider, ...totals };
}

/** JSON escapes the C0 controls only, and a terminal also obeys the C1 ones. */
function encode(value: unknown): string {
  return JSON.stringify(value).replace(/[\u007F-\u009F]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`);
}

/** The verdict as JSON, a case a line, in pieces so that a very large suite is never one string. */
export function* jsonReport(verdict: Verdict): Generator<string> {
  const columns = verdict.columns.map(({ name, baseline, candidate, totals, detectableFall }) => ({
    name,
    baseline: totalsJson(baseline?.provider, totals.baseline),
    candidate: totalsJson(candidate?.provider, totals.candidate),
    detectableFall,
  }));
  yield `${encode({ version: 1, verdict: verdict.verdict, reasons: verdict.reasons, notes: verdict.notes, columns }).slice(0, -1)},"cases":[`;
  for (const [index, result] of worstFirst(verdict).entries())
    yield `${index > 0 ? ',' : ''}\n${encode(caseJson(result))}`;
  yield '\n]}\n';
}
