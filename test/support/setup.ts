import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, afterEach } from 'vitest';
import '../../lib/sandbox/loopback-only.ts';
import { afterFile } from './after-file.ts';
import { removeMeter } from './meter.mjs';

// Each process that a test starts then finds its modules compiled. The worker must not: it would store every copy of the pack.
process.env.NODE_COMPILE_CACHE = join(process.env.AVALAI_EVAL_TEST_SCRATCH, 'compiled');

// Node takes longer to read these certificates than to start, and only an install has a use for them.
process.env.AVALAI_EVAL_TEST_CERTIFICATES ??= process.env.NODE_EXTRA_CA_CERTS ?? '';
delete process.env.NODE_EXTRA_CA_CERTS;

fc.configureGlobal({ seed: 20_261_225, numRuns: 200 });

afterEach(removeMeter);

afterAll(async () => {
  for (const undo of afterFile.splice(0)) await undo();
});
