import type { ApiProvider, EvaluateOptions, EvaluateResult, ProviderResponse, TestCase } from 'promptfoo';
import { asObject } from '../../../core/json.ts';
import { ownSeed } from '../../../gateway/seed.ts';
import { APP_FAULT } from '../../../model/call-record.ts';
import type { DraftCase } from '../../../model/draw.ts';
import { type RepeatContext, readRepeat } from '../../plugin/repeat.ts';
import { readGraders } from '../../results/checks.ts';
import { Decoder } from '../../results/decode.ts';
import { RAW_OUTPUT_MARK } from '../../results/marks.ts';
import { spendOfResponse } from '../../results/spend.ts';
import { findFatalFault } from '../../results/stamp.ts';
import type { Plan } from '../plan.ts';
import { type Batch, batchColumns, batchProviders, type Job, rowKey } from '../protocol.ts';
import { type CallMeter, never } from './call-meter.ts';
import type { ExpandedTest } from './dry-run.ts';
import { evaluateLoaded, type LoadedSuite } from './evaluate.ts';
import { findGrader, isApp, isOwnProvider, isProvider } from './providers.ts';
import { tracingOfBatch } from './tracing.ts';

/** When a check opens with this many cases of nothing but errors, the suite is at fault, and the rest is not paid for. */
const HOPELESS_CASES = 8;
const PROMPT_ID = 'avalai-prompt-';

export interface PlannedSuite {
  suite: LoadedSuite;
  steps: readonly ExpandedTest[];
  plan: Plan;
  options: EvaluateOptions;
}

type CallApi = ApiProvider['callApi'];

/** Each provider's own `callApi`. A batch puts its own in that place, which keeps all else about the provider. */
const originals = new WeakMap<ApiProvider, CallApi>();

/** Takes from an error what would stop the whole run: our fault `model`, or an HTTP status that Promptfoo gives up on. */
function asOrdinaryError(response: ProviderResponse): ProviderResponse {
  if (!response.error) return response;
  const { http: _, fault, ...metadata } = response.metadata ?? {};
  return { ...response, metadata: { ...metadata, fault: fault === 'model' ? 'request' : fault } };
}

/** The pack's providers choose their own seed. Promptfoo's take a prompt's config over their own. */
function inRepeat(context: RepeatContext, avalaiRepeat: string | undefined, provider: ApiProvider): RepeatContext {
  const named = { ...context, avalaiRepeat };
  const { config } = context.prompt;
  const seed = !isOwnProvider(provider) && ownSeed({ ...provider.config, ...config }, readRepeat(named));
  return seed ? { ...named, prompt: { ...context.prompt, config: { ...config, ...seed } } } : named;
}

/** Of the case in whose place it runs, a draft keeps only what every case of the suite has. */
function toDraftTest(
  { item, assert }: DraftCase,
  { vars = {}, options, metadata }: TestCase,
  { defaultTest }: LoadedSuite,
): TestCase {
  const { assert: shared = [], threshold } = asObject(defaultTest) as TestCase;
  // A suite may give each field of the item a variable of its own too.
  const spread = Object.entries(item).filter(([name]) => name in vars);
  return {
    vars: { ...vars, ...Object.fromEntries(spread), item } as TestCase['vars'],
    assert: [...shared, ...assert] as TestCase['assert'],
    threshold,
    options,
    metadata: { case_id: 'draft', suite_folder: metadata?.suite_folder },
  };
}

/** Promptfoo's own clock would count the time that the trial waited under a cap. */
async function timed(answer: () => Promise<ProviderResponse>): Promise<ProviderResponse> {
  const started = performance.now();
  const response = await answer();
  return response.cached
    ? response
    : { ...response, latencyMs: response.latencyMs ?? Math.round(performance.now() - started) };
}

/** One batch, inside Promptfoo. */
export class BatchRun {
  /** Promptfoo's rows, kept only for the suite's own hooks. */
  results: unknown[] = [];
  readonly #batch: Batch;
  readonly #loaded: PlannedSuite;
  readonly #meter: CallMeter;
  readonly #columns: (number | undefined)[];
  /** The job behind each of Promptfoo's test indexes. */
  readonly #jobs: Job[];
  /** The conversations and stores, each of one column, that an error has left incomplete. */
  readonly #broken = new Set<string>();
  /** Undefined once any trial has been graded. */
  #erroredTests: Set<number> | undefined;

  constructor(batch: Batch, loaded: PlannedSuite, meter: CallMeter) {
    this.#batch = batch;
    this.#loaded = loaded;
    this.#meter = meter;
    this.#columns = batchColumns(batch.jobs, loaded.plan);
    this.#jobs = batch.jobs.flatMap((job) => Array<Job>(job.repeat).fill(job));
    this.#erroredTests = batch.opening ? new Set() : undefined;
  }

