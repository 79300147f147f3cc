// `check --plan`: all that a check does before its first call. It writes nothing.
import { join } from 'node:path';
import type { CheckEstimate, Range } from '../model/estimate.ts';
import type { Watcher } from '../model/watcher.ts';
import { estimateSuite } from '../run/estimate.ts';
import { Hosts } from '../run/hosts.ts';
import { openRun } from '../run/open.ts';
import type { CheckOptions } from '../run/options.ts';
import { prepareSuite } from '../run/prepare.ts';
import { surround } from '../run/surroundings.ts';
import { sum } from '../stats/summary.ts';
import { readFailedCases } from '../store/failed-cases.ts';

function addRanges(ranges: readonly Range[], cap: number, round: (value: number) => number): Range {
  const at = (end: keyof Range): number => round(sum(ranges.map((range) => range[end])));
  return { least: at('least'), usual: at('usual'), most: Math.max(at('usual'), Math.min(cap, at('most'))) };
}

export async function planCheck(options: CheckOptions, watcher: Watcher): Promise<CheckEstimate> {
  const failed = options.failed ? await readFailedCases(options.out) : undefined;
  return openRun({ options, watcher, clearConclusion: async () => {} }, async (run) => {
    const surroundings = await surround(run, options, failed);
    const suites: CheckEstimate[] = [];
    for (const suite of run.suites) {
      const hosts = new Hosts({ ...run, lock: join(run.scratch.path, 'lock') });
      suites.push(await estimateSuite(await hosts.closeAfter(() => prepareSuite(suite, hosts, surroundings)), options));
    }
    const costs = suites.flatMap(({ costUsd }) => costUsd ?? []);
    return {
      cases: sum(suites.map(({ cases }) => cases)),
      calls: addRanges(
        suites.map(({ calls }) => calls),
        options.maxCalls ?? Infinity,
        Math.round,
      ),
      costUsd:
        costs.length < suites.length
          ? null
          : addRanges(costs, options.maxCost ?? Infinity, (usd) => Number(usd.toFixed(10))),
      isGuess: suites.some(({ isGuess }) => isGuess),
    };
  });
}
