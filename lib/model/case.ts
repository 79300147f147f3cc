import { unitHash } from '../core/hash.ts';

/** An assertion as the suite declares it. */
export interface DeclaredAssertion {
  /** Its metric, or else its kind. */
  name: string;
  /** All that it says but its name, as JSON. */
  text: string;
  /** False when the suite lets it decide nothing: it has no weight, or is an advisory judge. */
  decides: boolean;
  /** It is in a set with a threshold, which may pass without it. */
  outvotable?: true;
}

/** One thing that a suite asks, and how it is checked. */
export interface Case {
  id: string;
  /** What to call it in a report, when its id is only made from its variables. */
  title?: string;
  /** The id that an earlier release gave this case, when that was another. */
  formerId?: string;
  /** Changes when what is asked or expected changes. */
  version: string;
  /** The version that an earlier release gave this very case, when that was another. */
  formerVersion?: string;
  /** Its id and version without the suite's default variables, which are the same in every case and name none. */
  core?: { id: string; version: string };
  risk: string;
  tags: readonly string[];
  assertions: readonly DeclaredAssertion[];
  /** The weighted score at which a trial passes. Without one, every assertion must hold. */
  threshold?: number;
  /** The test's options that change what is sent, or what its assertions see. */
  options?: Readonly<Record<string, string>>;
}

/** The shard, from 1, that a case belongs to. It depends on the id alone, so adding a case moves no other. */
export function pickShard(caseId: string, shards: number): number {
  return shards === 1 ? 1 : Math.floor(unitHash(caseId) * shards) + 1;
}

/** What a case is called, now and in what an earlier release stored. */
export type CaseNames = Pick<Case, 'id' | 'version' | 'formerId' | 'formerVersion'>;

/** The id and the version under which an earlier release stored this case. Most cases have kept both. */
export function formerName({
  id,
  version,
  formerId = id,
  formerVersion = version,
}: CaseNames): Pick<Case, 'id' | 'version'> {
  return { id: formerId, version: formerVersion };
}

/** Whether a stored id, with its version when it has one, names this case. */
export function answersTo(found: CaseNames, id: string, version = found.version): boolean {
  const former = formerName(found);
  return [found.id, former.id].includes(id) && [found.version, former.version].includes(version);
}
