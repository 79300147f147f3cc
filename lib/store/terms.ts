import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { readDocument, refuseNewerFormat } from '../core/document.ts';
import { suitePath } from '../core/files.ts';
import { asObject, withoutUndefined } from '../core/json.ts';
import { parseAs } from '../core/validate.ts';
import type { Note } from '../model/note.ts';
import { type Approval, ApprovalsSchema, type Policy, PolicySchema, type Terms } from '../model/policy.ts';
import { loadPlan } from '../promptfoo/runner/load.ts';

export interface TermFlags {
  policy?: string;
  approvals?: string;
  minPassRate?: number;
  strict?: boolean;
}

export interface SuiteTerms {
  /** The suite's `metadata.gate`. */
  policy: unknown;
  folder?: string;
  /** For messages. */
  source: string;
  /** Already read, by the check that wrote these results. */
  approvals?: readonly Approval[];
}

async function readVersioned(path: string): Promise<unknown> {
  const document = await readDocument(path);
  refuseNewerFormat(document, path);
  return document;
}

/** A policy file, or the policy of a suite. */
async function readPolicy(path: string): Promise<Policy> {
  const document = /\.[cm]?[jt]s$/.test(path)
    ? { prompts: [], metadata: { gate: (await loadPlan(path)).plan.policy } }
    : await readVersioned(path);
  const isSuite = ['prompts', 'providers', 'targets', 'tests', 'metadata'].some((key) => key in asObject(document));
  if (!isSuite) return parseAs(PolicySchema, document, path);
  return parseAs(PolicySchema, asObject(asObject(document).metadata).gate ?? {}, `${path}: metadata.gate`);
}

async function policies(suite: SuiteTerms, flags: TermFlags): Promise<{ own: Policy; file: Policy; policy: Policy }> {
  const own: Policy = parseAs(PolicySchema, suite.policy ?? {}, `${suite.source}: metadata.gate`);
  const file: Policy = flags.policy ? await readPolicy(flags.policy) : {};
  const { approvals: _, ...policy } = {
    ...own,
    ...file,
    ...withoutUndefined({ minPassRate: flags.minPassRate, strict: flags.strict }),
  };
  return { own, file, policy };
}

/** The suite's policy, overridden by a policy file and then by flags. */
export async function resolvePolicy(suite: SuiteTerms, flags: TermFlags): Promise<Policy> {
  return (await policies(suite, flags)).policy;
}

/** That policy, with the approvals that it names and the file that they came from. */
export async function resolveTerms(
  suite: SuiteTerms,
  flags: TermFlags,
): Promise<{ terms: Terms; approvalsFile?: string; notes: Note[] }> {
  const { own, file, policy } = await policies(suite, flags);
  const named = file.approvals
    ? suitePath(dirname(flags.policy ?? ''), file.approvals)
    : own.approvals && suitePath(suite.folder, own.approvals);
  // A policy may name its approvals file before anyone has needed one. No file accepts nothing, which is safe.
  const path = flags.approvals ?? (named && existsSync(named) ? named : undefined);
  const approvals = path
    ? parseAs(ApprovalsSchema, await readVersioned(path), path).approvals
    : (suite.approvals ?? []);
  const unnamed =
    approvals.length > 0
      ? undefined
      : [suite.folder ?? '.', '.']
          .map((folder) => join(folder, 'approvals.yaml'))
          .find((each) => !path && existsSync(each));
  const notes: Note[] = unnamed ? [{ kind: 'unnamed_approvals', path: relative('.', unnamed) }] : [];
  return { terms: { policy, approvals }, approvalsFile: path, notes };
}
