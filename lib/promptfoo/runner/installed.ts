// The Promptfoo that is installed beside this pack.
import { readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { InputError } from '../../core/errors.ts';

/** The release that the contract tests were last run on. */
const TESTED_WITH = '0.126';

/** A file of this folder, whether it runs as source or compiled. */
export function ownFile(name: string): string {
  return join(import.meta.dirname, `${name}${extname(import.meta.filename)}`);
}

function installed(): { entry: string; version: string } {
  try {
    const path = findPackageJSON('promptfoo', import.meta.url) ?? '';
    const { bin, version } = JSON.parse(readFileSync(path, 'utf8'));
    return { entry: join(dirname(path), bin.promptfoo), version };
  } catch {
    throw new InputError(
      `Promptfoo is not installed beside this pack. Run: npm install --save-dev promptfoo@${TESTED_WITH}`,
    );
  }
}

export function promptfooEntry(): string {
  return installed().entry;
}

/** For when Promptfoo did not do what it was told. */
export function changedPromptfoo(what: string): InputError {
  return new InputError(
    `${what} Promptfoo ${installed().version} may work differently from ${TESTED_WITH}, which this pack is tested with. ` +
      `Upgrade promptfoo-avalai, or run: npm install --save-dev promptfoo@${TESTED_WITH}`,
  );
}

export function couldNotRun(suite: string, said: string): InputError {
  return new InputError(`Promptfoo could not run ${suite}.${said ? `\n${said}` : ''}`);
}
