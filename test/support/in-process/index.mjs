// Runs `avalai-eval` and `promptfoo eval` in the test's own process, at a fraction of the cost of a launch.
import { removeMeter } from '../meter.mjs';
import { evalSuite } from './library.mjs';
import { atCommandEnd, DIST, newCopy } from './modules.mjs';
import { inPlace } from './place.mjs';

const EVENTS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGXFSZ', 'exit'];
let isRunning = false;
export const isBusy = () => isRunning;

async function asProcess({ cwd, env }, work) {
  const said = { stdout: '', stderr: '' };
  const listeners = EVENTS.flatMap((event) => process.listeners(event));
  const onOutput = (text) => (said.stdout += text);
  const onError = (text) => (said.stderr += text);
  isRunning = true;
  try {
    const code = await inPlace({ cwd, env, copy: newCopy(), onOutput, onError }, work);
    return { code, ...said };
  } finally {
    isRunning = false;
    removeMeter();
    for (const event of EVENTS)
      for (const listener of process.listeners(event).filter((each) => !listeners.includes(each))) {
        process.off(event, listener);
        // This is how the pack ends the programs of a halted run.
        if (event === 'exit' && String(listener).includes('killTree')) listener();
      }
    for (const forget of atCommandEnd) forget();
  }
}

export function runCommand(args, place) {
  return asProcess(place, async () => {
    const { dispatch, exitCodeFor } = await import(`${DIST}lib/cli/dispatch.js`);
    return dispatch(args, (name) => import(`${DIST}scripts/${name}.js`)).catch(exitCodeFor);
  });
}

export function runEval(suite, options, place) {
  return asProcess(place, async () => {
    const { stats } = await (await evalSuite(suite, options)).toEvaluateSummary();
    return stats.failures + stats.errors > 0 ? 100 : 0;
  });
}
