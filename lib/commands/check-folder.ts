import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { toList } from '../core/json.ts';
import { invalid, type Verdict } from '../model/verdict.ts';
import type { Watcher } from '../model/watcher.ts';
import type { CheckedSuite } from '../run/checked-suite.ts';
import { decide } from '../run/decide.ts';
import type { CheckOptions } from '../run/options.ts';
import { sum } from '../stats/summary.ts';
import { voidResults, writeResults } from '../store/record.ts';
import { refuseUsersResults } from '../store/result-copies.ts';
import { RESULTS_FILE, readSaved } from '../store/results.ts';
import { type SavedSuite, trialsOfParts } from '../store/sides.ts';
import { type Destination, refuseUsersArtifacts, writeArtifacts } from './output.ts';

export const UNFINISHED =
  'This check has not finished: it is still running, or it was stopped. Go on with the same command and --resume.';

/** The folder that a check writes. At no moment does it hold a verdict that is not the latest check's. */
export class CheckFolder {
  readonly #options: CheckOptions & Destination;
  readonly #results: string;
  #isCleared = false;

  constructor(options: CheckOptions & Destination) {
    this.#options = options;
    this.#results = join(options.out, RESULTS_FILE);
  }

  /** Refuses a folder in which a file of the user's would be replaced. */
  async claim(): Promise<void> {
    await refuseUsersArtifacts(this.#options.out);
    await refuseUsersResults(this.#options.out, [RESULTS_FILE]);
    if (!existsSync(this.#results)) await this.clear();
  }

  async clear(): Promise<void> {
    if (this.#isCleared) return;
    this.#isCleared = true;
    await voidResults(this.#results, UNFINISHED);
    await writeArtifacts(invalid(UNFINISHED), this.#options);
  }

  /** Saves the results, and decides from the file exactly as `gate` would. */
  async decide(checked: readonly CheckedSuite[]): Promise<Verdict> {
    const parts = checked.map(({ part }) => part);
    if (!this.#isCleared)
      return decide(
        parts.filter((part) => 'error' in part),
        [],
        {},
      );
    async function* lines(): AsyncGenerator<string> {
      for (const suite of checked) yield* suite.lines();
    }
    await writeResults(this.#results, parts, sum(checked.map(({ rows }) => rows)), lines());
    const slices = [...new Set(parts.flatMap((part) => ('terms' in part ? toList(part.terms.policy.slices) : [])))];
    const file = await readSaved(this.#results, { slices });
    const suites = (file.parts ?? []).map((part): SavedSuite => {
      if ('error' in part) return part;
      const held = [{ part, file }];
      return {
        suite: part.suite,
        trials: trialsOfParts(held, part.sampling.shards > 1),
        held,
        candidate: file,
        drawn: true,
      };
    });
    return decide(suites, [file], { takesPart: true });
  }

  /** After a resume that was refused, the earlier check's files stay as they are. */
  async publish(verdict: Verdict, watcher: Watcher): Promise<void> {
    const { out } = this.#options;
    if (!this.#isCleared)
      return watcher.onStep(`Nothing was resumed. The results and the reports in ${out} are the earlier check's.`);
    const faults = verdict.suites.flatMap(({ findings }) =>
      findings.flatMap((finding) => ('message' in finding ? [finding.message] : [])),
    );
    if (faults.length === verdict.suites.length && !watcher.signal.aborted)
      await voidResults(this.#results, `The last check in ${out} reached no verdict: ${faults.join('\n')}`);
    await writeArtifacts(verdict, this.#options);
  }
}
