import type { JsonObject } from '../../core/json.ts';
import type { Case } from '../../model/case.ts';
import type { Setup } from '../../model/change.ts';
import type { Cell } from '../../model/draw.ts';
import type { ModelRewrite } from '../../model/rewrite.ts';

export type PlannedColumn = Setup['columns'][number] & {
  place: [provider: number, prompt: number];
  /** Changes with its provider's options and its prompt, and not with their labels. */
  fingerprint: string;
};

export interface PlannedAssertion {
  /** The words of the user's code in it, among which are the names of the files that it reads. */
  codeWords: string[];
  /** Set when it may grade one answer in two ways: the names of the values that it may read. */
  reads?: string[];
}

/** Fingerprints of all that a test's grade depends on. Each covers the files that it names. */
export interface PlannedChecks {
  assertions: string[];
  /** Its variables, the fields of its item and its metadata, by name. */
  values: Record<string, string>;
  transform: string;
  /** Its threshold, scoring function, grader and hooks. */
  scoring: string;
  /** It passes on a score, to which each assertion adds. */
  isWeighed: boolean;
}

/** A test as Promptfoo would run it: with its scenario and the suite's defaults merged in, and its lists expanded. */
export interface PlannedTest {
  case: Case;
  /** The columns that run it. */
  columns: number[];
  repeat?: number;
  /** The state that it takes from earlier tests, and leaves for later ones: a conversation, or stored outputs. */
  reads: string[];
  feeds: string[];
  /** Its columns are graded against each other, as by `select-best`. */
  compares: boolean;
  /** Changes with anything in it that can change a trial. */
  fingerprint: string;
  checks: PlannedChecks;
  rating: JsonObject;
  /** Only the first few tests have it. */
  item?: JsonObject;
  inputBytes: number;
}

/** A model, and the calls that one provider's trials make to it. */
export interface PlannedModel {
  /** The name of its provider, or the type of what it grades. */
  label: string;
  role: 'provider' | 'grader';
  /** The name of a route, or `app`, `embedding`, `judge`, `replay` or `other`. */
  route: string;
  config: JsonObject;
  /** The path of a judge's rubric. The judge's `config` is the account that the rubric falls back on. */
  rubric?: string;
  /** Why every such call would fail before it is sent. */
  fault?: string;
  /** A row has later turns for it. */
  followUps?: boolean;
  /** The provider's place in the suite. */
  provider: number;
  /** The place of a test, once for each call that one of its trials makes. */
  tests: number[];
}

/** A suite as Promptfoo loaded it, in the order in which it would run. */
export interface Plan {
  folder: string;
  columns: PlannedColumn[];
  /** For each provider, what a test must say to pick it, and the others that the same words would pick too. */
  providers: { reference: string; lookalikes: number[]; rewrite?: ModelRewrite }[];
  tests: PlannedTest[];
  /** By fingerprint. */
  assertions: Record<string, PlannedAssertion>;
  hasHooks: boolean;
  files: Record<string, string>;
  /** Whether a provider, a prompt or a hook runs code of the user's own. */
  ownCode: boolean;
  /** Changes with anything outside the columns and the tests that can change a trial. */
  fingerprint: string;
  /** The suite's `metadata.gate`, unchecked. */
  policy?: unknown;
  /** The variable of the suite's `env` that holds the key, if one does. */
  keyInEnv?: string;
  models: PlannedModel[];
  datasets: string[];
  /** Mined rows that the suite left out. */
  awaitingReview: number;
}

export interface PlannedCell extends Cell {
  test: PlannedTest;
  column: PlannedColumn;
}
