import type {
  ApiProvider,
  CallApiContextParams,
  CallApiOptionsParams,
  ProviderOptions,
  ProviderResponse,
} from 'promptfoo';
import { inlineOrFile } from '../../core/document.ts';
import { InputError } from '../../core/errors.ts';
import { readText, suitePath } from '../../core/files.ts';
import { fingerprint } from '../../core/hash.ts';
import { asObject, asString, type JsonObject, tryVerbatim } from '../../core/json.ts';
import { OBJECT, parseAs } from '../../core/validate.ts';
import type { ToolResults } from '../../dataset/row.ts';
import { runConversation } from '../../gateway/agent/loop.ts';
import { McpServers } from '../../gateway/agent/mcp-servers.ts';
import { createToolbox, loadHandlers, loadTools, type RunTool, type ToolSources } from '../../gateway/agent/tools.ts';
import { GatewayClient } from '../../gateway/client.ts';
import type { Exchange } from '../../gateway/exchange.ts';
import { SHARED_VERSION } from '../../gateway/meter.ts';
import { ownSeed } from '../../gateway/seed.ts';
import type { CallRecord } from '../../model/call-record.ts';
import type { ModelRewrite } from '../../model/rewrite.ts';
import { type ModelOptions, ModelOptionsSchema } from '../../wire/options.ts';
import { findUnmatched, swapTool } from '../../wire/rewrite.ts';
import { flattened, type Route, type Settings } from '../../wire/route.ts';
import { createUser, parseMessages } from './conversation.ts';
import {
  type Config,
  errorResponse,
  providerConfig,
  providerEnvironment,
  rememberEnvironment,
  runLabels,
} from './provider-config.ts';
import { refuseMissingFields } from './references.ts';
import { readRepeat, readRewrite } from './repeat.ts';
import { asGrader, toResponse } from './response.ts';
import { traceCalls } from './tracing.ts';
import { type TrialState, TrialStates } from './trial-state.ts';

/** A provider's options as its route takes them, with the files that they name read. */
export async function loadSettings(config: Config<ModelOptions>, model: string): Promise<Settings> {
  const { basePath, tools, response_format } = config;
  const format = response_format && asObject(await inlineOrFile(response_format, basePath));
  const instructions = config.instructions?.startsWith('file://')
    ? (await readText(suitePath(basePath, config.instructions))).trim()
    : config.instructions;
  return {
    ...config,
    model,
    instructions,
    tools: await loadTools(tools, basePath),
    response_format: format || undefined,
  };
}

const ScriptSchema = { type: 'object', additionalProperties: { type: 'array', items: OBJECT } } as const;

/** A test that the suite writes itself has not been through the dataset's schema. */
function readScript({ tool_results }: JsonObject): ToolResults {
  return parseAs(ScriptSchema, tool_results ?? {}, 'The test\'s "tool_results"') as ToolResults;
}

interface Call {
  settings: Settings;
  runTool: RunTool;
  label: CallRecord;
  context?: CallApiContextParams;
  signal?: AbortSignal;
}

/** What the providers of the four routes share: everything but the wire format. */
export class ModelProvider implements ApiProvider {
  readonly config: Config<ModelOptions>;
  label?: string;
  /** Tells a host that every call passes through its meter. */
  readonly metered = SHARED_VERSION;
  /** A host sets this before the first call. */
  rewrite: ModelRewrite | undefined = undefined;
  readonly mayOmitCost: boolean;
  readonly #route: Route;
  readonly #ownModel: string;
  readonly #states: TrialStates;
  readonly #servers: McpServers;
  #prepared: Promise<{ settings: Settings; handlers: JsonObject }> | undefined;
  #client: GatewayClient | undefined;

  constructor(name: string, route: Route, options: ProviderOptions) {
    this.config = providerConfig(name, ModelOptionsSchema, options);
    rememberEnvironment(this.config, options);
    this.#route = route;
    this.#states = new TrialStates(this.config, process.cwd());
    this.#servers = new McpServers(this.config.mcp, this.#states.isSeparate);
    this.mayOmitCost = route.mayOmitCost === true;
    this.#ownModel = this.config.model || providerEnvironment(this.config).AVALAI_EVAL_MODEL || '';
    if (!this.#ownModel)
      throw new InputError(`The ${name} provider has no model. Set "model" in its config, or AVALAI_EVAL_MODEL.`);
  }

  /** A route shapes a request by the model's name, so the model is rewritten before the request is made. */
  get #model(): string {
    return this.rewrite?.model ?? this.#ownModel;
  }

  id(): string {
    return `avalai:${this.#route.name}:${this.#model}`;
  }

  async callApi(
    prompt: string,
    context?: CallApiContextParams,
    options?: CallApiOptionsParams,
  ): Promise<ProviderResponse> {
    const response = await this.#answer(prompt, context, options);
    return asObject(context).isGrading ? asGrader(response) : response;
  }

