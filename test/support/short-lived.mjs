// Preloaded into each Node that a test starts. It ends before optimised code would pay for its making.
import { setFlagsFromString } from 'node:v8';

for (const flag of [
  '--max-optimized-bytecode-size=0',
  '--no-maglev',
  '--liftoff-only',
  '--semi-space-growth-factor=16',
])
  setFlagsFromString(flag);
