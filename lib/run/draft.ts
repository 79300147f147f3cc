// `coverage --draft`: a model writes a case for each unguarded rule, and those that prove themselves are saved.
import { existsSync } from 'node:fs';
import { appendFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { InputError } from '../core/errors.ts';
import { readText } from '../core/files.ts';
import { fingerprint } from '../core/hash.ts';
import { asString, type JsonObject } from '../core/json.ts';
import { writeAtomic } from '../core/write.ts';
import { draftsPath, loadDrafts } from '../dataset/drafts.ts';
import { DRAFT_SOURCE } from '../dataset/row.ts';
import { callerFor } from '../gateway/ask.ts';
import type { Coverage } from '../model/coverage.ts';
import type { DraftCase, Halt } from '../model/draw.ts';
import { findCap } from '../model/spend.ts';
import type { Plan, PlannedCell } from '../promptfoo/runner/plan.ts';
import type { CoveredCase } from '../search/cover.ts';
import { draftRequest, proveDraft, readDrafts } from '../search/drafts.ts';
import type { Search } from '../search/steps.ts';
import { scrub } from '../text/personal/scrub.ts';
import type { ConnectionOptions } from '../wire/options.ts';
import type { JournaledSuite, Run } from './open.ts';

export interface Drafting {
  plan: Plan;
  cells: ReadonlyMap<string, PlannedCell>;
  cases: readonly CoveredCase[];
  options: { draftModel?: string };
  /** Runs a search to its end, or to a halt. */
  draw(search: Search<void>): Promise<Halt | undefined>;
}

export function refuseNoDataset({ datasets, tests }: Plan): void {
  if (datasets.length === 0 || !tests.some(({ item }) => item))
    throw new InputError(
      '--draft writes rows beside a dataset, and this suite has none. Give it "tests" from cases.ts, as "init" does.',
    );
}

function toRow(rule: string, { item, assert }: DraftCase): JsonObject {
  const marks = { source: DRAFT_SOURCE, labelled_by: 'model', human_rating: 'needs_review' };
  return { case_id: draftId(rule), item, ...(assert.length > 0 && { assert }), expected_behavior: rule, ...marks };
}

function draftId(rule: string): string {
  return `draft-${fingerprint(rule, 8)}`;
}

export async function draftCases(
  run: Run,
  { journal }: JournaledSuite,
  { rules, prompts }: Pick<Coverage, 'rules' | 'prompts'>,
  { plan, cells, cases, options, draw }: Drafting,
): Promise<{ drafts: Coverage['drafts']; halt?: Halt }> {
  const [dataset = ''] = plan.datasets;
  const path = draftsPath(dataset);
  // A resumed search is played again, so it must ask for the same drafts, though some are saved by now.
  const saved = new Set((await loadDrafts(dataset)).map(({ id }) => id));
  const isWanted = (rule: string): boolean => journal.state?.drafts?.[rule] !== undefined || !saved.has(draftId(rule));
  const { apiBaseUrl, apiKeyEnvar, prices } = (plan.models.find(({ role }) => role === 'provider')?.config ??
    {}) as ConnectionOptions;
  const asked: { rule: string; cell: string; drafts: DraftCase[] }[] = [];
  let halt: Halt | undefined;
  for (const [place, { text: rule, status }] of rules.entries()) {
    const like = cases.find(
      ({ first, rules: own }) => own.includes(rule) && cells.get(first.cell ?? '')?.test.item,
    )?.first;
    if (status !== 'unguarded' || !like?.cell || !isWanted(rule)) continue;
    const example = scrub(cells.get(like.cell)?.test.item ?? {});
    if (journal.state?.drafts?.[rule] === undefined) {
      const cap = findCap(run.budget);
      halt = cap && { reason: cap };
      if (halt) break;
      run.watcher.signal.throwIfAborted();
      run.watcher.onRound(`Drafting a case for rule ${place + 1}`, run.spent);
      const requests = like.sent?.requests ?? [];
      const prompt =
        prompts
          .find((runs) => runs.some((each) => each.rule === place))
          ?.map(({ text }) => text)
          .join('') ?? '';
      const { messages, format } = draftRequest(prompt, rule, example, [
        ...new Set(requests.flatMap(({ tools }) => Object.keys(tools))),
      ]);
      const model = options.draftModel ?? asString(requests[0]?.model) ?? '';
      const caller = callerFor(
        { model, apiBaseUrl, apiKeyEnvar, prices: options.draftModel ? undefined : prices },
        process.env,
      );
      const { text, attempts: calls, usd } = await caller.ask(messages, format);
      await journal.logCalls((file) =>
        appendFile(file, `${JSON.stringify({ calls, usd, unpriced: Number(usd === undefined) })}\n`),
      );
      await journal.remember({ drafts: { ...journal.state?.drafts, [rule]: text } });
    }
    asked.push({ rule, cell: like.cell, drafts: readDrafts(journal.state?.drafts?.[rule] ?? '', example) });
  }

  const rows: JsonObject[] = [];
  function* prove(): Search<void> {
    for (const { rule, cell, drafts } of asked) {
      const kept = yield* proveDraft(cell, rule, drafts);
      if (kept) rows.push(toRow(rule, kept));
    }
  }
  halt ??= await draw(prove());
  const lines = rows.filter(({ case_id }) => !saved.has(String(case_id))).map((row) => `${JSON.stringify(row)}\n`);
  const earlier = existsSync(path) ? (await readText(path)).replace(/(?<=[^\n])$/, '\n') : '';
  if (lines.length > 0) await writeAtomic(path, earlier + lines.join(''));
  return { drafts: { file: relative('.', path), tried: asked.length, kept: rows.length }, halt };
}
