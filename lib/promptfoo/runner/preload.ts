// Preloaded into Promptfoo.
import { writeSync } from 'node:fs';
import { enableCompileCache, registerHooks } from 'node:module';
import { messageOf } from '../../core/errors.ts';

// Compiling Promptfoo is a fifth of its start.
enableCompileCache();

// Promptfoo lets a fault in a suite escape as a crash. The command wants the message alone.
process.on('uncaughtException', (error) => {
  writeSync(1, `${messageOf(error)}\n`);
  process.exit(1);
});

// A command that was killed no longer reads, and the calls that are paid for must still reach the journal.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

// A host needs Promptfoo's library too, which loads faster before the command line adds its TypeScript loader.
if (process.send) await import('promptfoo');

// Promptfoo looks again for this optional package at each line of its log, which slows every trial.
registerHooks({
  resolve: (name, context, next) =>
    name === 'source-map-support' && context.parentURL?.includes('/promptfoo/dist/')
      ? { url: 'data:text/javascript,export function install() {}', shortCircuit: true }
      : next(name, context),
});
