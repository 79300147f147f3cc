import type {
  ApiProvider,
  CallApiContextParams,
  CallApiOptionsParams,
  ProviderOptions,
  ProviderResponse,
} from 'promptfoo';
import { announceOnce } from '../core/announce.ts';
import { InputError } from '../core/errors.ts';
import { asObject, asStrings, type JsonObject, toList, withoutUndefined } from '../core/json.ts';
import { GatewayClient } from '../gateway/client.ts';
import { GatewayFault } from '../gateway/fault.ts';
import { SHARED_VERSION } from '../gateway/meter.ts';
import { APP_FAULT, type CallRecord, UNRECORDED, USE_THE_RECORDER } from '../model/call-record.ts';
import type { ModelRewrite } from '../model/rewrite.ts';
import { type AppConfig, appConfig, commandWords, programFolder } from '../promptfoo/plugin/app-config.ts';
import { createUser, parseMessages } from '../promptfoo/plugin/conversation.ts';
import { errorResponse, providerEnvironment, runLabels } from '../promptfoo/plugin/provider-config.ts';
import { refuseMissingFields } from '../promptfoo/plugin/references.ts';
import { readRewrite } from '../promptfoo/plugin/repeat.ts';
import { toResponse } from '../promptfoo/plugin/response.ts';
import { traceCalls } from '../promptfoo/plugin/tracing.ts';
import { TrialStates } from '../promptfoo/plugin/trial-state.ts';
import { oneLine } from '../text/display.ts';
import { findUnmatched } from '../wire/rewrite.ts';
import { Command } from './command.ts';
import type { Program } from './program.ts';
import { Recorder } from './recorder/recorder.ts';
import { type AppRun, runApp } from './run.ts';
import { Service } from './service.ts';

interface Running {
  recorder: Recorder;
  program: Program;
  /** Aborted when the run ends, so that a program which is killed then is not taken to have crashed. */
  ended: AbortController;
}

/** The user's own program, behind a recorder. Its answers are never cached, because its code may have changed. */
export class AppProvider implements ApiProvider {
  readonly config: AppConfig;
  label?: string;
  /** Tells a host that every call passes through its meter. */
  readonly metered = SHARED_VERSION;
  /** A host sets this before the first call. */
  rewrite: ModelRewrite | undefined;
  /** The program may use any route. */
  readonly mayOmitCost = true;
  readonly #states: TrialStates;
  #running: Running | undefined;

  constructor(options: ProviderOptions = {}) {
    this.config = appConfig(options);
    this.#states = new TrialStates(this.config, programFolder(this.config), this.config.env);
    this.rewrite = this.config.model ? { model: this.config.model } : undefined;
  }

  id(): string {
    return this.rewrite ? `avalai:app:${this.rewrite.model}` : 'avalai:app';
  }

  async callApi(
    prompt: string,
    context?: CallApiContextParams,
    options?: CallApiOptionsParams,
  ): Promise<ProviderResponse> {
    const label = { ...runLabels(this.config.labels), route: 'app' };
    try {
      refuseMissingFields(context);
      const row = asObject(context?.test?.metadata);
      this.refuseRow(row, context?.vars);
      const { recorder, program, ended } = this.#prepare();
      const signal = AbortSignal.any([ended.signal, ...toList(options?.abortSignal)]);
      const messages = parseMessages(prompt, context?.prompt?.raw);
      const response = await this.#states.inTrial(row, signal, async (state) => {
        const { run, user } = await program.trial({ context, signal, state }, async (ask) => {
          const user = createUser(context, messages, this.config, signal);
          return { user, run: await runApp(ask, { text: prompt, messages }, user.speak, recorder.connection.apiKey) };
        });
        if (context?.traceparent) await traceCalls(run.transcript);
        const rewrite = readRewrite(context);
        const unmatched = rewrite && findUnmatched(rewrite, run.calls);
        return user.account(this.#toResponse(run, { ...label, unmatched }, recorder.connection.apiKey));
      });
      if (signal.aborted) throw new GatewayFault('aborted', 'The run was stopped.');
      return response;
    } catch (error) {
      return errorResponse(error, label);
    }
  }

  /** Throws for a row that cannot run here. */
  refuseRow(row: JsonObject, vars: unknown): void {
    this.#states.refuseRow(row, vars);
    const isIsolated = this.config.fixture !== undefined || this.config.beforeTrial !== undefined;
    if (Object.keys(asObject(row.tool_results)).length > 0 && !isIsolated)
      throw new InputError(
        'It has "tool_results", which App cannot play: the real tools of your program would run. Give the provider a "fixture", so that they work on a copy, or take "tool_results" out of the row.',
      );
  }

  /** Throws what would fail every trial. It calls no model. */
  async rehearse(): Promise<void> {
    await this.#states.rehearse(async () => {});
  }

  /** Promptfoo calls this when a run ends. */
  async cleanup(): Promise<void> {
    const running = this.#running;
    this.#running = undefined;
    running?.ended.abort();
    await running?.program.stop();
    await running?.recorder.close();
  }

  #prepare(): Running {
    if (this.#running) return this.#running;
    const { config } = this;
    const recorder = new Recorder(new GatewayClient(config, providerEnvironment(config)), this.rewrite);
    const program = new (config.serve ? Service : Command)(config, recorder);
    this.#running = { recorder, program, ended: new AbortController() };
    return this.#running;
  }

  #toResponse(run: AppRun, shared: CallRecord, apiKey: string): ProviderResponse {
    const { calls, broke, fault } = run;
    const models = asStrings(calls.map(({ route, request }) => route && request.model));
    const unrecorded = (calls.length === 0 && !broke) || undefined;
    if (calls.length === 0)
      announceOnce(
        `${UNRECORDED} in a trial of "${oneLine(commandWords(this.config).join(' '), 80)}", so its cost is unknown. ${USE_THE_RECORDER}`,
      );
    const rewritten = this.rewrite && calls.filter(({ isRewritten }) => isRewritten).length;
    const unrewritten =
      (this.rewrite && calls.filter((call) => call.hidesCalls && !call.isRewritten).length) || undefined;
    const model = this.rewrite?.model || [...new Set(models)].sort().join(', ') || undefined;
    const label = withoutUndefined({ ...shared, model, unrecorded, rewritten, unrewritten });
    const response = toResponse(run, { label, prices: this.config.prices, cached: false, apiKey });
    if (fault || !broke) return response;
    const { cost, latencyMs, tokenUsage, metadata } = response;
    // A client that went to its own address with the stand-in key dies of a 401, which does not name the cause.
    const hint = calls.length === 0 ? `\n${UNRECORDED}. ${USE_THE_RECORDER}` : '';
    const failure = errorResponse(broke + hint, { ...metadata });
    return { ...failure, cost, latencyMs, tokenUsage, metadata: { ...failure.metadata, fault: APP_FAULT } };
  }
}
