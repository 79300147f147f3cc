import { join, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import { takeLock } from '../core/lock.ts';

/** The Promptfoo of a killed check lets its calls in flight finish for five seconds, and then needs a moment to end. */
const HOST_WAIT_MS = 30_000;

export function hostLockPath(out: string): string {
  return resolve(out, '.locks', 'host');
}

/** Holds the folder, so that two commands never mix their trials or their verdicts in it. */
export async function withOutput<T>(out: string, use: () => Promise<T>): Promise<T> {
  const busy = new InputError(
    `Another check is running in ${out}, and has locked it. Wait for it, or give --out another folder.`,
  );
  const unlock = takeLock(join(out, '.locks', 'command'));
  if (!unlock) throw busy;
  try {
    const unlockHost = takeLock(hostLockPath(out), { waitMs: HOST_WAIT_MS });
    if (!unlockHost) throw busy;
    unlockHost();
    return await use();
  } finally {
    unlock();
  }
}
