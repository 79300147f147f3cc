import type { Finding } from '../model/finding.ts';
import { approvalKey } from '../model/policy.ts';
import type { Verdict } from '../model/verdict.ts';

/** More than this is no longer a trade-off that someone weighed. */
const MAX_ENTRIES = 10;

function entriesFor(finding: Finding): object[] {
  if ('changes' in finding) return finding.changes.map(approvalKey);
  const cases = finding.rule === 'case' || finding.rule === 'removed_case' ? (finding.cases ?? []) : [];
  return cases.map(({ id, version }) => ({ case_id: id, case_version: version }));
}

/** An approvals file that would accept what an approval can: a worse or removed case, or a weakened test. */
export function approvalTemplate({ suites }: Verdict): string | undefined {
  const lines = suites
    .flatMap(({ findings }) => findings.flatMap(entriesFor))
    .map((entry) => {
      const fields = Object.entries(entry).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
      return `  - { ${fields.join(', ')}, by: <who>, reason: <why> }`;
    });
  const entries = [...new Set(lines)];
  const more = entries.length - MAX_ENTRIES;
  const rest = more > 0 ? [`  # and ${more} more, which show when these are approved`] : [];
  return entries.length > 0 ? ['approvals:', ...entries.slice(0, MAX_ENTRIES), ...rest].join('\n') : undefined;
}
