import { mkdir } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { fingerprint } from '../core/hash.ts';
import { isInside, pathFrom, type Trees } from '../core/paths.ts';
import type { Scratch } from '../core/scratch.ts';
import type { Change } from '../model/change.ts';
import type { Note } from '../model/note.ts';
import type { Watcher } from '../model/watcher.ts';
import type { Plan } from '../promptfoo/runner/plan.ts';
import { oneLine } from '../text/display.ts';
import { type Checkout, resolveLinks } from './checkout.ts';
import { install, setUp, shareUntracked } from './dependencies.ts';
import { baselineEnvironment } from './environment.ts';
import { exportCommit } from './export.ts';
import { FormerSuites } from './former-suites.ts';
import { committedFiles, mergeBase, renamesSince, whyNoRepository } from './git.ts';
import { changedLocks, lockText, NPM_LOCKS } from './lock-files.ts';

interface Setup {
  line: string;
  signal: AbortSignal;
}

interface Export {
  home: Checkout;
  trees: Trees;
  scratch: Scratch;
  /** The `node_modules` that are the candidate's. */
  linked: readonly string[];
  /** The lock files that differ, anywhere in the repository. */
  locks: readonly string[];
  former: FormerSuites;
}

/** The repository as it was where the branch left a ref, in a scratch folder. */
export class MergeBase {
  readonly ref: string;
  readonly checkout: Checkout;
  readonly #export: Export;
  readonly #installs = new Map<string, boolean>();
  readonly #setUp = new Map<string, Promise<MergeBase>>();

  static async export(ref: string, home: Checkout, scratch: Scratch, setup?: Setup): Promise<MergeBase> {
    const ours = await home.files();
    if (!ours) throw await whyNoRepository(home.cwd);
    const commit = await mergeBase(home.root, ref);
    const root = join(scratch.path, `baseline-${fingerprint([commit, setup?.line], 6)}`, basename(home.root));
    const trees = { home: home.root, root };
    const unfetched = await exportCommit(commit, {
      top: home.root,
      folder: root,
      index: join(scratch.path, 'index'),
      trees,
    });
    const cwd = join(root, relative(home.root, home.cwd));
    await mkdir(cwd, { recursive: true });
    const theirs = await committedFiles(home.root, commit);
    const tracked = [...new Set([...theirs.keys(), ...ours.keys()])];
    const linked = await shareUntracked(trees, !setup);
    const environment = await baselineEnvironment(cwd, trees, tracked);
    if (setup) await setUp(setup.line, { cwd, env: environment.env, scratch, signal: setup.signal }, trees);
    const locks = setup ? [] : changedLocks(tracked, trees);
    const former = new FormerSuites(trees, theirs.keys(), await renamesSince(home.root, commit));
    const checkout = {
      root,
      cwd,
      ...environment,
      commit,
      isSetUp: setup !== undefined,
      unfetched,
      files: async () => theirs,
    };
    return new MergeBase(ref, checkout, { home, trees, scratch, linked, locks, former });
  }

  /** The same commit in a tree of its own, which this shell line has built. Suites with one line share one tree. */
  withSetup(line: string, { onStep, signal }: Watcher): Promise<MergeBase> {
    if (!this.#setUp.has(line)) {
      onStep(`Setting up the baseline: ${oneLine(line, 200)}`);
      this.#setUp.set(line, MergeBase.export(this.ref, this.#export.home, this.#export.scratch, { line, signal }));
    }
    return this.#setUp.get(line) as Promise<MergeBase>;
  }

  /** One of the branch's own commits, in a tree of its own. */
  at(commit: string, line: string | undefined, signal: AbortSignal): Promise<MergeBase> {
    return MergeBase.export(
      commit,
      this.#export.home,
      this.#export.scratch,
      line === undefined ? undefined : { line, signal },
    );
  }

  private constructor(ref: string, checkout: Checkout, exported: Export) {
    this.ref = ref;
    this.checkout = checkout;
    this.#export = exported;
  }

  /** The baseline's version of one of our files, under its old name if it was renamed. Undefined for a new one. */
  findCounterpart(path: string): string | undefined {
    const { trees, former } = this.#export;
    const own = resolveLinks(path);
    const theirs = isInside(trees.home, own) ? former.findFormerPath(pathFrom(trees.home, own)) : undefined;
    return theirs && join(trees.root, theirs);
  }

  /** Both are paths from the top of the checkout. */
  deletedBeside(suite: string, given: readonly string[]): Record<string, string> {
    return this.#export.former.deletedBeside(suite, given);
  }

  /** Only a suite that runs code of its own can be changed by a dependency, so only that is worth an install. */
  async prepare(ours: Promise<{ plan: Plan }>, watcher: Watcher): Promise<{ notes: Note[]; untested: Change[] }> {
    const { trees, locks: everywhere } = this.#export;
    if (everywhere.length === 0) return { notes: [], untested: [] };
    const { folder, files, ownCode } = (await ours).plan;
    const near = ['.', folder, ...Object.keys(files).map((path) => dirname(resolve(folder, path)))];
    const locks = everywhere.filter((lock) => near.some((path) => isInside(join(trees.home, dirname(lock)), path)));
    const untested: Change[] = [];
    for (const lock of ownCode ? locks : []) {
      if (await this.#install(lock, watcher)) continue;
      const [before, after] = [trees.root, trees.home].map((tree) => fingerprint(lockText(join(tree, lock))));
      untested.push({ kind: 'file', name: lock, before, after });
    }
    const told = locks.filter((lock) => !untested.some(({ name }) => name === lock));
    return { notes: told.length > 0 ? [{ kind: 'dependencies', files: told, installed: ownCode }] : [], untested };
  }

  async #install(lock: string, { onStep, signal }: Watcher): Promise<boolean> {
    const { trees, linked, scratch } = this.#export;
    if (NPM_LOCKS.includes(basename(lock)) && !this.#installs.has(lock)) {
      onStep(`${lock} changed, so the baseline gets its own dependencies: running npm ci`);
      const cwd = dirname(join(trees.root, lock));
      const fault = await install({ cwd, env: this.checkout.env, linked, scratch, signal }, trees);
      signal.throwIfAborted();
      if (fault !== undefined) onStep(`npm ci failed for the baseline: ${oneLine(fault, 600)}`);
      this.#installs.set(lock, fault === undefined);
    }
    return this.#installs.get(lock) ?? false;
  }
}
