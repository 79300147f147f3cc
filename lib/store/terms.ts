import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { readDocument, refuseNewerFormat } from '../core/document.ts';
import { suitePath } from '../core/files.ts';
import { withoutUndefined } from '../core/json.ts';
import { parseAs } from '../core/validate.ts';
import { type Approval, ApprovalsSchema, type Policy, PolicySchema, type Terms } from '../model/policy.ts';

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

async function policies(suite: SuiteTerms, flags: TermFlags): Promise<{ own: Policy; file: Policy; policy: Policy }> {
  const own: Policy = parseAs(PolicySchema, suite.policy ?? {}, `${suite.source}: metadata.gate`);
  const file: Policy = flags.policy ? parseAs(PolicySchema, await readVersioned(flags.policy), flags.policy) : {};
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
): Promise<{ terms: Terms; approvalsFile?: string }> {
  const { own, file, policy } = await policies(suite, flags);
  const beside = own.approvals && suitePath(suite.folder, own.approvals);
  // A suite may name its approvals file before anyone has needed one. No file accepts nothing, which is safe.
  const path =
    flags.approvals ??
    (file.approvals && suitePath(dirname(flags.policy ?? ''), file.approvals)) ??
    (beside && existsSync(beside) ? beside : undefined);
  const approvals = path
    ? parseAs(ApprovalsSchema, await readVersioned(path), path).approvals
    : (suite.approvals ?? []);
  return { terms: { policy, approvals }, approvalsFile: path };
}
