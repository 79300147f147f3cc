// Preloaded into each Node that a test starts. It ends before optimised code would pay for its making.
import { registerHooks } from 'node:module';
import { setFlagsFromString } from 'node:v8';

for (const flag of [
  '--max-optimized-bytecode-size=0',
  '--no-maglev',
  '--liftoff-only',
  '--semi-space-growth-factor=16',
])
  setFlagsFromString(flag);

// Node parses the very large package.json of Promptfoo's database library again for each import inside that library.
if (/promptfoo(\/dist\/src\/entrypoint\.js)?$/.test(process.argv[1]))
  registerHooks({
    resolve: (name, context, next) =>
      context.parentURL?.includes('/node_modules/drizzle-orm/') && /^\..*\.js$/.test(name)
        ? { url: new URL(name, context.parentURL).href, format: 'module', shortCircuit: true }
        : next(name, context),
  });
