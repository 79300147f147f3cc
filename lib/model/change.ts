import type { Column } from './trial.ts';

/** What one side of a comparison was made of. Secrets are masked. */
export interface Setup {
  /** `settings` has each option of the provider, and `template` the prompt's text. */
  columns: (Column & { settings: Record<string, string>; template: string })[];
  /** By path: the text of each file that the suite names, or a fingerprint of a long one. */
  files?: Record<string, string>;
  /** Set when the suite runs code of its own, which may read any file: a fingerprint of the project, if there is one. */
  ownCode?: { project?: string };
  commit?: string;
  /** Its files are not those of that commit. */
  uncommitted?: boolean;
  /** Files that differ between two commits, and that the suite does not name but its code does. */
  mentioned?: Record<string, string>;
  /** On the candidate: a fingerprint of each suite that the branch deleted, by its path. */
  deletedSuites?: Record<string, string>;
}

/** Something that differs between the two sides. A side that lacks it has no text. */
export interface Change {
  /** The last four are seen in the requests that were sent, and the others in the suites. */
  kind: 'prompt' | 'provider' | 'check' | 'case' | 'policy' | 'file' | 'instruction' | 'tool' | 'parameter' | 'model';
  name: string;
  before?: string;
  after?: string;
}
