import { statSync } from 'node:fs';

let added: readonly string[] = [];

/** Promptfoo reads the working folder's `.env` too, so one file serves both. */
export function loadDotEnv(): void {
  // A Python project may keep its virtual environment in a folder of this name.
  if (statSync('.env', { throwIfNoEntry: false })?.isDirectory() ?? true) return;
  const before = new Set(Object.keys(process.env));
  process.loadEnvFile();
  added = Object.keys(process.env).filter((name) => !before.has(name));
}

/** The variables that came from `.env`, and not from whoever started the command. */
export function dotEnvNames(): readonly string[] {
  return added;
}
