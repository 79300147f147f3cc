// What the files of the two sides show, and no trial does.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { listFiles } from '../checkout/loose-files.ts';
import { compare } from '../gate/compare.ts';
import { mayKeepState } from '../gate/proof/state.ts';
import type { Doubt } from '../model/doubt.ts';
import type { Background, SuiteTrials } from '../model/verdict.ts';
import type { Journal } from '../store/journal.ts';
import type { PreparedSuite } from './prepare.ts';
import { readRunCode, sharingDoubts } from './shared-code.ts';

/** Enough to recognise what is missing. */
const MAX_LACKING = 5;

/** A resumed check has a new baseline tree, so the journal keeps what an earlier one showed. */
async function findWrites({ lineup, apart }: PreparedSuite, journal: Journal, since: number): Promise<boolean> {
  const roots = new Set([lineup.baseline, lineup.candidate].flatMap((side) => side?.checkout.root ?? []));
  const isWritten = (root: string): boolean =>
    listFiles(root, () => true, apart).some(({ changedAt }) => changedAt > since);
  if (!journal.state?.wroteFiles && [...roots].some(isWritten)) await journal.remember({ wroteFiles: true });
  return journal.state?.wroteFiles === true;
}

/** `since` is when the drawing began. */
export async function gatherEvidence(
  prepared: PreparedSuite,
  journal: Journal,
  sides: SuiteTrials,
  since: number,
): Promise<Pick<Background, 'doubts' | 'files'>> {
  const { baseline, candidate, changedFiles: changed } = prepared.lineup;
  const { ownCode } = candidate.plan;
  const wroteFiles =
    ownCode &&
    mayKeepState(compare(sides).flatMap(({ cases }) => cases)) &&
    (await findWrites(prepared, journal, since));
  if (!baseline || !changed) return { files: { lacking: [], isLackingNamed: false, wasSetUp: false, wroteFiles } };

  const { root, unfetched = [], isSetUp = false, commit } = baseline.checkout;
  const code = await readRunCode(baseline);
  const texts = [...code.values()].join('\n');
  const isNamed = (path: string): boolean =>
    path.split('/').some((part) => new RegExp(`(?<![\\w.-])${part.replace(/\W/g, '\\$&')}(?![\\w-])`).test(texts));
  const absent = prepared.looseFiles.map(({ path }) => path).filter((path) => !existsSync(join(root, path)));
  const { true: named = [], false: others = [] } = Object.groupBy(
    [...unfetched, ...absent].slice(0, 1000),
    (path) => `${isNamed(path)}`,
  );
  const isRead = (path: string): boolean =>
    isNamed(basename(path)) || Object.keys(baseline.plan.files).some((name) => basename(name) === basename(path));
  const pointers = unfetched
    .filter(isRead)
    .map(
      (detail): Doubt => ({ kind: 'lacks_files', detail, subject: { kind: 'file', name: 'baseline', before: commit } }),
    );
  const shared = await sharingDoubts(
    { baseline, candidate, changed, loose: prepared.looseFiles, code },
    sides.baseline,
  );
  const lacking = ownCode ? [...named, ...others].slice(0, MAX_LACKING) : [];
  return {
    doubts: [...pointers, ...shared],
    files: { lacking, isLackingNamed: named.length > 0, wasSetUp: isSetUp, wroteFiles },
  };
}
