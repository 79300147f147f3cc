// Which columns of a suite are production, and which compete with it.
import { InputError } from '../core/errors.ts';
import type { Entrant } from '../model/ranking.ts';
import type { Plan, PlannedColumn } from '../promptfoo/runner/plan.ts';
import { cellId } from '../promptfoo/runner/runner.ts';
import { DEFAULT_LABELS, hasLabel, labelled } from '../store/columns.ts';

interface Suite {
  name: string;
  plan: Plan;
}

/** `label` is what `check` takes to pick these columns. */
export interface Contender {
  name: string;
  label: string;
  columns: PlannedColumn[];
}

function swappedModel({ providers }: Plan, { place }: PlannedColumn): string | undefined {
  return providers[place[0]]?.rewrite?.model;
}

function distinct(columns: readonly PlannedColumn[], axis: 'provider' | 'prompt'): number {
  return new Set(columns.map((column) => column[axis])).size;
}

/** A lone provider needs no label when its model is swapped. */
export function findProduction({ name, plan }: Suite, given: string | undefined): Contender {
  const source = { name, columns: plan.columns.filter((column) => !swappedModel(plan, column)) };
  const label = given ?? DEFAULT_LABELS.baseline;
  const isLone = !given && source.columns.length < plan.columns.length && !hasLabel(source, label);
  const columns = isLone ? source.columns : labelled(source, label, 'Name one with --baseline.');
  return { name: isLone ? (columns[0]?.provider ?? label) : label, label, columns };
}

export function withModel({ name, plan }: Suite, production: Contender, model: string): Contender {
  const prompts = production.columns.map(({ prompt }) => prompt);
  const columns = plan.columns.filter(
    (column) => swappedModel(plan, column) === model && prompts.includes(column.prompt),
  );
  if (columns.length === 0)
    throw new InputError(
      `"${production.name}" is a prompt of several providers in ${name}. Name a provider with --baseline.`,
    );
  return { name: model, label: model, columns };
}

/** When production is several columns, they share a provider or a prompt, and so do those of each entrant. */
export function otherColumns({ name, plan }: Suite, production: Contender): Contender[] {
  const others = plan.columns.filter((column) => !production.columns.includes(column));
  if (others.length === 0)
    throw new InputError(`${name} has no column but "${production.name}". Name the models to try with --models.`);
  const axis = production.columns[0]?.provider === production.label ? 'provider' : 'prompt';
  if (production.columns.length > 1)
    return [...Map.groupBy(others, (column) => column[axis])].map(([label, columns]) => ({
      name: label,
      label,
      columns,
    }));
  return others.map((column) => {
    const isAlone = (by: 'provider' | 'prompt'): boolean =>
      plan.columns.filter((other) => other[by] === column[by]).length === 1;
    const label = isAlone('provider') || distinct(plan.columns, 'prompt') === 1 ? column.provider : column.prompt;
    const named = isAlone('provider') || isAlone('prompt');
    return { name: named ? label : `${column.provider} with ${column.prompt}`, label, columns: [column] };
  });
}

/** The contender's cell beside each of production's. `tests` are places in the plan. */
export function toEntrant(contender: Contender, production: Contender, plan: Plan, tests: readonly number[]): Entrant {
  const findPartner = (column: PlannedColumn): PlannedColumn | undefined => {
    if (production.columns.length === 1) return contender.columns[0];
    const shared = distinct(production.columns, 'provider') === 1 ? 'prompt' : 'provider';
    return contender.columns.find((other) => other[shared] === column[shared]);
  };
  const findCell = (test: number, column: PlannedColumn | undefined): string | undefined => {
    const place = column ? plan.columns.indexOf(column) : -1;
    return plan.tests[test]?.columns.includes(place) ? cellId(0, test, place) : undefined;
  };
  const cells = tests.flatMap((test) =>
    production.columns.filter((column) => findCell(test, column)).map((column) => findCell(test, findPartner(column))),
  );
  return { name: contender.name, cells };
}
