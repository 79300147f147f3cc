import { InputError } from '../core/errors.ts';
import { type LintReport, lint } from '../dataset/lint/lint.ts';
import { inspectDataset, schemaBeside } from '../dataset/load.ts';

interface LintOptions {
  schema?: string;
  idField?: string;
  input?: string[];
  label?: string[];
}

export async function runLint(path: string, options: LintOptions): Promise<LintReport> {
  const found = await inspectDataset(path, {
    schema: options.schema ?? schemaBeside(path),
    idField: options.idField,
    columns: [...(options.input ?? []), ...(options.label ?? [])],
  });
  if (found.cases.length + found.problems.length === 0) throw new InputError(`${path} has no rows. Add at least one.`);
  return lint(found, options);
}