  async #answer(
    prompt: string,
    context?: CallApiContextParams,
    options?: CallApiOptionsParams,
  ): Promise<ProviderResponse> {
    const { temperature, reasoning_effort, labels } = this.config;
    const label = {
      ...runLabels(labels),
      route: this.#route.name,
      model: this.#model,
      temperature,
      reasoning_effort,
    } satisfies CallRecord;
    try {
      refuseMissingFields(context);
      // A grader is given the test too, and none of that is meant for it.
      const row = asObject(context).isGrading ? {} : asObject(context?.test?.metadata);
      this.refuseRow(row, context?.vars);
      const signal = options?.abortSignal;
      return await this.#states.inTrial(row, signal, async (state) => {
        const [response, fault] = await this.#withTools(state, (settings, sources) => {
          const { AVALAI_EVAL_SESSION: session, AVALAI_EVAL_FIXTURE: fixture } = state.variables;
          const { parts = [] } = readRewrite(context) ?? {};
          // A call is held to the tools that the model was really given.
          const tools = parts.reduce(
            (own, swap) => (swap.kind === 'tool' ? swapTool(own, swap, flattened) : own),
            sources.tools,
          );
          const model =
            parts.find(({ kind, from }) => kind === 'model' && from === settings.model)?.to ?? settings.model;
          const runTool = createToolbox({
            ...sources,
            tools,
            script: readScript(row),
            context: { signal, session, fixture },
          });
          return this.#converse(prompt, { settings: { ...settings, model }, runTool, label, context, signal });
        });
        // With its tools gone, a model may well do nothing that a check forbids.
        return fault && !response.error
          ? { ...errorResponse(fault, response.metadata ?? {}), cost: response.cost }
          : response;
      });
    } catch (error) {
      return errorResponse(error, label);
    }
  }

  /** Throws for a row that cannot run here. */
  refuseRow(row: JsonObject, vars: unknown): void {
    this.#states.refuseRow(row, vars);
    readScript(row);
  }

  /** Throws what would fail every trial. It calls no model. */
  async rehearse(): Promise<void> {
    if (!this.#states.isSeparate && !this.config.mcp) return;
    await this.#states.rehearse(async (state) => void (await this.#withTools(state, async () => {})));
  }

  /** Promptfoo calls this when a run ends. */
  cleanup(): Promise<void> {
    return this.#servers.close();
  }

  async #withTools<T>(
    state: TrialState,
    work: (settings: Settings, sources: Omit<ToolSources, 'context'>) => Promise<T>,
  ): Promise<[T, string | undefined]> {
    this.#prepared ??= this.#prepare();
    const { settings, handlers } = await this.#prepared;
    const own = settings.tools ?? [];
    return this.#servers.use(
      state.start,
      own.map((tool) => flattened(tool).name),
      ({ declared, servers }) => {
        const tools = declared.length > 0 ? [...own, ...declared] : settings.tools;
        return work({ ...settings, tools }, { tools, handlers, servers, hide: this.#states.hide });
      },
    );
  }

  async #converse(prompt: string, { settings, runTool, label, context, signal }: Call): Promise<ProviderResponse> {
    const cached = new Set<Exchange>();
    const rewrite = readRewrite(context);
    const messages = parseMessages(prompt, context?.prompt?.raw);
    const user = createUser(context, messages, this.config, signal);
    const run = await runConversation({
      route: this.#route,
      // Promptfoo takes a grader's first JSON object for its verdict, and its thinking may hold a draft.
      settings: asObject(context).isGrading
        ? { ...settings, keepThinking: false }
        : { ...settings, ...ownSeed(settings, readRepeat(context)) },
      messages,
      speak: user.speak,
      rewrite,
      send: (request) => this.#send(request, cached, context, signal),
      runTool,
    });
    if (context?.traceparent) await traceCalls(run.transcript);
    const isCached = cached.size > 0 && cached.size === run.exchanges.length;
    const apiKey = this.#client?.connection.apiKey ?? '';
    const rewritten = this.rewrite && run.routeCalls.length;
    return user.account(
      toResponse(run, {
        label: { ...label, rewritten, unmatched: rewrite && findUnmatched(rewrite, run.routeCalls) },
        prices: settings.prices,
        cached: isCached,
        apiKey,
      }),
    );
  }

  async #prepare(): Promise<{ settings: Settings; handlers: JsonObject }> {
    const settings = await loadSettings(this.config, this.#model);
    return { settings, handlers: await loadHandlers(this.config.toolHandlers, this.config.basePath) };
  }

  /** Caches each model call, not the whole run, so real tools still run. Columns, cases and repeats share no reply. */
  async #send(
    request: JsonObject,
    hits: Set<Exchange>,
    context?: CallApiContextParams,
    signal?: AbortSignal,
  ): Promise<Exchange> {
    this.#client ??= new GatewayClient(this.config, providerEnvironment(this.config));
    const cache = context?.bustCache ? undefined : context?.getCache?.();
    if (!cache) return this.#client.send(this.#route, request, signal);
    const sample = [this.label, context?.test?.metadata?.case_id, context?.repeatIndex ?? 0];
    const key = `avalai:1:${fingerprint([this.#client.connection.baseUrl, this.#route.path, request, sample], 40)}`;
    const stored = tryVerbatim(asString(await cache.get(key)) ?? '') as Exchange | undefined;
    if (stored) {
      hits.add(stored);
      return stored;
    }
    const exchange = await this.#client.send(this.#route, request, signal);
    await cache.set(key, JSON.stringify(exchange));
    return exchange;
  }
}
