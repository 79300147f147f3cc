// The files that two checkouts' suites read, set side by side.
import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { InputError } from '../core/errors.ts';
import type { Side } from '../model/trial.ts';
import { isCode, shownText } from '../promptfoo/runner/host/named-files.ts';
import type { Loaded } from './lineup.ts';
import { isInside, pathFrom, realOrSame } from './trees.ts';

type Sides = Record<Side, Loaded>;

function namedPaths({ plan }: Loaded): string[] {
  return [...Object.keys(plan.files), ...plan.datasets].map((path) => resolve(plan.folder, path));
}

/** The tracked files that differ, by their path from the top. Outside git there is no telling. */
async function changedFiles({ baseline, candidate }: Sides): Promise<string[]> {
  const [before, after] = [await baseline.checkout.files(), await candidate.checkout.files()];
  if (!before || !after) return [];
  return [...new Set([...before.keys(), ...after.keys()])].filter((path) => before.get(path) !== after.get(path));
}

function refuseCandidateFiles({ baseline, candidate }: Sides, changed: readonly string[]): void {
  const read = new Set(namedPaths(baseline).map((path) => pathFrom(candidate.checkout.root, realOrSame(path))));
  const shared = changed.find((path) => read.has(path));
  if (shared)
    throw new InputError(
      `${baseline.name} reads your working tree's ${shared}, by an absolute path or a link, so its change cannot be tested. Name the file by a relative path, on both sides.`,
    );
}

/** An app reads files that its suite does not name. Those that its code names, and that differ, are worth showing. */
function mentionedFiles(sides: Sides, changed: readonly string[]): string[] {
  const both = Object.values(sides);
  const code = both.flatMap(({ plan }) =>
    Object.entries(plan.files).flatMap(([path, text]) => (plan.ownCode && isCode(path) ? text : [])),
  );
  const words = new Set(code.flatMap((text) => text.match(/[\p{L}\p{N}_.-]+\.\w+/gu) ?? []));
  const named = new Set(
    both.flatMap((side) => [...namedPaths(side), resolve(side.file)].map((path) => pathFrom(side.checkout.root, path))),
  );
  return changed.filter((path) => words.has(basename(path)) && !named.has(path) && !basename(path).startsWith('.env'));
}

/** Each of the baseline's files under the name that the candidate would give it, though the suite may have moved. */
function underOurNames({ baseline, candidate }: Sides): Record<string, string> {
  const { root } = baseline.checkout;
  const entries = Object.entries(baseline.plan.files).map(([name, text]) => {
    const path = resolve(baseline.plan.folder, name);
    const ours = isInside(root, path) ? join(candidate.checkout.root, relative(root, path)) : path;
    return [name in candidate.plan.files ? name : relative(candidate.plan.folder, ours), text];
  });
  return Object.fromEntries(entries);
}

/** The two sides, with their files ready to compare. It refuses a baseline that would read the candidate's edits. */
export async function withFilesPaired(sides: Sides): Promise<Sides> {
  const { baseline, candidate } = sides;
  if (baseline.checkout === candidate.checkout) return sides;
  const changed = await changedFiles(sides);
  refuseCandidateFiles(sides, changed);
  const mentioned = mentionedFiles(sides, changed);
  const around = ({ checkout: { root } }: Loaded): Loaded['around'] => {
    const present = mentioned.filter((path) => existsSync(join(root, path)));
    return { mentioned: Object.fromEntries(present.map((path) => [path, shownText(join(root, path))])) };
  };
  return {
    baseline: { ...baseline, plan: { ...baseline.plan, files: underOurNames(sides) }, around: around(baseline) },
    candidate: { ...candidate, around: around(candidate) },
  };
}
