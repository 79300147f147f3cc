import { existsSync } from 'node:fs';
import { InputError } from '../../core/errors.ts';
import { suggest } from '../../core/nearest.ts';
import { writeAtomic } from '../../core/write.ts';
import { type InitChoice, readSharedFiles, readSuiteFiles, renderWorkflow, shippedSuites } from './files.ts';
import { nextSteps } from './next-steps.ts';
import { makeOwnSuite } from './own-suite.ts';

/** Writes each file that is not there yet, and says what to do next. */
export async function runInit(
  choice: InitChoice,
): Promise<{ files: { path: string; kept: boolean }[]; next: string[] }> {
  const [{ suite, own }, suites] = [choice, shippedSuites()];
  if (!own && !suites.includes(suite)) throw new InputError(`There is no suite "${suite}". ${suggest(suite, suites)}`);
  const workflow = renderWorkflow(choice);
  const made = own ? await makeOwnSuite(suite, own) : { files: readSuiteFiles(suite), said: [] };
  const files = [...made.files, ...readSharedFiles(), workflow].map((file) => ({
    ...file,
    kept: existsSync(file.path),
  }));
  for (const { path, content, kept } of files) if (!kept) await writeAtomic(path, content);
  return { files, next: [...made.said, ...(own ? [''] : []), ...(await nextSteps(choice, workflow.path))] };
}
