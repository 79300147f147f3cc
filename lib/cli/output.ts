import { batched } from '../core/write.ts';
import { loggable, loggableJson } from '../text/logged.ts';

/** For a long document that has been made safe to print piece by piece. */
export async function printPieces(pieces: Iterable<string> | AsyncIterable<string>): Promise<void> {
  for await (const batch of batched(pieces)) await new Promise((written) => process.stdout.write(batch, written));
}

/** Results, on standard output. */
export function print(...lines: string[]): void {
  process.stdout.write(`${loggable(lines.join('\n'))}\n`);
}

export function printJson(value: object): void {
  process.stdout.write(`${loggableJson({ version: 1, ...value }, 2)}\n`);
}

/** Progress and errors, on standard error. */
export function progress(message: string): void {
  process.stderr.write(`${loggable(message)}\n`);
}