  async evaluate(): Promise<void> {
    const { suite, steps, plan, options } = this.#loaded;
    const { jobs, description, rowsFile, inOrder, maxConcurrency = options.maxConcurrency } = this.#batch;
    const tests = jobs.map((job) => this.#testFor(job, (steps[job.test] as ExpandedTest).test));
    for (const provider of [...suite.providers, ...tests.map((test) => test.provider).filter(isProvider)])
      this.#watch(provider);
    const used = new Set(plan.columns.map(({ place }) => place[1]));
    // The tests hold the suite's defaults already. Promptfoo still looks here for a grader.
    const { provider } = asObject(asObject(suite.defaultTest).options);
    await evaluateLoaded(
      {
        ...suite,
        providers: batchProviders(jobs, plan).map((index) => suite.providers[index] as ApiProvider),
        prompts: suite.prompts.flatMap((prompt, place) =>
          used.has(place) ? [{ ...prompt, id: PROMPT_ID + place }] : [],
        ),
        providerPromptMap: {},
        tests,
        scenarios: undefined,
        defaultTest: { options: { provider } } as TestCase,
      },
      {
        afterEach: (result) => this.#after(result),
        afterAll: (results) => {
          if (suite.extensions.length > 0) this.results = results;
        },
      },
      { description, outputPath: rowsFile, writeLatestResults: true, tracing: await tracingOfBatch(suite) },
      {
        ...options,
        maxConcurrency: inOrder || options.delay ? 1 : maxConcurrency,
        progressCallback: (_done, _total, _index, { testIdx, promptIdx }) => {
          this.#meter.endRow(this.#batch.trials[rowKey(testIdx, this.#columns[promptIdx])] ?? '');
        },
      },
    );
  }

  #testFor({ columns, repeat, leadUp, draft }: Job, own: TestCase): TestCase {
    const test = draft ? toDraftTest(draft, own, this.#loaded.suite) : own;
    const { providers, columns: planned } = this.#loaded.plan;
    const places = columns.map((column) => planned[column]?.place ?? []);
    return {
      ...test,
      assert: leadUp ? [] : test.assert,
      providers: [...new Set(places.map(([provider = 0]) => providers[provider]?.reference ?? ''))],
      prompts: [...new Set(places.map(([, prompt]) => PROMPT_ID + prompt))],
      options: { ...test.options, repeat, transformVars: undefined, disableVarExpansion: true },
      metadata: { ...test.metadata, avalai_check: {} },
    };
  }

  #watch(provider: ApiProvider): void {
    const original = originals.get(provider) ?? provider.callApi;
    originals.set(provider, original);
    provider.callApi = async (prompt, context, options): Promise<ProviderResponse> => {
      const { testIdx, originalProvider, prompt: asked } = context ?? {};
      const { suite, plan } = this.#loaded;
      const place = `${suite.providers.indexOf(originalProvider ?? provider)},${asked?.id?.slice(PROMPT_ID.length)}`;
      const column = plan.columns.findIndex((each) => String(each.place) === place);
      const trial = this.#batch.trials[rowKey(testIdx, column)];
      // A provider of the suite may also serve as a grader.
      if (!context || trial === undefined || asObject(context).isGrading)
        return original.call(provider, prompt, context, options);
      await this.#meter.beginRow(trial);
      const avalaiRewrite = this.#batch.rewrites[rowKey(testIdx, column)];
      const repeat = inRepeat({ ...context, avalaiRewrite }, this.#batch.repeats[rowKey(testIdx, column)], provider);
      const answer = () => original.call(provider, prompt, repeat, options);
      if (
        plan.tests[this.#jobs[testIdx ?? 0]?.test ?? 0]?.reads.some((state) => this.#broken.has(`${column} ${state}`))
      )
        return { error: 'An earlier test that this one builds on ended in an error.' };
      const response = await this.#count(provider, trial, answer);
      // Stopping a check ends its programs. Such a trial gets no row, so `--resume` runs it again.
      if (response.error && (this.#meter.isOver || this.#meter.halt?.reason === 'interrupted'))
        await this.#meter.waitFor(never);
      // Whatever such a program spent went past the meter.
      if (response.metadata?.unrecorded === true) this.#meter.record({ unpriced: 1 });
      const { transform, postprocess } = context.test?.options ?? {};
      if (transform ?? postprocess) response.metadata = { ...response.metadata, [RAW_OUTPUT_MARK]: response.output };
      return this.#batch.spared.includes(column) ? asOrdinaryError(response) : response;
    };
  }

  #count(provider: ApiProvider, trial: string, answer: () => Promise<ProviderResponse>): Promise<ProviderResponse> {
    if (!isOwnProvider(provider) || !asObject(provider).metered)
      return this.#meter.unmetered(
        trial,
        () => timed(answer),
        (given) => spendOfResponse(asObject(given)),
      );
    if (!isApp(provider)) return this.#meter.metered(trial, answer);
    const neverRan = ({ error, metadata }: ProviderResponse): boolean =>
      Boolean(error) && metadata?.fault !== APP_FAULT;
    return this.#meter.program(trial, answer, neverRan);
  }

  #after(result: EvaluateResult): void {
    const row = asObject(result);
    const test = this.#jobs[result.testIdx]?.test ?? 0;
    // A grader of another kind cannot be metered, and tells its calls only here.
    for (const { assertion, calls, unnamed } of readGraders(row))
      if (unnamed && !isOwnProvider(findGrader(assertion, result.testCase, this.#loaded.suite)))
        this.#meter.record({ calls });
    if (result.response?.output === undefined || result.response.error)
      for (const state of this.#loaded.plan.tests[test]?.feeds ?? [])
        this.#broken.add(`${this.#columns[result.promptIdx]} ${state}`);
    const message = findFatalFault(row);
    if (message) this.#meter.stop({ reason: 'fatal', message });
    const isSpared = this.#batch.spared.includes(this.#columns[result.promptIdx] ?? -1);
    if (!this.#erroredTests || isSpared || this.#jobs[result.testIdx]?.leadUp) return;
    if (new Decoder().decode(row).outcome !== 'error') this.#erroredTests = undefined;
    else if (this.#erroredTests.add(test).size >= HOPELESS_CASES) this.#meter.stop({ reason: 'errors' });
  }
}
