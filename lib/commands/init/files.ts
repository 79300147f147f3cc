// The files that `init` puts into a project.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { dirname, join, relative } from 'node:path';

const ROOT = dirname(findPackageJSON(import.meta.url) ?? '');

/** The templates are written for this suite. */
export const DEFAULT_SUITE = 'support-tickets';
export const CI_SERVICES = ['github', 'gitlab'] as const;
export const GITLAB_FILE = '.gitlab-ci.yml';
export const IGNORED = ['node_modules', '.env', 'eval-results'];

export interface InitChoice {
  suite: string;
  ci: (typeof CI_SERVICES)[number];
  sharded?: boolean;
}

export interface NewFile {
  path: string;
  content: Uint8Array | string;
}

function shipped(folder: string): string[] {
  const entries = readdirSync(join(ROOT, folder), { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(join(ROOT, folder), join(entry.parentPath, entry.name)));
}

function read(...path: string[]): Buffer {
  return readFileSync(join(ROOT, ...path));
}

export function shippedSuites(): string[] {
  return shipped('configs').flatMap((name) => /^([\w-]+)\.yaml$/.exec(name)?.[1] ?? []);
}

/** GitLab reads one file. Where the project has its own, the job goes into another, for that one to include. */
function gitlabPath(suite: string): string {
  const isOurs = !existsSync(GITLAB_FILE) || readFileSync(GITLAB_FILE, 'utf8').includes(`\neval-${suite}:`);
  return isOurs ? GITLAB_FILE : `.gitlab/eval-${suite}.yml`;
}

export function renderWorkflow({ suite, ci, sharded }: InitChoice): NewFile {
  const template = `${ci === 'github' ? 'workflow' : 'gitlab'}${sharded ? '-sharded' : ''}.yml`;
  const needsKey = /^\s+model:|:App$/m.test(read('configs', `${suite}.yaml`).toString());
  return {
    path: ci === 'github' ? join('.github', 'workflows', `eval-${suite}.yml`) : gitlabPath(suite),
    content: read('configs', 'templates', template)
      .toString()
      .replaceAll(DEFAULT_SUITE, suite)
      .replace('NEEDS_KEY: "true"', `NEEDS_KEY: "${needsKey}"`),
  };
}

/** A suite's files are those whose names start with its own. */
export function readSuiteFiles(suite: string): NewFile[] {
  const own = ['configs', 'datasets'].flatMap((folder) =>
    shipped(folder)
      .filter((name) => name.startsWith(suite))
      .map((name) => join(folder, name)),
  );
  return [
    ...[...own, join('configs', 'cases.ts')].map((path) => ({ path, content: read(path) })),
    { path: '.env.example', content: read('configs', 'templates', 'env.example') },
    { path: '.gitignore', content: IGNORED.map((name) => `${name}\n`).join('') },
  ];
}

/** Where a user edits this suite's prompt. */
export function findPromptPath(suite: string): string {
  return `configs/${shipped('configs').find((name) => name.startsWith(`${suite}.prompt.`)) ?? `${suite}.yaml`}`;
}
