import { type RuleFlags, resolveRules } from '../check/rules.ts';
import { evidenceFrom, type Labels } from '../check/sides.ts';
import { InputError } from '../core/errors.ts';
import { gate } from '../gate/gate.ts';
import { invalid, type Verdict } from '../model/verdict.ts';
import { type Run, readRuns } from '../promptfoo/results/results.ts';
import { jsonReport } from '../report/json.ts';
import { terminalReport } from '../report/terminal.ts';
import { printPieces } from './output.ts';

export interface VerdictFlags extends RuleFlags, Labels {
  json?: boolean;
  allowPartial?: boolean;
  maxAge?: number;
}

/** Input that cannot be read is a verdict too, so that `--json` and the artifacts always carry one. */
export async function orInvalid(decide: () => Promise<Verdict>): Promise<Verdict> {
  try {
    return await decide();
  } catch (error) {
    if (error instanceof InputError) return invalid(error.message);
    throw error;
  }
}

function refuseStale({ path, startedAt }: Run, maxMinutes: number): void {
  if (startedAt === undefined)
    throw new InputError(`${path} does not say when it was run, so --max-age cannot be checked. Use JSON output.`);
  const age = (Date.now() - startedAt) / 60_000;
  if (age > maxMinutes)
    throw new InputError(
      `${path} is stale: it is ${Math.round(age)} minutes old. An interrupted Promptfoo leaves the older file in place; run the suite again.`,
    );
}

export function verdictOf(paths: readonly string[], flags: VerdictFlags): Promise<Verdict> {
  return orInvalid(async () => {
    const runs = await readRuns(paths, flags);
    const latest = runs.at(-1) as Run;
    if (flags.maxAge !== undefined) refuseStale(latest, flags.maxAge);
    const suite = { policy: latest.policy, ...latest.check?.rules, folder: latest.suiteFolder, source: latest.path };
    return gate(evidenceFrom(runs, flags), await resolveRules(suite, flags));
  });
}

export function printVerdict(verdict: Verdict, { json, decide }: { json?: boolean; decide: boolean }): Promise<void> {
  return printPieces(json ? jsonReport(verdict) : [terminalReport(verdict, { decide, mostCases: decide ? 50 : 1000 })]);
}
