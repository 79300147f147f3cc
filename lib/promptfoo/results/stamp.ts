import { asObject, asString, asText, isObject, type JsonObject } from '../../core/json.ts';
import type { Column, Trial } from '../../model/trial.ts';
import { findAbortingStatus } from './completeness.ts';

/** What `check` knows about a row and Promptfoo does not. It is added to the row as `avalai_trial`. */
export type Stamp = Pick<
  Trial,
  'side' | 'suite' | 'shard' | 'cell' | 'purpose' | 'round' | 'copy' | 'time' | 'stored'
> & {
  column?: Column;
};

/** Faults of the account or of the suite, which would fail every later call too. */
const FATAL_FAULTS = ['key', 'credit', 'model'];

export function providerLabel(row: JsonObject): string {
  const provider = asObject(row.provider);
  return asString(provider.label) || asString(provider.id) || asText(row.provider);
}

/** Whether `check` ran this row's test. */
export function isFromCheck(row: JsonObject): boolean {
  return isObject(asObject(asObject(row.testCase).metadata).avalai_check);
}

export function readStamp(row: JsonObject): Stamp | undefined {
  return isObject(row.avalai_trial) ? (row.avalai_trial as unknown as Stamp) : undefined;
}

export function stamped(row: JsonObject, stamp: Stamp): string {
  return JSON.stringify({ ...row, avalai_trial: stamp });
}

/** Such a row says nothing about its case, so it is no trial: the check stops, and `--resume` draws it again. */
export function findFatalFault(row: JsonObject): string | undefined {
  const response = asObject(row.response);
  if (FATAL_FAULTS.includes(String(asObject(response.metadata).fault))) return asText(response.error ?? row.error);
  const status = findAbortingStatus(row);
  return status ? `${providerLabel(row)} answered HTTP ${status}, on which Promptfoo gives up a run.` : undefined;
}
