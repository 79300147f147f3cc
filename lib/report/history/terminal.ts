import { type CaseLine, type History, type Track, visitResult } from '../../model/history.ts';
import { alignColumns } from '../../text/columns.ts';
import { isolate, plural } from '../../text/display.ts';
import { en } from '../languages/en/index.ts';
import {
  describeState,
  historyHeadline,
  historyNotes,
  historyReasons,
  needsALook,
  runTable,
  stateCounts,
  trackName,
} from './statement.ts';

/** What fits a screen. The page has the rest. */
const [MOST_TRACKS, MOST_RUNS, MOST_CASES, MOST_SIGNS] = [3, 10, 20, 20];
const SIGNS = { pass: '✓', fail: '✗', mixed: '~', error: '!', absent: '·' };

function caseTable(history: History, track: Track, lines: readonly CaseLine[]): string[] {
  const { columns, legend, tally } = en.history;
  const runs = track.points.slice(-MOST_SIGNS);
  const signs = ({ visits }: CaseLine): string =>
    runs.map(({ run }) => SIGNS[visitResult(visits.findLast((visit) => visit.run === run))]).join('');
  const rows = lines.map((line) => [
    isolate(en.format.name(line.title ?? line.id)),
    signs(line),
    tally(line.passes, line.trials),
    describeState(line, track, history, en),
  ]);
  const key = Object.entries(SIGNS).map(([result, sign]) => `${sign} ${legend[result as keyof typeof SIGNS]}`);
  return [
    ...alignColumns([[columns.case, `last ${plural(runs.length, 'run')}`, columns.passed, columns.state], ...rows]),
    `  ${key.join('   ')}`,
  ];
}

function trackLines(history: History, track: Track): string[] {
  const cases = track.cases.filter(needsALook);
  const rest = [
    track.points.length > MOST_RUNS && plural(track.points.length - MOST_RUNS, 'earlier run'),
    cases.length > MOST_CASES && `${plural(cases.length - MOST_CASES, 'more case')} to look at`,
  ].filter(Boolean);
  return [
    trackName(track),
    ...alignColumns(runTable(history, track, track.points.slice(-MOST_RUNS))),
    ...(cases.length > 0 ? ['', ...caseTable(history, track, cases.slice(0, MOST_CASES))] : []),
    ...(rest.length > 0 ? [`  The page also has ${rest.join(', and ')}.`] : []),
    '',
  ];
}

function overview(tracks: readonly Track[]): string[] {
  const rows = tracks.map((track) => [
    trackName(track),
    String(track.points.length),
    ...[0, -1].map((place) => en.format.percent(track.points.at(place)?.passRate?.rate)),
    stateCounts([track]),
  ]);
  return [
    ...alignColumns([['', 'runs', 'first', 'last', 'cases'], ...rows]),
    '  The page has the runs and the cases of each. To see one column here, give --candidate.',
    '',
  ];
}

export function historyLines(history: History): string[] {
  const [{ tracks }, notes] = [history, historyNotes(history)];
  return [
    ...(tracks.length > MOST_TRACKS ? overview(tracks) : tracks.flatMap((track) => trackLines(history, track))),
    ...(notes.length > 0 ? [...notes, ''] : []),
    historyHeadline(history),
    ...historyReasons(history).map((reason) => `  - ${reason}`),
  ];
}
