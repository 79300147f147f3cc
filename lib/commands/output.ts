// The folder that a verdict is written to.

import { join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { takeLock } from '../core/lock.ts';
import { batched, writeAtomic } from '../core/write.ts';
import type { Verdict } from '../model/verdict.ts';
import { LANGUAGES, type LanguageCode } from '../report/languages/index.ts';
import { jsonReport } from '../report/verdict/json.ts';
import { junitReport } from '../report/verdict/junit.ts';
import { markdownReport } from '../report/verdict/markdown.ts';
import { reportPage } from '../report/verdict/page.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';

export interface Destination {
  out: string;
  /** Of the page and the summary. */
  lang?: LanguageCode;
}

/** The Promptfoo of a killed check lets its calls in flight finish for five seconds, and then needs a moment to end. */
const HOST_WAIT_MS = 30_000;

const DECISIONS = Object.values(LANGUAGES).flatMap(({ verdict }) =>
  Object.values(verdict.headlines).map((headline) => headline.split(':')[0]),
);
/** The CI templates write a summary too, before the check starts. */
const SUMMARY_OPENING = new RegExp(`^(<div dir="rtl">\\s+)?## (${DECISIONS.join('|')}):`);

export function hostLockOf(out: string): string {
  return resolve(out, '.locks', 'host');
}

/** Holds the folder, so that two commands never mix their trials or their verdicts in it. */
export async function withOutput<T>(out: string, use: () => Promise<T>): Promise<T> {
  const busy = new InputError(
    `Another check is running in ${out}, and has locked it. Wait for it, or give --out another folder.`,
  );
  const unlock = takeLock(join(out, '.locks', 'command'));
  if (!unlock) throw busy;
  try {
    const unlockHost = takeLock(hostLockOf(out), { waitMs: HOST_WAIT_MS });
    if (!unlockHost) throw busy;
    unlockHost();
    return await use();
  } finally {
    unlock();
  }
}

export function refuseUsersArtifacts(out: string): Promise<void> {
  return refuseUsersFiles({
    [join(out, 'verdict.json')]: OPENINGS.verdict,
    [join(out, 'summary.md')]: SUMMARY_OPENING,
    [join(out, 'junit.xml')]: OPENINGS.junit,
    [join(out, 'report.html')]: OPENINGS.page,
  });
}

export async function writeArtifacts(verdict: Verdict, { out, lang = 'en' }: Destination): Promise<void> {
  await writeAtomic(join(out, 'verdict.json'), batched(jsonReport(verdict)));
  await writeAtomic(join(out, 'summary.md'), markdownReport(verdict, LANGUAGES[lang]));
  await writeAtomic(join(out, 'junit.xml'), batched(junitReport(verdict)));
  await writeAtomic(join(out, 'report.html'), reportPage(verdict, LANGUAGES[lang]));
}
