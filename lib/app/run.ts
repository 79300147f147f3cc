// One trial of the user's program: each turn is put to it, and what the recorder saw becomes the run.
import { asText, type JsonObject } from '../core/json.ts';
import { type Finished, promptSteps, type Turn } from '../gateway/agent/loop.ts';
import { invitesReply, type Speaker } from '../gateway/agent/user.ts';
import type { GatewayFault } from '../gateway/fault.ts';
import { replaceKey } from '../gateway/secrecy.ts';
import { joinThoughts } from '../model/thinking.ts';
import type { Ask, ProgramInput } from './program.ts';
import type { Call } from './recorder/tape.ts';
import { readRunStop, Timeline } from './recorder/timeline.ts';

export interface AppRun extends Finished {
  calls: Call[];
  /** How the program crashed, hung or flooded. */
  broke?: string;
}

function finished(
  timeline: Timeline,
  turns: Turn[],
  calls: Call[],
  fault: GatewayFault | undefined,
): Omit<AppRun, 'isConversation'> {
  const { text, stop } = turns.at(-1) as Turn;
  const replies = calls.flatMap(({ route, exchange }) => (route && exchange ? route.read(exchange.body) : []));
  return {
    text,
    reasoning: joinThoughts(replies.map(({ reasoning }) => reasoning)),
    transcript: { version: 1, steps: timeline.steps, stop },
    turns,
    exchanges: turns.flatMap(({ exchanges }) => exchanges),
    routeCalls: calls.flatMap(({ route, request, exchange }) =>
      route ? { route, request, reply: exchange?.body } : [],
    ),
    fault,
    handled: calls.flatMap((call) => (call.fault && call.fault !== fault ? call.fault : [])),
    calls,
  };
}

/** A program may read the real key from a file and print it, so `apiKey` is taken out of its answers. */
export async function runApp(
  ask: Ask,
  opening: ProgramInput,
  speak: Speaker | undefined,
  apiKey: string,
): Promise<AppRun> {
  const timeline = new Timeline(promptSteps(opening.messages));
  const turns: Turn[] = [];
  const calls: Call[] = [];
  for (let question = opening; ; ) {
    const taken = await ask(question);
    const { tape } = taken;
    const broke = 'broke' in taken ? taken.broke : undefined;
    if (broke) tape.dropHeld();
    await tape.settled();

    const since = timeline.steps.length;
    const text = 'output' in taken ? replaceKey(asText(taken.output), apiKey) : '';
    timeline.addCalls(tape.calls);
    if (!broke) timeline.addAnswer(text, since);
    calls.push(...tape.calls);
    const stop = readRunStop(text, tape.calls);
    const firstMs = ('output' in taken ? taken.firstOutputMs : undefined) ?? taken.latencyMs;
    const timing = { latencyMs: Math.round(taken.latencyMs), firstTokenMs: Math.round(firstMs) };
    const exchanges = tape.calls.flatMap(({ exchange }) => exchange ?? []);
    turns.push({ text, stop, end: timeline.steps.length, exchanges, timing });

    const fault = tape.invalidatingGatewayFault(broke !== undefined);
    const next = !fault && !broke && invitesReply(stop) ? await speak?.(text) : undefined;
    if (!next) return { ...finished(timeline, turns, calls, fault), isConversation: speak !== undefined, broke };
    timeline.steps.push(next);
    const said: JsonObject[] = [
      { role: 'assistant', content: text },
      { role: 'user', content: next.text },
    ];
    question = { text: next.text, messages: [...question.messages, ...said] };
  }
}
