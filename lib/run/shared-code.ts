// The ways in which two checkouts can come to run one and the same version, although their files differ.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, join, parse, resolve } from 'node:path';
import type { TreeFile } from '../checkout/loose-files.ts';
import { fingerprint } from '../core/hash.ts';
import { asObject, asString, tryJson } from '../core/json.ts';
import { isInside, realOrSame } from '../core/paths.ts';
import type { Doubt } from '../model/doubt.ts';
import type { Trial } from '../model/trial.ts';
import { isCode } from '../promptfoo/runner/host/named-files.ts';
import type { Loaded } from './hosts.ts';
import type { ChangedFiles } from './side-files.ts';

/** A larger file is data, or a bundle. */
const MAX_READ_BYTES = 1_000_000;
/** A shorter line may stand in a request by chance. */
const SHORTEST_LINE = 8;
const LOCAL_SERVICE = /^(https?|wss?):\/\/(localhost|127\.0\.0\.1|\[::1\]|0\.0\.0\.0|host\.docker\.internal)\b/;

export interface TwoTrees {
  baseline: Loaded;
  candidate: Loaded;
  changed: ChangedFiles;
  /** The working tree's files that git does not track. */
  loose: readonly TreeFile[];
  /** The baseline's suite and the code that it runs, by path. */
  code: ReadonlyMap<string, string>;
}

function readSmall(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_READ_BYTES ? readFileSync(path, 'utf8') : '';
}

/** The suite, the code that it names, and the code that this names in turn, as a shell script names its program. */
export async function readRunCode({ file, plan, checkout }: Loaded): Promise<Map<string, string>> {
  const tracked = Map.groupBy([...((await checkout.files())?.keys() ?? [])].filter(isCode), (path) => basename(path));
  const paths = new Set([
    resolve(file),
    ...Object.keys(plan.files)
      .filter(isCode)
      .map((path) => resolve(plan.folder, path)),
  ]);
  const texts = new Map<string, string>();
  for (const path of paths) {
    const text = readSmall(path);
    texts.set(path, text);
    for (const name of text.match(/[\w.-]+\.\w+/g) ?? [])
      for (const other of tracked.get(name) ?? []) paths.add(join(checkout.root, other));
  }
  return texts;
}

function changedUnder(folder: string, changed: ChangedFiles): string[] {
  return [...changed.keys()].filter((path) => isInside(folder, path));
}

