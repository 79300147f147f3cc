// No rule changes a case. Each returns what it found out as marks, and the gate puts those on copies.
import type { CaseResult, ColumnPair } from '../model/comparison.ts';
import type { Finding } from '../model/finding.ts';

export type Mark = Partial<Pick<CaseResult, 'change' | 'evidence' | 'copies' | 'effect'>>;

/** Of two marks on one case, the later stands. */
export type Marks = readonly (readonly [CaseResult, Mark])[];

/** The columns and the findings, with each marked case replaced in both by its marked copy. */
export function applyMarks<Column extends ColumnPair>(
  marks: Marks,
  columns: readonly Column[],
  findings: readonly Finding[] = [],
): { columns: Column[]; findings: Finding[] } {
  const copies = new Map<CaseResult, CaseResult>();
  const marked = (result: CaseResult): CaseResult => copies.get(result) ?? result;
  for (const [result, mark] of marks) copies.set(result, { ...marked(result), ...mark });
  return {
    columns: columns.map((column) => ({ ...column, cases: column.cases.map(marked) })),
    findings: findings.map((finding) => (finding.cases ? { ...finding, cases: finding.cases.map(marked) } : finding)),
  };
}
