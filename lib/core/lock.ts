import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import type { DatabaseSync } from 'node:sqlite';
import { InputError, messageOf } from './errors.ts';
import { asObject } from './json.ts';

const SQLITE_BUSY = 5;
/** A database that is garbage-collected closes, and would drop its lock. */
const held = new Set<DatabaseSync>();

export function open(path: string): DatabaseSync {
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
    database = open(path);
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
