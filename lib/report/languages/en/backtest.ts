import type { Backtest, Likeness, Obstacle } from '../../../model/backtest.ts';
import { percent, plural } from '../../../text/display.ts';

const headlines: Record<Likeness, string> = {
  same: 'SAME: the candidate behaves as production does',
  changed: 'CHANGED: the candidate behaves differently',
  undecided: 'UNDECIDED: these logs do not show whether it behaves the same',
};

const obstacles: Record<Obstacle, string> = {
  redacted: 'some of the text or a picture is redacted or cut',
  continues: 'the earlier turns are not in the record, as with previous_response_id',
  hosted_tool: 'the vendor would run a tool',
  no_tools: 'the definitions of the tools are not recorded',
  no_request: 'the messages or the model are not recorded',
  no_answer: 'there is no recorded answer',
  refused: "the gateway refuses it on production's own model",
  untouched: 'no edit of the prompt fits it',
};

const doubts: Record<Backtest['doubts'][number], string> = {
  mostly_skipped:
    'Most of the calls cannot be sent again, so the others do not stand for them. Make a log with "avalai-eval record".',
  tools_unknown:
    'The application has tools that the logs do not define, so the requests may lack them. Make a log with "avalai-eval record".',
  free_text:
    'Some free text differs, and nothing compared it. Give a judge with --rubric, or name what matters with --aspects.',
  too_few: 'The requests ran out. Give longer logs or a wider --within, or leave out a noisy aspect with --aspects.',
};

export const backtest = {
  headlines,
  doubts,
  statuses: { same: 'same', changed: 'changed', undecided: 'undecided' } as Record<Likeness, string>,
  columns: ['aspect', 'result', 'production agrees with the log', 'candidate agrees'],
  aspects: 'What was compared',
  inCategory: (category: string): string => `in ${category}`,
  notWorse: 'A change may be for the better. Read the examples.',
  margin: (within: number): string =>
    `A change in under ${percent(within)} of the requests, or in under a quarter of one category, may be unseen.`,
  halted: 'A cap stopped the run. Raise --max-calls or --max-cost, and go on with --resume.',
  unpriced:
    'A reply did not say its cost, so --max-cost cannot be held. Give --max-calls in its place, and go on with --resume.',
  size: (sent: number, sampled: number, calls: number): string =>
    `Sent ${sent} of ${plural(sampled, 'request')}, one from each conversation, out of ${plural(calls, 'recorded call')}.`,
  skipped: (obstacle: Obstacle, count: number): string => `Left out ${plural(count, 'call')}: ${obstacles[obstacle]}.`,
  times: (count: number, confirmed: boolean): string => `${plural(count, 'time')}${confirmed ? '' : ', not confirmed'}`,
  moreGroups: (count: number): string => `${plural(count, 'smaller group')}: see backtest.json.`,
  makeCases: 'Turn them into cases, which wait for your review:',
  production: 'production',
  candidate: 'candidate',
  cost: (before: string, after: string): string =>
    `A call costs ${before} on production, and ${after} on the candidate.`,
  latency: (before: string, after: string): string =>
    `The median call takes ${before} on production, and ${after} on the candidate.`,
};
