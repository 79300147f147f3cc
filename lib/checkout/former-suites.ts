// The suites that the baseline has and the branch lacks: each was renamed, or deleted.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { fingerprint } from '../core/hash.ts';
import type { Trees } from '../core/paths.ts';

const SUITE_FILE = /\.(ya?ml|json|[cm]?[jt]s)$/;
/** The share of lines that two files must have in common to be one file, as for git. */
const SAME_FILE = 0.5;

function readSuiteText(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, 'utf8').replaceAll('\r\n', '\n') : '';
}

/** Loading a file to be sure would take seconds. Results hold a copy of their suite, and are none. */
function looksLikeSuite(text: string): boolean {
  return (
    /\b(providers|targets)"?\s*:/.test(text) && /\b(prompts|tests)"?\s*:/.test(text) && !/"results"\s*:/.test(text)
  );
}

function likeness(before: string, after: string): number {
  const [old, now] = [before, after].map((text) => new Set(text.split('\n').filter((line) => line.trim())));
  return old && now ? [...old].filter((line) => now.has(line)).length / Math.max(old.size, now.size) : 0;
}

function suiteKind(path: string): string {
  return extname(path).replace('.yml', '.yaml');
}

/** One star in a pattern would match both, as the name of the file or as that of its folder. */
function areSiblings(a: string, b: string): boolean {
  const cousins = basename(a) === basename(b) && dirname(dirname(a)) === dirname(dirname(b));
  return (dirname(a) === dirname(b) && extname(a) === extname(b)) || cousins;
}

/** Every path is from the top of the checkout. */
export class FormerSuites {
  readonly #trees: Trees;
  readonly #files: readonly string[];
  readonly #renames: ReadonlyMap<string, string>;

  /** `files` are the baseline's, and `renames` has the former name of each file that git sees as renamed. */
  constructor(trees: Trees, files: Iterable<string>, renames: ReadonlyMap<string, string>) {
    this.#trees = trees;
    this.#files = [...files].filter((path) => SUITE_FILE.test(path));
    this.#renames = renames;
  }

  /** Undefined for a file that is new. Git sees no rename before `git add`, so the texts are compared too. */
  findFormerPath(path: string): string | undefined {
    if (existsSync(join(this.#trees.root, path))) return path;
    const text = readSuiteText(join(this.#trees.home, path));
    const alike = this.#suites((former) => this.#isGone(former) && !this.#isRenamed(former))
      .map((former) => ({ former, share: likeness(this.#readSuiteText(former), text) }))
      .filter(({ share }) => share >= SAME_FILE)
      .sort((a, b) => b.share - a.share);
    return this.#renames.get(path) ?? alike[0]?.former;
  }

  /**
   * The deleted suites that this one answers for, each with a fingerprint. The shell has expanded any pattern, so one
   * is assumed when all of a suite's siblings are given. A new suite may be a deleted one, rewritten past recognition.
   */
  deletedBeside(suite: string, given: readonly string[]): Record<string, string> {
    const checked = given.map((path) => this.findFormerPath(path));
    const unchecked = this.#suites((path) => areSiblings(path, suite) && !checked.includes(path));
    const isFirst = given.find((path) => areSiblings(path, suite)) === suite;
    const fromPattern = isFirst && unchecked.every((path) => this.#isGone(path)) ? unchecked : [];
    const rewritten = this.findFormerPath(suite)
      ? []
      : this.#suites(
          (path) =>
            suiteKind(path) === suiteKind(suite) &&
            !checked.includes(path) &&
            this.#isGone(path) &&
            !this.#isRenamed(path),
        );
    return Object.fromEntries(
      [...fromPattern, ...rewritten].map((path) => [path, fingerprint(this.#readSuiteText(path))]),
    );
  }

  #suites(fits: (path: string) => boolean): string[] {
    return this.#files.filter((path) => fits(path) && looksLikeSuite(this.#readSuiteText(path)));
  }

  #readSuiteText(path: string): string {
    return readSuiteText(join(this.#trees.root, path));
  }

  #isGone(path: string): boolean {
    return !existsSync(join(this.#trees.home, path));
  }

  #isRenamed(path: string): boolean {
    return [...this.#renames.values()].includes(path);
  }
}
