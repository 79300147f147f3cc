import { extname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { EvaluateOptions } from 'promptfoo';
import { readDocument } from '../../../core/document.ts';
import { asNumber, asObject, type JsonObject } from '../../../core/json.ts';

/** The longest that a timer can wait. */
const NO_TIME_LIMIT = 2 ** 31 - 1;

/** Promptfoo shows a hook all of a config but its `commandLineOptions`. A JavaScript config is already loaded. */
async function readCommandLineOptions(suite: string): Promise<JsonObject> {
  const isCode = /^\.[cm]?[jt]s$/.test(extname(suite));
  const config = await (isCode ? import(pathToFileURL(resolve(suite)).href) : readDocument(suite)).catch(() => ({}));
  return asObject(asObject(asObject(config).default ?? config).commandLineOptions);
}

/** The pace and the time limits that `promptfoo eval` would take from this suite. */
export async function readRunOptions(suite: string, config: JsonObject): Promise<EvaluateOptions> {
  const options = { ...asObject(config.evaluateOptions), ...(await readCommandLineOptions(suite)) };
  const [maxConcurrency, delay, maxEvalTimeMs] = [options.maxConcurrency, options.delay, options.maxEvalTimeMs].map(
    asNumber,
  );
  const fromEnvironment = asObject(config.env).PROMPTFOO_EVAL_TIMEOUT_MS ?? process.env.PROMPTFOO_EVAL_TIMEOUT_MS;
  // With no time limit and one call at a time, Promptfoo grades nothing until it has bought every answer.
  const timeoutMs = asNumber(options.timeoutMs) || asNumber(fromEnvironment) || NO_TIME_LIMIT;
  return { maxConcurrency, delay: delay || undefined, maxEvalTimeMs, timeoutMs };
}
