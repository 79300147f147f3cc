// `backtest`: recorded requests, on production and on the candidate.
import { rm } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { askGit, findTop, mergeBase, whyNoRepository } from '../checkout/git.ts';
import { InputError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { writeAtomic, writeJson } from '../core/write.ts';
import { callerFor } from '../gateway/ask.ts';
import { GatewayClient } from '../gateway/client.ts';
import { createJudge } from '../judge/judgement.ts';
import { readPairwiseRubric } from '../judge/pairwise.ts';
import type { Backtest } from '../model/backtest.ts';
import type { Halt } from '../model/draw.ts';
import type { Caps } from '../model/spend.ts';
import type { Watcher } from '../model/watcher.ts';
import { backtestPage } from '../report/backtest/page.ts';
import { backtestJson, describeSkips } from '../report/backtest/summary.ts';
import { LANGUAGES } from '../report/languages/index.ts';
import { withOutput } from '../run/lock.ts';
import { refuseStop } from '../run/rounds.ts';
import { Journal } from '../store/journal.ts';
import { archiveJournals, JOURNAL_FOLDER } from '../store/journal-files.ts';
import { OPENINGS, refuseUsersFiles } from '../store/own-files.ts';
import { dollars, listSome, plural } from '../text/display.ts';
import { chooseAspects, markVaried } from '../traffic/backtest/aspects.ts';
import { conclude } from '../traffic/backtest/conclude.ts';
import { BacktestMeter, Draws } from '../traffic/backtest/draws.ts';
import { editedPrompt, type PromptChange, wholePrompt } from '../traffic/backtest/prompt-edits.ts';
import { type Resendable, requestWithModel, SEARCHES } from '../traffic/backtest/resend.ts';
import { Resending } from '../traffic/backtest/resending.ts';
import { Comparison } from '../traffic/backtest/rule.ts';
import { fixCategories, Sample, type Sampled, type SampleOptions } from '../traffic/backtest/sample.ts';
import type { Environment } from '../wire/options.ts';
import type { Destination } from './output.ts';

export const BACKTEST_FILES = { json: 'backtest.json', page: 'backtest.html' };
/** For a run that names no cap. Where a reply does not say its cost, the calls alone are counted. */
const DEFAULT_CAPS = { maxCost: 5, maxCalls: 3000, allowsUnpriced: true };
const CALLS_A_REQUEST = 3;

export interface BacktestOptions extends Omit<SampleOptions, 'touches'>, Caps, Destination {
  model?: string;
  prompt?: string;
  against?: string;
  within: number;
  rubric?: string;
  aspects?: string[];
  maxConcurrency?: number;
  resume?: boolean;
  env: Environment;
}

async function readPromptChange({ model, prompt, against }: BacktestOptions): Promise<PromptChange | undefined> {
  if (prompt === undefined && (model === undefined || against !== undefined))
    throw new InputError('Name the change: --model NAME, or --prompt FILE, which may have --against REF.');
  if (prompt === undefined) return undefined;
  const [text, folder] = [await readText(prompt), dirname(resolve(prompt))];
  if (against === undefined) return wholePrompt(prompt, text);
  const top = await findTop(folder);
  if (!top) throw await whyNoRepository(folder);
  const before = await askGit(
    folder,
    'cat-file',
    '--filters',
    `${await mergeBase(top, against)}:./${basename(prompt)}`,
  );
  if (before === undefined) throw new InputError(`${against} has no ${prompt}. Name the ref at which production runs.`);
  return editedPrompt(prompt, before, text);
}

async function openJournal({ out, resume }: BacktestOptions, identity: string): Promise<Journal> {
  const journal = new Journal(join(out, JOURNAL_FOLDER));
  if (resume) await journal.open();
  if (journal.state && journal.state.identity !== identity)
    throw new InputError(
      `The model or the prompt has changed since the run in ${journal.folder}. Run without --resume.`,
    );
  if (journal.state) return journal;
  await archiveJournals(out);
  await journal.begin({ identity, startedAt: new Date().toISOString() });
  return journal;
}

function announce(
  requests: readonly Sampled[],
  { model }: BacktestOptions,
  caps: Caps,
  judge: string | undefined,
): string {
  const production = listSome([...new Set(requests.map((request) => request.model))]);
  const limits = [
    caps.maxCalls !== undefined && plural(caps.maxCalls, 'call'),
    caps.maxCost !== undefined && dollars(caps.maxCost),
  ];
  return [
    `Up to ${plural(requests.length, 'recorded request')} will go, as recorded, once to ${production} and twice to ${model ?? production}. No tool is run.`,
    judge && `${judge} judges the free text, with personal data replaced.`,
    `It stops when it knows, or at ${limits.filter(Boolean).join(' or ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

async function compare(
  sample: Sample,
  options: BacktestOptions,
  watcher: Watcher,
  clear: () => Promise<unknown>,
): Promise<Backtest> {
  const { model, maxCalls, maxCost, maxConcurrency = 4 * CALLS_A_REQUEST, env } = options;
  if (model && SEARCHES.test(model))
    throw new InputError(`${model} searches by itself, and a backtest runs no tool. Test it with "check".`);
  const change = await readPromptChange(options);
  const rubric = options.rubric === undefined ? undefined : await readPairwiseRubric(options.rubric);
  const [client, judge] = [new GatewayClient({}, env), rubric && createJudge(rubric, callerFor(rubric, env))];
  const touches = (request: Resendable): boolean => {
    watcher.signal.throwIfAborted();
    return change?.touches(request) || model !== undefined;
  };
  const requests = await sample.read({ ...options, touches });
  if (requests.length > 0 || sample.skipped.untouched) change?.refuseUnused();
  if (requests.length === 0)
    throw new InputError(`No request in these logs can be sent again. ${describeSkips(sample).join(' ')}`);
  const recorded = requests.map((request) => request.recorded);
  const aspects = chooseAspects(recorded, options.aspects);
  const comparison = new Comparison(markVaried(aspects, recorded), fixCategories(requests), options.within);

  const journal = await openJournal(options, fingerprint([options.baseline, model, change?.identity]));
  await clear();
  const caps = (maxCalls ?? maxCost) === undefined ? DEFAULT_CAPS : { maxCalls, maxCost };
  watcher.onStep(announce(requests, options, caps, rubric?.model));
  const { resending, halt } = await journal.logCalls(
    async (callsFile): Promise<{ resending: Resending; halt?: Halt }> => {
      const meter = new BacktestMeter(
        { caps, callsFile, kept: [], spent: journal.spent, dearest: journal.dearest },
        watcher.onSpend,
      );
      const draws = new Draws({ client, meter, aspects }, journal.answers);
      const run = new Resending({
        aspects,
        comparison,
        draws,
        asCandidate: (request) =>
          change?.touches(request) ? change.apply(requestWithModel(request, model)) : requestWithModel(request, model),
        judge: judge && ((sent, answers) => draws.judge(judge, rubric, sent, answers)),
      });
      return {
        resending: run,
        halt: await meter.watch(() => run.run(requests, Math.ceil(maxConcurrency / CALLS_A_REQUEST)), watcher.signal),
      };
    },
  );
  watcher.signal.throwIfAborted();
  refuseStop(halt);
  return {
    ...conclude({ sample, requests, aspects, comparison, resending, halt }, options),
    startedAt: journal.state?.startedAt,
    spend: journal.spent,
  };
}

export function runBacktest(options: BacktestOptions, watcher: Watcher): Promise<Backtest> {
  const [json, page] = [join(options.out, BACKTEST_FILES.json), join(options.out, BACKTEST_FILES.page)];
  const clear = (): Promise<unknown> => Promise.all([json, page].map((path) => rm(path, { force: true })));
  return withOutput(options.out, async () => {
    await refuseUsersFiles({ [json]: OPENINGS.backtest, [page]: OPENINGS.page });
    // A run that ends in an error must not leave the last one's "same" in place.
    if (!options.resume) await clear();
    const sample = new Sample();
    const backtest = await compare(sample, options, watcher, clear).finally(() => sample.close());
    await writeJson(json, backtestJson(backtest));
    await writeAtomic(page, backtestPage(backtest, LANGUAGES[options.lang ?? 'en']));
    return backtest;
  });
}
