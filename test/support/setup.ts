import * as fc from 'fast-check';
import { afterAll } from 'vitest';
import '../../lib/sandbox/loopback-only.ts';
import { afterFile } from './after-file.ts';

fc.configureGlobal({ seed: 20_261_225, numRuns: 200 });

afterAll(async () => {
  for (const undo of afterFile.splice(0)) await undo();
  // Promptfoo's library listens for this signal, and Vitest would then wait ten seconds for the worker to end.
  process.removeAllListeners('SIGTERM');
});
