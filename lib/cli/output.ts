import { batched } from '../core/write.ts';
import { printable } from '../text/display.ts';

export async function printPieces(pieces: Iterable<string> | AsyncIterable<string>): Promise<void> {
  for await (const batch of batched(pieces)) await new Promise((written) => process.stdout.write(batch, written));
}

/** Results, on standard output. */
export function print(...lines: string[]): void {
  process.stdout.write(`${printable(lines.join('\n'))}\n`);
}

export function printJson(value: object): void {
  print(JSON.stringify({ version: 1, ...value }, null, 2));
}

/** Progress and errors, on standard error. */
export function progress(message: string): void {
  process.stderr.write(`${printable(message)}\n`);
}