/** The baseline's files that name a changed file of the working tree, or a folder above it, by its absolute path. */
function absolutePaths({ candidate, changed, code }: TwoTrees): string[] {
  const { root } = candidate.checkout;
  const leadsToChange = (text: string): boolean =>
    text.split(root).some((after, index, parts) => {
      const [, inside = '.'] = /^(?:\/([^\s"'`:;,)]*)|(?=[\s"'`:;,)]|$))/.exec(after) ?? [undefined, '..'];
      return (
        index > 0 &&
        !/[\w/.]$/.test(parts[index - 1] ?? '') &&
        inside !== '..' &&
        changedUnder(inside, changed).length > 0
      );
    });
  return [...code].flatMap(([path, text]) => (leadsToChange(text) ? `an absolute path in ${basename(path)}` : []));
}

/** A package of the project's own that is installed as a copy, and not as a link, is one version on both sides. */
async function installedCopies({ baseline, candidate, changed }: TwoTrees): Promise<string[]> {
  const { root, cwd, files } = candidate.checkout;
  const manifests = [...((await files())?.keys() ?? [])].filter((path) => basename(path) === 'package.json');
  const ofNode = manifests.flatMap((path) => {
    const name = asString(asObject(tryJson(readSmall(join(root, path)))).name);
    const isCopy = (ours: string, theirs: string): boolean => {
      const installed = join(ours, 'node_modules', name ?? '');
      const real = realOrSame(installed);
      return (
        existsSync(installed) &&
        real.includes('node_modules') &&
        real === realOrSame(join(theirs, 'node_modules', name ?? ''))
      );
    };
    const isShared = isCopy(root, baseline.checkout.root) || isCopy(cwd, baseline.checkout.cwd);
    return name && dirname(path) !== '.' && isShared && changedUnder(dirname(path), changed).length > 0
      ? `node_modules/${name}`
      : [];
  });
  const ofPython = (baseline.checkout.isSetUp ? [] : (baseline.checkout.installedCopies ?? []))
    .filter((folder) => changedUnder(folder, changed).some((path) => path.endsWith('.py')))
    .map((folder) => `the copy of ${folder || 'this project'} that "pip install" made`);
  return [...ofNode, ...ofPython];
}

/** However it got there: the baseline sent a line that only the branch's version of a text has, and not the old one. */
function sentNewText({ baseline, candidate, changed }: TwoTrees, trials: readonly Trial[]): string[] {
  const requests = new Set(trials.flatMap(({ side, sent }) => (side === 'baseline' && sent?.requests) || []));
  const sent = [...new Set([...requests].map(({ instructions }) => instructions))].join('\n');
  const linesIn = ({ checkout }: Loaded, path: string): string[] =>
    readSmall(join(checkout.root, path))
      .split('\n')
      .map((line) => line.trim())
      .filter(({ length }) => length >= SHORTEST_LINE);
  return [...changed.keys()].filter((path) => {
    if (sent === '' || isCode(path)) return false;
    const [before, after] = [linesIn(baseline, path), linesIn(candidate, path)];
    const [removed, added] = [
      before.filter((line) => !after.includes(line)),
      after.filter((line) => !before.includes(line)),
    ];
    // The old text may have been a template, which gave these very words. And a file that no request quotes proves nothing.
    const isQuoted = after.filter((line) => sent.includes(line)).length > after.length / 2;
    return (
      before.length > 0 &&
      isQuoted &&
      added.some((line) => sent.includes(line) && !before.some((old) => old.includes(line))) &&
      !removed.some((line) => /[{$%]/.test(line) || (sent.includes(line) && !added.some((each) => each.includes(line))))
    );
  });
}

/** The working tree's builds that are older than the edit of their source, where the baseline's is built anew. */
function staleBuilds({ baseline, candidate, changed, loose }: TwoTrees): string[] {
  if (!baseline.checkout.isSetUp) return [];
  const built = loose.filter(({ path }) => isCode(path) && existsSync(join(baseline.checkout.root, path)));
  const sources = Map.groupBy([...changed.keys()].filter(isCode), (path) => parse(path).name);
  const isSame = (path: string): boolean =>
    readSmall(join(candidate.checkout.root, path)) === readSmall(join(baseline.checkout.root, path));
  const editedAt = (path: string): number =>
    statSync(join(candidate.checkout.root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  return built.flatMap(({ path, changedAt }) =>
    sources.get(basename(path, extname(path)))?.some((source) => editedAt(source) > changedAt) && isSame(path)
      ? path
      : [],
  );
}

/** A service on this machine that the suite does not start answers both sides with one version of its code. */
function runningServices({ baseline, candidate, changed }: TwoTrees): string[] {
  const addresses = ({ columns }: Loaded): string[] =>
    columns.flatMap(({ settings: { id = '', url = id } }) => (LOCAL_SERVICE.test(url) ? url : []));
  const named = new Set(Object.keys(candidate.plan.files).map((path) => resolve(candidate.plan.folder, path)));
  const isOtherCode = (path: string): boolean => {
    const whole = join(candidate.checkout.root, path);
    return isCode(path) && !named.has(whole) && whole !== resolve(candidate.file);
  };
  const isUntested = !candidate.plan.hasHooks && [...changed.keys()].some(isOtherCode);
  return isUntested ? addresses(candidate).filter((url) => addresses(baseline).includes(url)) : [];
}

export async function sharingDoubts(trees: TwoTrees, trials: readonly Trial[]): Promise<Doubt[]> {
  const { baseline, candidate, changed } = trees;
  // An approval holds until the code changes again.
  const after = fingerprint([...changed].filter(([path]) => isCode(path)));
  const doubts = (kind: Doubt['kind'], details: readonly string[]): Doubt[] =>
    details.map((detail) => ({
      kind,
      detail,
      subject: { kind: 'file', name: detail, before: baseline.checkout.commit, after },
    }));
  const ofOwnCode = candidate.plan.ownCode
    ? [...absolutePaths(trees), ...(await installedCopies(trees)), ...sentNewText(trees, trials)]
    : [];
  return [
    ...doubts('runs_candidate', ofOwnCode),
    ...doubts('stale_build', staleBuilds(trees)),
    ...doubts('service_not_started', runningServices(trees)),
    ...(baseline.checkout.overridden ?? []).map(
      (subject): Doubt => ({ kind: 'variable_overridden', subject, detail: subject.name.split(' ').at(-1) }),
    ),
  ];
}
