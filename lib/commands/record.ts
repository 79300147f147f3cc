// `record`: a program runs behind the recorder, and each of its calls is added to a log.
import { behindRecorder } from '../app/recorder/environment.ts';
import { passThrough } from '../app/recorder/pass-through.ts';
import { Recorder } from '../app/recorder/recorder.ts';
import { type Call, Tape } from '../app/recorder/tape.ts';
import { runInForeground } from '../core/process/foreground.ts';
import { resolveConnection } from '../gateway/connection.ts';
import { CallLog } from '../traffic/write-log.ts';
import type { Environment } from '../wire/options.ts';

export interface Recording extends Pick<CallLog, 'written' | 'fault'> {
  exitCode: number;
}

/** How long calls that are still out may take, once the program has ended. */
const GRACE_MS = 5000;

export async function runRecord(words: readonly string[], path: string, env: Environment): Promise<Recording> {
  const connection = resolveConnection({}, env);
  const log = new CallLog(path, connection.apiKey);
  const pending = new Set<Promise<void>>();
  // Each call has a tape of its own, so a service that runs for weeks keeps none of them in memory.
  class LoggingTape extends Tape {
    override track(call: Call, make: Parameters<Tape['track']>[1]): Promise<void> {
      const startedAt = Date.now();
      const made = super.track(call, make).finally(() => {
        pending.delete(made);
        log.add(call, startedAt);
      });
      pending.add(made);
      return made;
    }
  }
  const recorder = new Recorder(passThrough(connection));
  try {
    const access = await recorder.issue(() => new LoggingTape());
    const exitCode = await runInForeground(words, behindRecorder(env, connection, access));
    await Promise.race([Promise.allSettled(pending), new Promise((end) => setTimeout(end, GRACE_MS).unref())]);
    return { exitCode, written: log.written, fault: log.fault };
  } finally {
    await recorder.close();
  }
}
