// Preloaded into Promptfoo, which lets a fault in a suite escape as a crash. The command wants the message alone.
import { writeSync } from 'node:fs';
import { messageOf } from '../../core/errors.ts';

process.on('uncaughtException', (error) => {
  writeSync(1, `${messageOf(error)}\n`);
  process.exit(1);
});

// A command that was killed no longer reads, and the calls that are paid for must still reach the journal.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
