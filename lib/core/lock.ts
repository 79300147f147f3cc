import { closeSync, existsSync, fstatSync, mkdirSync, openSync, realpathSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { announceOnce } from './announce.ts';
import { InputError, messageOf } from './errors.ts';
import { asObject } from './json.ts';
import { unwritable } from './write.ts';

const SQLITE_BUSY = 5;
const POLL_MS = 50;
/** A database that is garbage-collected closes, and would drop its lock. */
const held = new Set<DatabaseSync>();

export function openDatabase(path: string): DatabaseSync {
  // Node 22 warns that this module is experimental, which would only puzzle the user.
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const sqlite = process.getBuiltinModule('node:sqlite');
  process.emitWarning = emitWarning;
  mkdirSync(dirname(path), { recursive: true });
  return new sqlite.DatabaseSync(path);
}

/**
 * Locks a file, and returns the function that unlocks it, or undefined when another process has it. SQLite is Node's
 * only way to a lock of the operating system, which ends with its process and so can never go stale.
 */
export function takeLock(path: string, { shared = false, waitMs = 0 } = {}): (() => void) | undefined {
  let database: DatabaseSync | undefined;
  try {
    database = openDatabase(path);
    database.exec(`PRAGMA busy_timeout = ${waitMs}; PRAGMA journal_mode = MEMORY`);
    database.exec(shared ? 'BEGIN; SELECT * FROM sqlite_master' : 'BEGIN EXCLUSIVE');
  } catch (error) {
    database?.close();
    if (asObject(error).errcode === SQLITE_BUSY) return undefined;
    throw new InputError(`${dirname(path)} cannot be written: ${messageOf(error)}`);
  }
  const locked = database;
  held.add(locked);
  return () => {
    held.delete(locked);
    locked.close();
  };
}

/** Waits for the lock of a user's file. The lock is a file beside it, which the returned function removes. */
async function waitForLock(path: string): Promise<() => Promise<void>> {
  const real = existsSync(path) ? realpathSync(path) : path;
  const lock = join(dirname(real), `.${basename(real)}.lock`);
  for (;;) {
    let descriptor: number;
    try {
      mkdirSync(dirname(lock), { recursive: true });
      descriptor = openSync(lock, 'a');
    } catch (error) {
      throw unwritable(path, error);
    }
    let unlock = takeLock(lock);
    for (; !unlock; unlock = takeLock(lock)) {
      announceOnce(`Another command is changing ${path}. Waiting for it to finish.`);
      await sleep(POLL_MS * (1 + Math.random()));
    }
    const release = (): void => {
      unlock();
      closeSync(descriptor);
    };
    // A lock on a file that its last holder has removed keeps nobody out.
    if (fstatSync(descriptor).nlink > 0) return () => rm(lock).then(release, release);
    release();
  }
}

/**
 * Holds a user's file from reading it to rewriting it, so that commands take turns. An editor takes no lock, so long
 * work calls `refuseIfEdited` just before it replaces the file.
 */
export async function withFileLock<T>(path: string, use: (refuseIfEdited: () => void) => Promise<T>): Promise<T> {
  const release = await waitForLock(path);
  const changedAt = (): number | undefined => statSync(path, { throwIfNoEntry: false })?.mtimeMs;
  try {
    const before = changedAt();
    return await use(() => {
      if (changedAt() !== before)
        throw new InputError(
          `${path} was edited while this command ran, so it is left as it is. Run the command again.`,
        );
    });
  } finally {
    await release();
  }
}
