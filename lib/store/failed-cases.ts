import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { asObject, asObjects, asStrings, tryJson } from '../core/json.ts';

/** By suite, the ids of the cases that kept the last check in this folder from passing. */
export async function readFailedCases(out: string): Promise<Map<string, string[]>> {
  const path = join(out, 'verdict.json');
  const { verdict, findings, cases } = asObject(existsSync(path) ? tryJson(await readText(path)) : {});
  const failing = (suite: unknown): string[] =>
    asObjects(cases).flatMap((each) => {
      const { passes, trials } = asObject(each.candidate);
      return each.suite === suite && passes !== trials ? String(each.id) : [];
    });
  const named = asObjects(findings).flatMap(({ rule, suite, cases: own }) => {
    // A fall of a whole group may name no case, and every case that failed has a part in it.
    const ids = ['floor', 'suite', 'slice'].includes(String(rule))
      ? [...asStrings(own), ...failing(suite)]
      : asStrings(own);
    return ids.map((id) => ({ suite: String(suite), id }));
  });
  if (named.length > 0)
    return new Map(
      [...Map.groupBy(named, ({ suite }) => suite)].map(([suite, same]) => [
        suite,
        [...new Set(same.map(({ id }) => id))],
      ]),
    );
  const why =
    verdict === undefined
      ? `${out} holds no check`
      : verdict === 'pass'
        ? `the last check in ${out} passed`
        : `no single case held up the last check in ${out}`;
  throw new InputError(`--failed has no case to run: ${why}. Run the check without it.`);
}
