import type { DoubtKind } from '../../../model/doubt.ts';
import { oneLine } from '../../../text/display.ts';
import { names } from './format.ts';

/** `which` names the cases. */
export type DoubtSentence = (details: readonly string[], which: string) => string;

const SETUP = 'Under metadata.gate, give "setup" a shell line that builds or installs the baseline';
const example = ([first = '']: readonly string[]): string => oneLine(first, 500);

export const DOUBTS: Record<DoubtKind, DoubtSentence> = {
  model_not_sent: (models) =>
    `The model ${names(models)} was not tested: the candidate made no call that names it, or made calls that could not be changed. A program must call through the recorder, with requests that are not compressed. A test's own "provider" takes the place of the suite's.`,
  config_not_sent: () =>
    `A prompt's "config" changed, and the requests did not. This pack's providers do not read it: put those options in the provider's config.`,
  variable_overridden: (variables) =>
    `A committed .env changes ${names(variables)}, but your shell sets that too, so both sides got the shell's value. Unset it and run again.`,
  service_not_started: (urls) =>
    `Code changed, but both sides called the one service that already runs at ${names(urls)}. Have the App provider start it, with "serve", or approve this.`,
  stale_build: (files) =>
    `${names(files)} in your working tree is older than its source, so the edit was not tested. Build it, and run again.`,
  lacks_files: (files) =>
    `The baseline seems not to work, so any candidate would look good. It has only what git holds, and lacks ${names(files)}. ${SETUP}. If it is really that bad, approve this.`,
  always_crashed: (reasons) =>
    `The baseline's program broke in every trial, so there is nothing to compare with. ${SETUP}. ${example(reasons)}`,
  runs_candidate: (ways) =>
    `The baseline used your working tree's version, through ${names(ways)}, so the change was compared with itself. Use relative paths. For an installed package: ${SETUP.toLowerCase()}.`,
  shares_answers: (_, which) =>
    `The baseline called no model, and failed with the candidate's very answers, in ${which}. The two sides seem to share a cache. Switch it off for the check, or approve each case.`,
  keeps_state: (_, which) =>
    `The program keeps state: a trial passed, its tool results or files changed, and no later trial passed, in ${which}. Give each trial its own state: put the data in a folder, name that as the provider's "fixture", and have the program use the copy in AVALAI_EVAL_FIXTURE. For a database server, use "beforeTrial".`,
  nothing_blocks: () =>
    'No check can block: each case has no assertion, or only an advisory judge. Add an assertion, or calibrate the judge.',
  fails_old_check: (reasons, which) =>
    `A check or what it expects was changed. Answers that pass it now fail the baseline's version, in ${which}. If that is meant, approve it. For example: ${example(reasons)}`,
  old_check_not_run: (checks, which) =>
    `The check ${names(checks)} was edited, and saved results cannot say whether the new answers pass the old one, in ${which}. Run the check with --against, or approve it.`,
  case_errs: (errors, which) =>
    `Most of the candidate's trials ended in an error, and none of the baseline's, in ${which}. ${example(errors)}`,
};
