import { InputError } from '../errors.ts';
import type { Child } from './child.ts';

/** What it prints is stored with every trial. */
const MAX_MEGABYTES = 1;

/** What a program prints, when it ends well and in time. `owner` names it in an error. */
export async function runToEnd(owner: string, child: Child, timeoutMs: number, signal?: AbortSignal): Promise<string> {
  const pieces: Buffer[] = [];
  let printed = 0;
  let stoppedFor: string | undefined;
  const stop = (why: string): void => {
    stoppedFor ??= why;
    child.kill();
  };
  child.process.stdout.on('data', (piece: Buffer) => {
    printed += piece.length;
    if (printed > MAX_MEGABYTES * 2 ** 20) stop(`printed over ${MAX_MEGABYTES} MB, and was stopped`);
    else pieces.push(piece);
  });
  const timer = setTimeout(stop, timeoutMs, `did not end within ${timeoutMs} ms (see "timeoutMs"), and was stopped`);
  const interrupt = (): void => stop('was interrupted');
  signal?.addEventListener('abort', interrupt);
  child.process.stdin.end();
  const ending = await child.ended;
  clearTimeout(timer);
  signal?.removeEventListener('abort', interrupt);
  if (stoppedFor ?? ending) throw new InputError(child.report(`${owner} ${stoppedFor ?? ending}.`));
  return Buffer.concat(pieces)
    .toString()
    .replace(/\r?\n$/, '');
}
