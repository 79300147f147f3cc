import { InputError } from '../core/errors.ts';
import type { Watcher } from '../model/watcher.ts';
import { describeSpend } from '../report/languages/en/format.ts';
import { progress } from './output.ts';

/** Often enough to show that a long round is alive, and seldom enough for a CI log. */
const PROGRESS_EVERY_MS = 5000;

/** Shows a run's progress on standard error. Ctrl-C stops the run, with `unfinished` as its error. */
export function terminalWatcher(unfinished: string): Watcher {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (!stop.signal.aborted) progress('Stopping. Calls that are already paid for get a few seconds to finish.');
      stop.abort(new InputError(unfinished));
    });
  }
  let shownAt = 0;
  const show = (line: string): void => {
    shownAt = Date.now();
    progress(line);
  };
  return {
    signal: stop.signal,
    onStep: show,
    onRound: (description, spent) => {
      show(spent.calls > 0 ? `${description} (so far ${describeSpend(spent)})` : description);
    },
    onSpend: (spent) => {
      if (Date.now() - shownAt > PROGRESS_EVERY_MS) show(`  ${describeSpend(spent)}`);
    },
  };
}
