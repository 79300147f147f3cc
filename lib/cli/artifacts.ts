import { join } from 'node:path';
import { writeAtomic } from '../core/write.ts';
import type { Verdict } from '../model/verdict.ts';
import { jsonReport } from '../report/json.ts';
import { junitReport } from '../report/junit.ts';
import { markdownReport } from '../report/markdown.ts';
import { htmlReport } from '../report/pages/page.ts';
import { batched } from './output.ts';

export async function writeArtifacts(verdict: Verdict, out: string): Promise<void> {
  await writeAtomic(join(out, 'verdict.json'), batched(jsonReport(verdict)));
  await writeAtomic(join(out, 'summary.md'), markdownReport(verdict));
  await writeAtomic(join(out, 'junit.xml'), batched(junitReport(verdict)));
  await writeAtomic(join(out, 'report.html'), htmlReport(verdict));
}
