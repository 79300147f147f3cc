import { readCallRecord } from '../model/call-record.ts';
import type { Step } from '../model/transcript.ts';
import type { Trial } from '../model/trial.ts';
import type { Seen } from '../search/edits.ts';
import type { Journal } from '../store/journal.ts';

/** A shorter value, such as "a" or "no", is a word of the prompt by chance. */
const SHORTEST_VALUE = 3;

/** What each trial of these cells sent, by cell. A trial whose calls were not seen is left out. */
export async function readSeen(journal: Journal, cells: ReadonlySet<string>): Promise<Map<string, Seen[]>> {
  const seen = new Map<string, Seen[]>();
  for await (const { trial, response } of journal.responses()) {
    const { sent, transcript } = readCallRecord(response.metadata);
    if (!cells.has(trial.cell ?? '') || trial.outcome === 'error' || !sent || !transcript) continue;
    const isOwnDoing = (step: Step): boolean => !step.history && (step.type === 'call' || step.role === 'assistant');
    const end = transcript.steps.findIndex(isOwnDoing);
    const prompt = transcript.steps
      .slice(0, end < 0 ? undefined : end)
      .flatMap((step) => (step.type === 'message' && step.role !== 'system' ? step.text : []));
    seen.set(trial.cell ?? '', [...(seen.get(trial.cell ?? '') ?? []), { requests: sent.requests, prompt }]);
  }
  return seen;
}

/** The texts of a case's variables, longest first. */
export function caseValues(trials: readonly Trial[]): string[] {
  const fields = trials.find(({ detail }) => detail?.input)?.detail?.input ?? [];
  return fields
    .map(({ text }) => text.trim())
    .filter(({ length }) => length >= SHORTEST_VALUE)
    .sort((a, b) => b.length - a.length);
}
