// Runs a command as if the shell had started it: it has our streams and our signals, and we end with its code.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { isatty } from 'node:tty';
import { InputError, messageOf } from '../errors.ts';

const FROM_TERMINAL = ['SIGINT', 'SIGQUIT'] as const;
const SIGNALS = [...FROM_TERMINAL, 'SIGTERM', 'SIGHUP', 'SIGUSR1', 'SIGUSR2'] as const;

export async function runInForeground(
  [program = '', ...args]: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<number> {
  const child = spawn(program, args, { stdio: 'inherit', env });
  // A terminal sends its keys' signals to the child itself, and a second Ctrl-C often means "stop at once".
  const heard: readonly string[] = [0, 2].some(isatty) ? FROM_TERMINAL : [];
  const pass = (signal: NodeJS.Signals): void => void (heard.includes(signal) || child.kill(signal));
  for (const signal of SIGNALS) process.on(signal, pass);
  try {
    const [code, signal] = await once(child, 'close');
    return code ?? 128 + constants.signals[signal as NodeJS.Signals];
  } catch (error) {
    throw new InputError(`"${program}" could not be started: ${messageOf(error)}`);
  } finally {
    for (const signal of SIGNALS) process.off(signal, pass);
  }
}
