import { existsSync } from 'node:fs';

let added: readonly string[] = [];

/** Promptfoo reads the working folder's `.env` too, so one file serves both. */
export function loadDotEnv(): void {
  if (!existsSync('.env')) return;
  const before = new Set(Object.keys(process.env));
  process.loadEnvFile();
  added = Object.keys(process.env).filter((name) => !before.has(name));
}

/** The variables that came from `.env`, and not from whoever started the command. */
export function dotEnvNames(): readonly string[] {
  return added;
}
