#!/usr/bin/env node
import { setFlagsFromString } from 'node:v8';
import { BAD_USAGE, dispatch, exitCodeFor } from '../lib/cli/dispatch.ts';
import { watchStandardOutput } from '../lib/core/write.ts';

// Left to itself, V8 lets the heap grow to three times what a very large run needs.
setFlagsFromString('--optimize-for-size');
setFlagsFromString('--heap-growing-percent=5');
// The gate makes garbage faster than V8 collects it in steps. Commands that stream need more memory with these two.
if (process.argv[2] === 'gate') {
  setFlagsFromString('--no-incremental-marking');
  setFlagsFromString('--semi-space-growth-factor=1');
}
watchStandardOutput((error) => {
  // The command's own code comes later, and would replace this one.
  process.once('exit', () => {
    if (process.exitCode !== BAD_USAGE) process.exitCode = exitCodeFor(error);
  });
});
process.exitCode = await dispatch(process.argv.slice(2), (name) => import(`./${name}.js`)).catch(exitCodeFor);
