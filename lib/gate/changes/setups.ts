import type { Change, Setup } from '../../model/change.ts';
import type { ColumnPair } from '../../model/comparison.ts';
import type { Note } from '../../model/note.ts';
import { type Column, type Pair, SIDES } from '../../model/trial.ts';
import { oneLine } from '../../text/display.ts';
import { columnKey } from '../pair.ts';
import { differences } from './change.ts';
import { opensDifferently, sentChanges } from './sent.ts';

type Described = Setup['columns'][number];

/** These options of a provider say what a trial starts from and what is graded, and nothing of what is tested. */
const OF_THE_TEST = ['fixture', 'beforeTrial', 'inspect'];

export function describedSides(column: ColumnPair, setups: Pair<Setup>): (Described | undefined)[] {
  const find = (setup?: Setup, own?: Column) =>
    own && setup?.columns.find((each) => columnKey(each) === columnKey(own));
  return SIDES.map((side) => find(setups[side], column[side]));
}

function columnChanges(before: Described, after: Described): Change[] {
  // A prompt with no label of its own is labelled with its text, after the name of its file if it has one.
  const name = oneLine(after.prompt.replace(after.template.trim(), '').trim().replace(/:$/, ''), 60) || 'prompt';
  return [
    ...differences('prompt', { [name]: before.template }, { [name]: after.template }),
    ...differences('provider', before.settings, after.settings).map(
      (change): Change =>
        OF_THE_TEST.includes(change.name)
          ? { ...change, kind: 'check' }
          : { ...change, name: `${after.provider} ${change.name}` },
    ),
  ];
}

/** With no program and no MCP server, the pack sends what the suite says, so an edit of the suite tells the whole change. */
function withSent(column: ColumnPair, written: readonly Change[], hasServers: boolean): Change[] {
  const isProgram = column.cases.some(({ candidate }) => candidate.all[0]?.labels?.route === 'app');
  const seen = isProgram || hasServers || written.length === 0 ? sentChanges(column) : [];
  return [...written, ...seen.filter(({ after }) => !after || written.every((change) => change.after !== after))];
}

/** What differs in the prompts, the providers, the requests that they sent, and the files that the suite names. */
export function setupChanges(columns: readonly ColumnPair[], setups: Pair<Setup> = {}): Change[] {
  const own = columns.flatMap((column) => {
    const [before, after] = describedSides(column, setups);
    return withSent(column, before && after ? columnChanges(before, after) : [], after?.settings.mcp !== undefined);
  });
  const [before, after] = SIDES.map((side) => setups[side]?.files);
  // A prompt's file is already there as the prompt.
  const isPrompt = ({ after: text }: Change): boolean =>
    own.some((change) => change.kind === 'prompt' && change.after?.trim() === text?.trim());
  const files = before && after ? differences('file', before, after).filter((change) => !isPrompt(change)) : [];
  const mentioned = differences('file', setups.baseline?.mentioned ?? {}, setups.candidate?.mentioned ?? {});
  return [...new Map([...own, ...files, ...mentioned].map((change) => [JSON.stringify(change), change])).values()];
}

/** A pass between two sides that are the same says nothing about any change. */
export function samenessNotes(
  columns: readonly ColumnPair[],
  changes: readonly Change[],
  setups: Pair<Setup> = {},
): Note[] {
  if (columns.length === 0 || !columns.every((column) => describedSides(column, setups).every(Boolean))) return [];
  const edited = columns.some(({ cases }) => cases.some(({ change }) => change === 'edited'));
  if (changes.some(({ kind }) => kind !== 'check' && kind !== 'case' && kind !== 'policy')) return [];
  const [before, after] = SIDES.map((side) => setups[side]?.ownCode);
  if (before?.project !== after?.project) return [];
  const areIdentical = after === undefined && !columns.some(opensDifferently);
  if (changes.length === 0) return [{ kind: 'nothing_differs', ownCode: !areIdentical || !setups.candidate?.files }];
  return edited || !areIdentical ? [] : [{ kind: 'same_requests' }];
}
