// The folder that a verdict is written to.

import { join } from 'node:path';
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

const DECISIONS = Object.values(LANGUAGES).flatMap(({ verdict }) =>
  Object.values(verdict.headlines).map((headline) => headline.split(':')[0]),
);
/** The CI templates write a summary too, before the check starts. */
const SUMMARY_OPENING = new RegExp(`^(<div dir="rtl">\\s+)?## (${DECISIONS.join('|')}):`);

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
