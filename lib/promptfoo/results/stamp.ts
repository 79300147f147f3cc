import { asObject, asString, asText, isObject, type JsonObject } from '../../core/json.ts';
import type { Column, Side, Trial } from '../../model/trial.ts';
import { abortingStatusOf } from './completeness.ts';

/** What `check` knows about a row and Promptfoo does not. It is added to the row as `avalai_trial`. */
export type Stamp = Pick<Trial, 'side' | 'suite' | 'shard' | 'cell' | 'purpose' | 'round' | 'copy' | 'time'> & {
  column?: Column;
};

/** Faults of the account or of the suite, which would fail every later call too. */
const FATAL_FAULTS = ['key', 'credit', 'model'];

export function providerOf(row: JsonObject): string {
  const provider = asObject(row.provider);
  return asString(provider.label) || asString(provider.id) || asText(row.provider);
}

/** The mark that `check` puts on each test that it runs. Format version 1 kept the whole stamp in it. */
export function markOf(row: JsonObject): JsonObject | undefined {
  const mark = asObject(asObject(row.testCase).metadata).avalai_check;
  return isObject(mark) ? mark : undefined;
}

/** `position` is the row's place in its file, which was the order of drawing in format version 1. */
export function stampOf(row: JsonObject, position: number): Stamp | undefined {
  if (isObject(row.avalai_trial)) return row.avalai_trial as unknown as Stamp;
  const { sides, fresh } = markOf(row) ?? {};
  if (!isObject(sides)) return undefined;
  const side = fatalFaultOf(row) ? undefined : (sides[providerOf(row)] as Side | undefined);
  return { side, purpose: fresh ? 'confirm' : 'screen', round: 0, copy: position };
}

export function stamped(row: JsonObject, stamp: Stamp): string {
  return JSON.stringify({ ...row, avalai_trial: stamp });
}

/** Such a row says nothing about its case, so it is no trial: the check stops, and `--resume` draws it again. */
export function fatalFaultOf(row: JsonObject): string | undefined {
  const response = asObject(row.response);
  if (FATAL_FAULTS.includes(String(asObject(response.metadata).fault))) return asText(response.error ?? row.error);
  const status = abortingStatusOf(row);
  return status ? `${providerOf(row)} answered HTTP ${status}, on which Promptfoo gives up a run.` : undefined;
}
