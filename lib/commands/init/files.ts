// The files that `init` puts into a project.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { findPackageJSON } from 'node:module';
import { dirname, join, relative } from 'node:path';
import type { OwnSuite } from './own-suite.ts';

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
  /** Set for a suite around the user's own files, of which `suite` is the name. */
  own?: OwnSuite;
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

/**
 * The job as it must be beside the user's own. The stage `.pre` is in every pipeline, and GitLab makes no pipeline of
 * that stage alone. So the job never makes one that lacks the user's tests, and that GitLab would look at in their place.
 */
function besideOwnJobs(template: string): string {
  const joined = template.replace(/\n# With this[\s\S]*?\n\n/, '').replaceAll('stage: test', 'stage: .pre');
  const mayHaveMergeRequests = /merge_request|^include:/m.test(readFileSync(GITLAB_FILE, 'utf8'));
  return mayHaveMergeRequests ? joined : joined.replace(/^ +- if: .*merge_request_event"\n( +when: always\n)?/gm, '');
}

export function renderWorkflow({ suite, ci, sharded, own }: InitChoice): NewFile {
  const name = `${ci === 'github' ? 'workflow' : 'gitlab'}${sharded ? '-sharded' : ''}.yml`;
  const needsKey = own !== undefined || /^\s+model:|:App$/m.test(read('configs', `${suite}.yaml`).toString());
  const path = ci === 'github' ? join('.github', 'workflows', `eval-${suite}.yml`) : gitlabPath(suite);
  const content = read('configs', 'templates', name)
    .toString()
    .replaceAll(DEFAULT_SUITE, suite)
    .replace('NEEDS_KEY: "true"', `NEEDS_KEY: "${needsKey}"`);
  return { path, content: ci === 'gitlab' && path !== GITLAB_FILE ? besideOwnJobs(content) : content };
}

/** A suite's files are those whose names start with its own. */
export function readSuiteFiles(suite: string): NewFile[] {
  const own = ['configs', 'datasets'].flatMap((folder) =>
    shipped(folder)
      .filter((name) => name.startsWith(suite))
      .map((name) => join(folder, name)),
  );
  return own.map((path) => ({ path, content: read(path) }));
}

/** What every suite needs. */
export function readSharedFiles(): NewFile[] {
  return [
    { path: join('configs', 'cases.ts'), content: read('configs', 'cases.ts') },
    { path: '.env.example', content: read('configs', 'templates', 'env.example') },
    { path: '.gitignore', content: IGNORED.map((name) => `${name}\n`).join('') },
  ];
}

/** Where a user edits this suite's prompt. */
export function findPromptPath(suite: string): string {
  return `configs/${shipped('configs').find((name) => name.startsWith(`${suite}.prompt.`)) ?? `${suite}.yaml`}`;
}
