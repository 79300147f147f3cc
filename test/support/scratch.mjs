import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A folder for what a worker holds until the whole run ends. */
export default function setup() {
  const folder = mkdtempSync(join(tmpdir(), 'avalai-eval-tests-'));
  process.env.AVALAI_EVAL_TEST_SCRATCH = folder;
  // On Linux a worker copies its page tables each time that it starts a program, and large pages make those few.
  process.env.GLIBC_TUNABLES = 'glibc.malloc.hugetlb=1';
  return () => rmSync(folder, { recursive: true, force: true });
}
