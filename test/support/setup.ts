import * as fc from 'fast-check';
import '../../lib/sandbox/loopback-only.ts';

fc.configureGlobal({ seed: 20_261_225, numRuns: 200 });
