// Lends this process to a command or to a host: its folder, its variables and its output.
import { current } from './modules.mjs';

function setEnvironment(env) {
  for (const name of Object.keys(process.env)) if (env[name] === undefined) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

function writer(take) {
  return (text, ...rest) => {
    take(String(text));
    rest.find((each) => typeof each === 'function')?.();
    return true;
  };
}

/** `place.env` keeps what the work did to the variables, for the next turn. */
export async function inPlace(place, work) {
  const { stdout, stderr } = process;
  const before = { cwd: process.cwd(), env: { ...process.env }, copy: current.copy };
  const writes = [stdout.write, stderr.write];
  // Promptfoo takes a stack trace for each line of its log, and Vitest would map every one to its source.
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: undefined, stackTraceLimit: 3 });
  process.chdir(place.cwd);
  setEnvironment(place.env);
  current.copy = place.copy;
  stdout.write = writer(place.onOutput ?? (() => {}));
  if (place.onError) stderr.write = writer(place.onError);
  try {
    return await work();
  } finally {
    place.env = { ...process.env };
    [stdout.write, stderr.write] = writes;
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
    current.copy = before.copy;
    setEnvironment(before.env);
    process.chdir(before.cwd);
  }
}
