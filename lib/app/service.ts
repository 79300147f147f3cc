import { randomBytes, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { CallApiContextParams, ProviderResponse } from 'promptfoo';
import { announceOnce } from '../core/announce.ts';
import { messageOf } from '../core/errors.ts';
import { asObject } from '../core/json.ts';
import type { AppConfig } from '../promptfoo/plugin/app-config.ts';
import { oneLine } from '../text/display.ts';
import { type Listener, startListener } from './listener.ts';
import {
  type Ask,
  DEFAULT_TIMEOUT_MS,
  type Occasion,
  type Program,
  type ProgramInput,
  type Taken,
  TOO_LONG,
  tooSlow,
} from './program.ts';
import type { Recorder } from './recorder/recorder.ts';
import { Tape } from './recorder/tape.ts';
import { Turnstile } from './turnstile.ts';

/** A dying service drops its connections a moment before its exit and its last words are heard of. */
const LAST_WORDS_MS = 200;
/** Enough of an error reply to recognise it. The start of an HTML page says nothing. */
const SHOWN_OF_ERROR = 160;
const HTML_PAGE = /:?\s*<(!doctype|html).*/is;

/** The death of a service. Each trial that it was answering is a suspect, and is run again alone. */
interface Crash {
  suspects: number;
  isExplained: boolean;
}

/** One run of one trial. */
interface Visit extends Occasion {
  traceparent: string;
  sessionId: string;
  /** Through no fault of its own, its calls may have mixed with another's, or its service was stopped. */
  disturbed: boolean;
  /** The process that took its turns. */
  listener?: Listener;
  /** Set when that process died while it had one of them. */
  crash?: Crash;
}

function readTraceId(traceparent: string | undefined): string {
  return traceparent?.split('-')[1] ?? '';
}

function newTraceparent(): string {
  return `00-${randomBytes(16).toString('hex')}-${randomBytes(8).toString('hex')}-01`;
}

/** A program that is started once, and is called over HTTP. It has one key, so its calls are told apart by trace. */
export class Service implements Program {
  readonly #config: AppConfig;
  readonly #recorder: Recorder;
  readonly #turnstile = new Turnstile();
  /** The turns that the service is answering, by trace. */
  readonly #open = new Map<string, { visit: Visit; tape: Tape }>();
  readonly #crashes = new WeakMap<Listener, Crash>();
  readonly #pastTraces = new Set<string>();
  /** Trials run together only once the service has been seen to pass the header on, and never again after it has not. */
  #passesTrace: boolean | undefined;
  #listener: Promise<Listener | string> | undefined;
  #starting: Tape | undefined;

  constructor(config: AppConfig, recorder: Recorder) {
    this.#config = config;
    this.#recorder = recorder;
  }

  async trial<T>(occasion: Occasion, converse: (ask: Ask) => Promise<T>): Promise<T> {
    const run = async (): Promise<{ result: T; visit: Visit }> => {
      const given = occasion.context?.traceparent;
      // With tracing on, the service's own spans belong under Promptfoo's trace.
      const traceparent = given && !this.#pastTraces.has(readTraceId(given)) ? given : newTraceparent();
      const visit: Visit = { ...occasion, traceparent, sessionId: randomUUID(), disturbed: false };
      this.#pastTraces.add(readTraceId(traceparent));
      return { result: await converse((turn) => this.#ask(turn, visit)), visit };
    };
    const first = await this.#turnstile.pass(() => !this.#passesTrace, run);
    const { disturbed, crash } = first.visit;
    if (!disturbed && !crash) return first.result;
    return this.#turnstile.pass(
      () => true,
      async () => {
        // A crash that does not come again still happened, so the last of its suspects answers for it.
        if (crash && --crash.suspects === 0 && !crash.isExplained) return first.result;
        const again = await run();
        if (crash && again.visit.crash) crash.isExplained = true;
        return again.result;
      },
    );
  }

  async stop(): Promise<void> {
    const listener = await this.#listener?.catch(() => undefined);
    this.#listener = undefined;
    if (typeof listener === 'object') listener.child.kill();
  }

  /** A call that belongs to no open turn is counted and capped all the same, on a tape that nobody reads. */
  #tapeFor(traceparent: string | undefined): Tape {
    const trace = readTraceId(traceparent);
    if (this.#pastTraces.has(trace)) return this.#open.get(trace)?.tape ?? new Tape();
    const open = [...this.#open.values()];
    if (!open[0]) return this.#starting ?? new Tape();
    this.#passesTrace = false;
    announceOnce(
      'The service does not pass the "traceparent" header on to its model calls, so its trials run one at a time. Pass it on to run them together.',
    );
    if (open.length > 1) for (const { visit } of open) visit.disturbed = true;
    return open[0].tape;
  }

  async #start(): Promise<Listener | string> {
    const tape = new Tape();
    this.#starting = tape;
    const access = await this.#recorder.issue((traceparent) => this.#tapeFor(traceparent));
    const listener = await startListener(this.#config, this.#recorder, access, tape).finally(() => {
      this.#starting = undefined;
    });
    if (typeof listener === 'object') {
      void listener.child.ended.then(access.revoke);
      return listener;
    }
    access.revoke();
    const fault = tape.invalidatingGatewayFault(true);
    if (!fault) return listener;
    this.#listener = undefined;
    throw fault;
  }

  /** A service that has died is started again. One that never listened is not, because it would fail the same way. */
  async #ready(): Promise<Listener | string> {
    this.#listener ??= this.#start();
    const known = this.#listener;
    const listener = await known;
    if (typeof listener === 'string' || !listener.child.hasExited) return listener;
    if (this.#listener === known) this.#listener = this.#start();
    return this.#listener ?? this.#ready();
  }

  async #ask(question: ProgramInput, visit: Visit): Promise<Taken> {
    // A run that has ended must not start the service again.
    const listener = visit.signal?.aborted ? 'The run was stopped.' : await this.#ready();
    const tape = new Tape(visit.context);
    if (typeof listener === 'string') return { tape, latencyMs: 0, broke: listener };
    // A service that was started again has forgotten the earlier turns.
    if ((visit.listener ?? listener) !== listener) visit.disturbed = true;
    visit.listener = listener;
    const { timeoutMs = DEFAULT_TIMEOUT_MS } = this.#config;
    const [trace, floods, late] = [readTraceId(visit.traceparent), listener.floods, new AbortController()];
    this.#open.set(trace, { visit, tape });
    const callOff = tape.deadline(timeoutMs, () => late.abort());
    const { output, error } = await this.#call(listener, question, visit, late.signal);
    const taken = { tape, latencyMs: tape.elapsedMs() };
    callOff();
    // Until its calls have ended the turn stays open, because the service may go on working after it has answered.
    if (!error) await tape.settled();
    this.#open.delete(trace);
    if (tape.calls.length > 0) this.#passesTrace ??= true;
    if (!error) return { ...taken, output };

    const { child } = listener;
    if (late.signal.aborted) {
      // This trial answers for the end of the service, and the others are run again.
      this.#crashes.set(listener, { suspects: 0, isExplained: true });
      tape.dropHeld();
      child.kill();
      await sleep(LAST_WORDS_MS);
      return { ...taken, broke: child.report(`The service ${tooSlow(timeoutMs)}.`) };
    }
    await sleep(LAST_WORDS_MS);
    if (!child.hasExited) {
      const how =
        listener.floods > floods ? TOO_LONG : `failed: ${oneLine(error.replace(HTML_PAGE, ''), SHOWN_OF_ERROR)}`;
      return { ...taken, broke: child.report(`The service ${how}.`) };
    }
    visit.crash = this.#crashes.get(listener) ?? { suspects: 0, isExplained: false };
    visit.crash.suspects++;
    this.#crashes.set(listener, visit.crash);
    return { ...taken, broke: child.report(`The service ${(await child.ended) ?? 'exited'}.`) };
  }

  async #call(
    { http }: Listener,
    { text, messages }: ProgramInput,
    visit: Visit,
    late: AbortSignal,
  ): Promise<ProviderResponse> {
    const { context, signal, traceparent, sessionId } = visit;
    const vars = { ...context?.vars, messages, sessionId };
    const asked = { ...context, prompt: { raw: text, label: text }, vars, traceparent, bustCache: true };
    try {
      const abortSignal = AbortSignal.any([late, ...(signal ? [signal] : [])]);
      const response = await http.callApi(text, asked as CallApiContextParams, { abortSignal });
      visit.sessionId = response.sessionId ?? sessionId;
      const isEmpty = (response.output ?? undefined) === undefined;
      return {
        ...response,
        error: response.error ?? (isEmpty ? '"transformResponse" finds no answer in its reply' : undefined),
      };
    } catch (error) {
      return { error: messageOf(asObject(error).cause ?? error) || 'no reply' };
    }
  }
}
