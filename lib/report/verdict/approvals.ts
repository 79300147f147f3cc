import type { CaseResult } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { approvalKey } from '../../model/policy.ts';
import type { SuiteVerdict, Verdict } from '../../model/verdict.ts';
import { masked } from '../../text/logged.ts';

/** More than this is no longer a trade-off that someone weighed. */
const MAX_ENTRIES = 10;

function entryLine(entry: object): string {
  const fields = Object.entries(entry).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return `  - { ${fields.join(', ')}, by: "<who>", reason: "<why>" }`;
}

export function approvalEntry({ id, version }: CaseResult): string {
  return entryLine({ case_id: id, case_version: version });
}

function casesIn(finding: Finding): readonly CaseResult[] {
  const { rule, cases = [] } = finding;
  if ('details' in finding) return finding.changes.length === 0 ? cases : [];
  const isOfCase = rule === 'case' || rule === 'case_floor' || rule === 'removed_case';
  return isOfCase || (rule === 'errors' && finding.kind === 'crash') ? cases : [];
}

/** The cases that an approval would accept. None lifts `neverFail`, so a case that breaks it holds the release anyway. */
export function approvableCases({ findings }: SuiteVerdict): CaseResult[] {
  const barred = new Set(findings.flatMap(({ rule, cases = [] }) => (rule === 'never_fail' ? cases : [])));
  return findings.flatMap(casesIn).filter((result) => !barred.has(result));
}

function entriesFor(suite: SuiteVerdict): string[] {
  const changes = suite.findings.flatMap((finding) => ('changes' in finding ? finding.changes : []));
  return [...changes.map(approvalKey).map(entryLine), ...approvableCases(suite).map(approvalEntry)];
}

/** An approvals file that would accept what an approval can: a worse or removed case, or a weakened test. */
export function approvalTemplate({ suites }: Verdict): string | undefined {
  const lines = suites.flatMap(entriesFor);
  const entries = [...new Set(lines)];
  const more = entries.length - MAX_ENTRIES;
  const rest = more > 0 ? [`  # and ${more} more, which show when these are approved`] : [];
  const limits = new Set(
    suites.flatMap(({ findings }) =>
      findings.flatMap(({ rule }) => (/^(floor|limit|never_fail)$/.test(rule) ? rule : [])),
    ),
  );
  const still =
    limits.size > 0
      ? [`  # These do not lift the policy's limits, which also hold the release: ${[...limits].join(', ')}`]
      : [];
  const template = ['approvals:', ...entries.slice(0, MAX_ENTRIES), ...rest, ...still].join('\n');
  const hint =
    masked(template) === template
      ? ''
      : '\n  # Personal data is hidden in logs and comments. Copy such an entry from report.html.';
  return entries.length > 0 ? template + hint : undefined;
}
