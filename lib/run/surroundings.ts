import { MergeBase } from '../checkout/merge-base.ts';
import { InputError } from '../core/errors.ts';
import type { Surroundings } from './lineup.ts';
import type { Run } from './open.ts';
import type { CheckOptions } from './options.ts';

/** `failed` holds, by suite, the cases that `--failed` chose. */
export async function surround(
  { home, scratch, watcher, suites }: Run,
  options: CheckOptions,
  failed?: ReadonlyMap<string, readonly string[]>,
): Promise<Surroundings> {
  const { against, onlyChanged, resume } = options;
  if (onlyChanged && against === undefined)
    throw new InputError('--only-changed needs --against, to know what changed.');
  const chosen =
    failed ?? new Map(suites.flatMap(({ name, journal }) => (journal.state?.only ? [[name, journal.state.only]] : [])));
  if (options.failed && !suites.some(({ name }) => chosen.has(name)))
    throw new InputError(
      resume
        ? `${options.out} holds no check of failed cases to resume. Leave out --failed or --resume.`
        : `The cases that failed in ${options.out} are those of another suite: ${[...chosen.keys()].join(', ')}.`,
    );
  const mergeBase = against === undefined ? undefined : await MergeBase.export(against, home, scratch);
  const chosenIn = (suite: string): readonly string[] | undefined =>
    options.failed ? (chosen.get(suite) ?? []) : options.case;
  return { options, home, watcher, mergeBase, suiteCount: suites.length, chosenIn };
}
