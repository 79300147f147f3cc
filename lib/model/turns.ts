// A conversation, cut into the user's turns and what answered each.
import { asNumber, asObjects, asString, type JsonObject, withoutUndefined } from '../core/json.ts';
import { transcriptIn } from './messages.ts';
import { finalAnswer, STOPS, type Step, type Stop, type Transcript } from './transcript.ts';

/** How one turn of the user's was answered. The figures are of this turn alone, and absent when they are unknown. */
export interface TurnRecord {
  output: string;
  stop: Stop;
  /** How many steps the transcript had when the answer was given. */
  end: number;
  cost_usd?: number;
  cost_toman?: number;
  latency_ms?: number;
  first_token_ms?: number;
  input_tokens?: number;
  output_tokens?: number;
}

const FIGURES = ['cost_usd', 'cost_toman', 'latency_ms', 'first_token_ms', 'input_tokens', 'output_tokens'] as const;

export function readTurns(given: unknown): TurnRecord[] | undefined {
  const turns = asObjects(given).flatMap((turn) => {
    const [output, end] = [asString(turn.output), asNumber(turn.end)];
    if (output === undefined || end === undefined) return [];
    const figures = Object.fromEntries(FIGURES.map((name) => [name, asNumber(turn[name])]));
    return { output, end, stop: STOPS.find((stop) => stop === turn.stop) ?? 'completed', ...withoutUndefined(figures) };
  });
  return turns.length > 0 ? turns : undefined;
}

export function isUserStep(step: Step): boolean {
  return step.type === 'message' && step.role === 'user';
}

/**
 * The turns of a run that had `later` turns after its prompt. The pack's own providers record them. Of any other
 * run they are read from its messages, and are undefined when those are too few.
 */
export function turnsIn(metadata: JsonObject, later: number, usersInPrompt = 1): TurnRecord[] | undefined {
  const recorded = readTurns(metadata.turns);
  if (recorded) return recorded;
  const transcript = transcriptIn(metadata);
  const starts = transcript?.steps.flatMap((step, index) => (isUserStep(step) ? index : [])) ?? [];
  if (!transcript || starts.length < usersInPrompt + later) return undefined;
  return [...starts.slice(starts.length - later), transcript.steps.length].map((end, turn) => ({
    output: finalAnswer({ ...transcript, steps: transcript.steps.slice(0, end) }),
    stop: turn === later ? transcript.stop : 'completed',
    end,
  }));
}

/** The run as it stood after one turn. What was done in the turns before it is history. */
export function transcriptOfTurn(
  { steps, state }: Transcript,
  { end, stop }: TurnRecord,
  before?: TurnRecord,
): Transcript {
  const isEarlier = (step: Step, index: number): boolean => index < (before?.end ?? 0) && !isUserStep(step);
  return {
    version: 1,
    steps: steps.slice(0, end).map((step, index) => (isEarlier(step, index) ? { ...step, history: true } : step)),
    stop,
    ...(state !== undefined && end === steps.length && { state }),
  };
}

/** What a simulated user said. */
export function simulatedTexts(transcript: Transcript | undefined): string[] {
  return transcript?.steps.flatMap((step) => (step.type === 'message' && step.simulated ? step.text : [])) ?? [];
}
