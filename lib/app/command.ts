import { announceOnce } from '../core/announce.ts';
import type { Child } from '../core/process/child.ts';
import type { AppConfig } from '../promptfoo/plugin/app-config.ts';
import { ownVars } from '../promptfoo/vars.ts';
import {
  type Ask,
  DEFAULT_TIMEOUT_MS,
  MAX_ANSWER_BYTES,
  type Occasion,
  type Program,
  type ProgramInput,
  type Taken,
  TOO_LONG,
  tooSlow,
} from './program.ts';
import type { Recorder } from './recorder/recorder.ts';
import { Tape } from './recorder/tape.ts';
import { startProgram } from './start.ts';

/** Far more than the debug log of any one turn. */
const MAX_STDERR_LENGTH = 64 * 2 ** 20;

/** A program that is started for each turn. Each start has a key of its own, so no two trials can mix. */
export class Command implements Program {
  readonly #config: AppConfig;
  readonly #recorder: Recorder;
  readonly #children = new Set<Child>();

  constructor(config: AppConfig, recorder: Recorder) {
    this.#config = config;
    this.#recorder = recorder;
  }

  trial<T>(occasion: Occasion, converse: (ask: Ask) => Promise<T>): Promise<T> {
    let turns = 0;
    return converse((question) => {
      if (++turns > 1 && this.#config.input !== 'json')
        announceOnce(
          'With "input: text", the program gets each later turn without the ones before it. Set "input: json" to give it the whole conversation.',
        );
      return this.#run(this.#inputFor(question, occasion), occasion);
    });
  }

  async stop(): Promise<void> {
    for (const child of this.#children) child.kill();
  }

  #inputFor({ text, messages }: ProgramInput, { context }: Occasion): string {
    return this.#config.input === 'json' ? `${JSON.stringify({ messages, vars: ownVars(context?.vars) })}\n` : text;
  }

  async #run(input: string, { context, signal, state }: Occasion): Promise<Taken> {
    const tape = new Tape(context);
    const access = await this.#recorder.issue(() => tape);
    try {
      const child = await startProgram(this.#config, this.#recorder, access, state);
      this.#children.add(child);
      return await this.#follow(child, input, tape, signal).finally(() => this.#children.delete(child));
    } finally {
      access.revoke();
    }
  }

  async #follow(child: Child, input: string, tape: Tape, signal?: AbortSignal): Promise<Taken> {
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.#config;
    const { stdin, stdout, stderr } = child.process;
    const pieces: Buffer[] = [];
    let [answered, logged] = [0, 0];
    let firstOutputMs: number | undefined;
    let stoppedFor: string | undefined;
    const stop = (why: string): void => {
      stoppedFor ??= why;
      tape.dropHeld();
      child.kill();
    };
    stdout.on('data', (piece: Buffer) => {
      firstOutputMs ??= tape.elapsedMs();
      answered += piece.length;
      if (answered > MAX_ANSWER_BYTES) stop(`${TOO_LONG}, and was stopped`);
      else pieces.push(piece);
    });
    stderr.on('data', (text: string) => {
      logged += text.length;
      if (logged > MAX_STDERR_LENGTH) stop('flooded its standard error, and was stopped');
    });
    const interrupt = (): void => stop('was interrupted');
    signal?.addEventListener('abort', interrupt);
    if (signal?.aborted) interrupt();
    const callOff = tape.deadline(timeoutMs, () => child.hasExited || stop(tooSlow(timeoutMs)));
    stdin.end(input);

    const ending = await child.ended;
    callOff();
    signal?.removeEventListener('abort', interrupt);
    const taken = { tape, latencyMs: tape.elapsedMs() };
    const fault = stoppedFor ?? ending;
    if (fault) return { ...taken, broke: child.report(`The program ${fault}.`) };
    // The line break that `print` adds is no part of the answer.
    return {
      ...taken,
      firstOutputMs,
      output: Buffer.concat(pieces)
        .toString()
        .replace(/\r?\n$/, ''),
    };
  }
}
