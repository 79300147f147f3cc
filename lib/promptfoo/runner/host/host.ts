import type { JsonObject } from '../../../core/json.ts';
import type { Halt } from '../../../model/draw.ts';
import type { LiveChecks } from '../../../model/monitoring.ts';
import type { Spend } from '../../../model/spend.ts';
import { metricName } from '../../results/identity.ts';
import type { Plan } from '../plan.ts';
import type { Batch, Graded, GradingOrder, PlacedCell, Questions, Regraded, RegradeOrder, Start } from '../protocol.ts';
import { BatchRun, type PlannedSuite } from './batch-run.ts';
import { CallMeter } from './call-meter.ts';
import { describeSuite } from './describe.ts';
import { dryRun } from './dry-run.ts';
import type { LoadedSuite } from './evaluate.ts';
import { findFaults } from './find-faults.ts';
import { gradeAnswers } from './grading.ts';
import { selectChecks, type UsableChecks } from './live-checks.ts';
import { refuseOtherRelease } from './providers.ts';
import { regradeAnswers } from './regrade.ts';
import { rehearseProviders } from './rehearse.ts';
import { readRunOptions } from './run-options.ts';
import { addVariants } from './variants.ts';

interface Parent {
  start: Start;
  interrupted: AbortSignal;
  onSpend(spent: Spend): void;
}

/** A suite that is loaded inside Promptfoo, and what a command can ask of it. */
export class Host implements Questions {
  /** The rows of every batch, when the suite has hooks that may want them. */
  results: unknown[] = [];
  readonly #suite: LoadedSuite;
  readonly #config: JsonObject;
  readonly #parent: Parent;
  #planned: PlannedSuite | undefined;
  #usable: UsableChecks | undefined;

  constructor(suite: LoadedSuite, config: JsonObject, parent: Parent) {
    this.#suite = suite;
    this.#config = config;
    this.#parent = parent;
  }

  async plan(): Promise<Plan> {
    const [suite, { start }] = [this.#suite, this.#parent];
    for (const provider of suite.providers) refuseOtherRelease(provider);
    const steps = await dryRun(suite);
    const rewrites = start.variants && (await addVariants(suite, steps, start.variants));
    const plan = describeSuite(suite, steps, this.#config, start, { rewrites, states: await rehearseProviders(suite) });
    this.#planned = { suite, steps, plan, options: await readRunOptions(start.suite, this.#config) };
    return plan;
  }

  findFaults(cells: readonly PlacedCell[]): Promise<string[]> {
    return findFaults(this.#planned as PlannedSuite, cells);
  }

  async run(batch: Batch): Promise<Halt | undefined> {
    const meter = new CallMeter(batch, this.#parent.onSpend);
    const run = new BatchRun(batch, this.#planned as PlannedSuite, meter);
    const halt = await meter.watch(() => run.evaluate(), this.#parent.interrupted);
    this.results = this.results.concat(run.results);
    return halt;
  }

  async regrade(order: RegradeOrder): Promise<Regraded> {
    const meter = new CallMeter(order, this.#parent.onSpend);
    const grades: Regraded['grades'] = order.answers.map(() => null);
    const regrade = (): Promise<void> => regradeAnswers(this.#planned as PlannedSuite, order.answers, grades, meter);
    return { grades, halt: await meter.watch(regrade, this.#parent.interrupted) };
  }

  async checks(): Promise<LiveChecks> {
    this.#usable = selectChecks(this.#suite);
    const { free, judges, leftOut } = this.#usable;
    return { free: free.map(metricName), judges: judges.map(metricName), leftOut };
  }

  grade(order: GradingOrder): Promise<Graded> {
    return gradeAnswers(this.#suite, this.#usable as UsableChecks, order, this.#parent.interrupted);
  }
}
