// The files that two checkouts' suites read, set side by side.

import { existsSync } from 'node:fs';
import { basename, join, relative, resolve } from 'node:path';
import { canonicalJson, fingerprint } from '../core/hash.ts';
import { isInside, pathFrom, realOrSame } from '../core/paths.ts';
import type { Side } from '../model/trial.ts';
import { Refusal } from '../model/verdict.ts';
import { isCode, shownText } from '../promptfoo/runner/host/named-files.ts';
import type { Loaded } from './hosts.ts';

type Sides = Record<Side, Loaded>;

export function namedPaths({ plan }: Loaded): string[] {
  return [...Object.keys(plan.files), ...plan.datasets].map((path) => resolve(plan.folder, path));
}

/** The tracked files that differ, by their path from the top, each with git's hash of the candidate's version. */
export type ChangedFiles = ReadonlyMap<string, string | undefined>;

/** Outside git there is no telling. */
async function findChangedFiles({ baseline, candidate }: Sides): Promise<ChangedFiles> {
  const [before, after] = [await baseline.checkout.files(), await candidate.checkout.files()];
  if (!before || !after) return new Map();
  const paths = [...new Set([...before.keys(), ...after.keys()])].filter(
    (path) => before.get(path) !== after.get(path),
  );
  return new Map(paths.map((path) => [path, after.get(path)]));
}

function refuseCandidateFiles({ baseline, candidate }: Sides, changed: readonly string[]): void {
  const read = new Set(namedPaths(baseline).map((path) => pathFrom(candidate.checkout.root, realOrSame(path))));
  const shared = changed.find((path) => read.has(path));
  if (shared)
    throw new Refusal(
      'broken_baseline',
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

/** What else can change a request: the suite's `env`, and whatever a test holds that its case does not show. */
function otherSettings({ baseline, candidate }: Sides): Record<Side, string> | undefined {
  const before = new Map(baseline.plan.tests.map((test) => [canonicalJson(test.case), test.fingerprint]));
  const after = new Map(candidate.plan.tests.map((test) => [canonicalJson(test.case), test.fingerprint]));
  const shared = [...before.keys()].filter((key) => after.has(key));
  const fingerprintSide = ({ plan }: Loaded, tests: ReadonlyMap<string, string>): string =>
    fingerprint([plan.fingerprint, shared.map((key) => tests.get(key))]);
  const sums = { baseline: fingerprintSide(baseline, before), candidate: fingerprintSide(candidate, after) };
  return sums.baseline === sums.candidate ? undefined : sums;
}

/** The two sides, with their files ready to compare. It refuses a baseline that would read the candidate's edits. */
export async function withFilesPaired(sides: Sides): Promise<Sides & { changedFiles?: ChangedFiles }> {
  const { baseline, candidate } = sides;
  if (baseline.checkout === candidate.checkout) return sides;
  const changedFiles = await findChangedFiles(sides);
  const changed = [...changedFiles.keys()];
  refuseCandidateFiles(sides, changed);
  const mentioned = mentionedFiles(sides, changed);
  const settings = otherSettings(sides);
  const around = (side: Side): Loaded['around'] => {
    const { root } = sides[side].checkout;
    const present = mentioned.filter((path) => existsSync(join(root, path)));
    const texts = present.map((path) => [path, shownText(join(root, path))]);
    // The suite's text may hold a key, so it is known by a fingerprint.
    if (settings)
      texts.push([`${basename(candidate.file)} (env, default variables or other settings)`, settings[side]]);
    return { mentioned: Object.fromEntries(texts) };
  };
  return {
    changedFiles,
    baseline: { ...baseline, plan: { ...baseline.plan, files: underOurNames(sides) }, around: around('baseline') },
    candidate: { ...candidate, around: around('candidate') },
  };
}
