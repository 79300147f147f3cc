import type { JsonObject } from '../../core/json.ts';
import { stepsFrom } from '../../model/messages.ts';
import type { Rewrite } from '../../model/rewrite.ts';
import { joinThoughts, thinkingIn, type WrittenThinking, withoutThinking } from '../../model/thinking.ts';
import { callStep, type Step, type Stop, type Transcript } from '../../model/transcript.ts';
import { rewriteRequest } from '../../wire/rewrite.ts';
import type { Route, Settings } from '../../wire/route.ts';
import type { RouteCall } from '../../wire/sent.ts';
import type { Exchange } from '../exchange.ts';
import { GatewayFault } from '../fault.ts';
import type { RunTool } from './tools.ts';
import { invitesReply, type Speaker } from './user.ts';

/** Enough model calls for an ordinary task with tools, and few enough that a model in a loop costs little. */
export const DEFAULT_MAX_STEPS = 10;
/** The vendor withdrew a reply that ended so, and its calls must not run. */
const WITHDRAWN: readonly Stop[] = ['filtered', 'refusal', 'broken_off'];

export interface ConversationJob {
  route: Route;
  settings: Settings;
  /** In Chat's shape. */
  messages: readonly JsonObject[];
  /** Gives the user's later turns, each after the model has answered the one before. */
  speak?: Speaker;
  rewrite?: Rewrite;
  send(request: JsonObject): Promise<Exchange>;
  runTool: RunTool;
}

/** One turn of the user's, up to its answer. */
export interface Turn {
  text: string;
  stop: Stop;
  /** How many steps the transcript had by then. */
  end: number;
  exchanges: Exchange[];
  /** Set where the turn took another time than its calls did. */
  timing?: { latencyMs: number; firstTokenMs?: number };
}

export interface Finished {
  text: string;
  /** The model's thinking, over all its turns. */
  reasoning?: string;
  writtenThinking?: WrittenThinking[];
  transcript: Transcript;
  turns: Turn[];
  /** The row had later turns, whether or not they were reached. */
  isConversation: boolean;
  /** Every paid call, also when a later one failed. */
  exchanges: Exchange[];
  /** The calls that answer a prompt, in order. */
  routeCalls: RouteCall[];
  /** Set when the last call failed. With the stop `blocked`, that is the run's result. */
  fault?: GatewayFault;
  /** Failed calls that the user's program went on from. */
  handled?: GatewayFault[];
}

/** What the assistant says or does in a prompt is not this run's doing. */
export function promptSteps(prompt: readonly JsonObject[]): Step[] {
  return stepsFrom(prompt).map((step) => {
    if (step.type === 'call') return { ...step, turn: 0, history: true };
    return step.role === 'assistant' ? { ...step, history: true } : step;
  });
}

/** Runs a prompt to its end on any route: its tool calls, if it makes any, and the user's later turns. */
export async function runConversation({
  route,
  settings,
  messages,
  speak,
  rewrite = {},
  send,
  runTool,
}: ConversationJob): Promise<Finished> {
  const prompt = settings.instructions ? [{ role: 'system', content: settings.instructions }, ...messages] : messages;
  const conversation = route.open(prompt, settings, speak !== undefined);
  const steps = promptSteps(prompt);
  const exchanges: Exchange[] = [];
  const routeCalls: RouteCall[] = [];
  const thoughts: (string | undefined)[] = [];
  const writtenThinking: WrittenThinking[] = [];
  const turns: Turn[] = [];
  const recordTurn = (stop: Stop, text: string): Turn => ({
    text,
    stop,
    end: steps.length,
    exchanges: exchanges.slice(turns.flatMap((turn) => turn.exchanges).length),
  });
  const finish = (stop: Stop, text: string, fault?: GatewayFault): Finished => ({
    text,
    reasoning: joinThoughts(thoughts),
    writtenThinking,
    transcript: { version: 1, steps, stop },
    turns: [...turns, recordTurn(stop, text)],
    isConversation: speak !== undefined,
    exchanges,
    routeCalls,
    fault,
  });

  for (let stepsThisTurn = 1; ; stepsThisTurn++) {
    const made = conversation.request();
    const { fields, matched } = rewriteRequest(route, made, rewrite);
    const routeCall: RouteCall = { route, request: { ...made, ...fields }, matched };
    routeCalls.push(routeCall);
    const exchange = await send(routeCall.request).catch((error) => {
      if (error instanceof GatewayFault) return error;
      throw error;
    });
    if (exchange instanceof GatewayFault) return finish('blocked', '', exchange);
    exchanges.push(exchange);
    routeCall.reply = exchange.body;
    conversation.addReply(exchange.body);

    const { calls, asides = [], stop, paused, ...reply } = route.read(exchange.body);
    const text = settings.keepThinking ? reply.written : reply.text;
    thoughts.push(reply.reasoning);
    const written: Step[] = [...stepsFrom(asides), { type: 'message', role: 'assistant', text: reply.written }];
    if (!settings.keepThinking) writtenThinking.push(...thinkingIn(written, steps.length));
    const onTheWay = settings.keepThinking ? stepsFrom(asides) : withoutThinking(stepsFrom(asides));
    steps.push(...onTheWay.map((step) => (step.type === 'call' ? { ...step, turn: exchanges.length } : step)));
    if (text) steps.push({ type: 'message', role: 'assistant', text });
    const asked = calls.map((call) => ({
      ...callStep(call.name, call.arguments, exchanges.length),
      // Arguments that were cut off before they began would be read as {}, and a real tool would run with that.
      ...(stop === 'truncated' && !call.arguments ? { invalid: 'the arguments were cut off' } : {}),
    }));
    const atLimit = stepsThisTurn >= (settings.maxSteps ?? DEFAULT_MAX_STEPS);
    if (paused && asked.length === 0) {
      if (atLimit) return finish('max_steps', text);
      continue;
    }
    const before = exchanges.at(-2);
    // A model whose call was cut off gets one more try, since the same cap will most likely cut it again.
    const cutTwice = stop === 'truncated' && before !== undefined && route.read(before.body).stop === 'truncated';
    // The calls decide whether to go on, not the finish reason: vendors send calls with a plain "stop".
    if (asked.length > 0 && (WITHDRAWN.includes(stop) || atLimit || cutTwice)) {
      steps.push(...asked);
      return finish(stop === 'completed' ? 'max_steps' : stop, text);
    }
    const answered = await Promise.all(asked.map(runTool));
    steps.push(...answered.map(({ pictures: _, ...step }) => step));
    for (const [index, call] of calls.entries()) {
      const { result = '', pictures = [] } = answered[index] ?? {};
      conversation.addResult(
        call,
        result,
        pictures.map((url) => ({ type: 'image_url', image_url: { url } })),
      );
    }
    if (calls.length > 0) continue;

    const followUp = invitesReply(stop) ? await speak?.(text) : undefined;
    if (followUp === undefined) return finish(stop, text);
    turns.push(recordTurn(stop, text));
    steps.push(followUp);
    conversation.addUser(followUp.text);
    stepsThisTurn = 0;
  }
}
