import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, join, relative } from 'node:path';
import { InputError } from '../core/errors.ts';
import { fingerprint } from '../core/hash.ts';
import type { Scratch } from '../core/scratch.ts';
import type { Change } from '../model/change.ts';
import type { Note } from '../model/note.ts';
import { type Checkout, environmentIn, isInside, pathFrom, realPathOf } from './checkout.ts';
import { changedLocks, install, isInstallable, lockText, shareUntracked, type Trees } from './dependencies.ts';
import { committedFiles, exportCommit, formerPath, mergeBase } from './git.ts';
import type { Watcher } from './options.ts';

/** The repository as it was where the branch left a ref, in a scratch folder. */
export class MergeBase {
  readonly ref: string;
  readonly checkout: Checkout;
  readonly #home: Checkout;
  readonly #trees: Trees;
  readonly #linked: readonly string[];
  readonly #installs = new Map<string, boolean>();

  static async export(ref: string, home: Checkout, scratch: Scratch): Promise<MergeBase> {
    const ours = await home.files();
    if (!ours)
      throw new InputError(
        `--against needs git and a git repository, and ${home.cwd} is not in one. Run it in your project's checkout, or use --baseline.`,
      );
    const commit = await mergeBase(home.root, ref);
    const root = join(scratch.path, 'baseline', basename(home.root));
    await exportCommit(home.root, commit, root, join(scratch.path, 'index'));
    const cwd = join(root, relative(home.root, home.cwd));
    await mkdir(cwd, { recursive: true });
    const linked = await shareUntracked({ home: home.root, root });
    const env = environmentIn(cwd, ours.has(pathFrom(home.root, join(home.cwd, '.env'))));
    return new MergeBase(ref, { root, cwd, env, commit, files: () => committedFiles(home.root, commit) }, home, linked);
  }

  private constructor(ref: string, checkout: Checkout, home: Checkout, linked: readonly string[]) {
    this.ref = ref;
    this.checkout = checkout;
    this.#home = home;
    this.#trees = { home: home.root, root: checkout.root };
    this.#linked = linked;
  }

  /** The baseline's version of one of our files, under its old name if it was renamed. Undefined for a new one. */
  async counterpartOf(path: string): Promise<string | undefined> {
    const { home, root } = this.#trees;
    const own = pathFrom(home, realPathOf(path));
    if (!isInside(home, realPathOf(path))) return undefined;
    const former = existsSync(join(root, own)) ? own : await formerPath(home, this.checkout.commit ?? '', own);
    return former && join(root, former);
  }

  changedLocks(suite: string): string[] {
    return changedLocks([dirname(realPathOf(suite)), this.#home.cwd], this.#trees);
  }

  /** Only a suite that runs code of its own can be changed by a dependency, so only that is worth an install. */
  async prepare(
    locks: readonly string[],
    ownCode: boolean,
    watcher: Watcher,
  ): Promise<{ notes: Note[]; untested: Change[] }> {
    const untested: Change[] = [];
    for (const lock of ownCode ? locks : []) {
      if (isInstallable(lock, this.#trees) && !this.#installs.has(lock)) {
        watcher.onStep(`${lock} changed, so the baseline gets its own dependencies: running npm ci`);
        this.#installs.set(lock, await install(lock, this.#linked, this.#trees, watcher.signal));
      }
      const [before, after] = [this.#trees.root, this.#trees.home].map((tree) =>
        fingerprint(lockText(join(tree, lock))),
      );
      if (!this.#installs.get(lock)) untested.push({ kind: 'file', name: lock, before, after });
    }
    const told = locks.filter((lock) => !untested.some(({ name }) => name === lock));
    return { notes: told.length > 0 ? [{ kind: 'dependencies', files: told, installed: ownCode }] : [], untested };
  }
}
