import type { LintReport } from '../dataset/lint/lint.ts';
import { isolate, listSome, oneLine, plural } from '../text/display.ts';

/** Enough to see a pattern, while every kind still fits on a screen or two. */
const SHOWN_OF_A_KIND = 20;

export function lintLines(path: string, { rows, fields, findings, coverage }: LintReport): string[] {
  const listed = [...Map.groupBy(findings, (finding) => finding.kind)].flatMap(([kind, same]) => [
    ...same
      .slice(0, SHOWN_OF_A_KIND)
      .map(({ line, severity, message }) => `${path}${line ? `:${line}` : ''}: ${severity}: ${message}`),
    ...(same.length > SHOWN_OF_A_KIND
      ? [`… and ${same.length - SHOWN_OF_A_KIND} more of the kind ${kind}; --json lists them all`]
      : []),
  ]);
  const errors = findings.filter((finding) => finding.severity === 'error').length;
  return [
    ...listed,
    `Coverage of ${plural(rows, 'row')} (input: ${listSome(fields.input) || 'none'}; label: ${listSome(fields.label) || 'none'})`,
    ...Object.entries(coverage).map(
      ([name, counts]) =>
        `  ${name.padEnd(9)}${
          listSome(
            Object.entries(counts).map(([value, count]) => `${isolate(oneLine(value, 30))} ${count}`),
            14,
          ) || 'none'
        }`,
    ),
    `${plural(errors, 'error')}, ${plural(findings.length - errors, 'warning')}`,
  ];
}
