// The transcript of a program's run, put together from the calls that it made.

import { canonicalJson } from '../../core/hash.ts';
import { type JsonObject, leaves, tryJson } from '../../core/json.ts';
import { invalidity } from '../../gateway/agent/tools.ts';
import { answerCall, type OpenCall, readSteps, type ToolResult } from '../../model/steps.ts';
import { withoutThinking } from '../../model/thinking.ts';
import type { CallStep, Step, Stop } from '../../model/transcript.ts';
import { declaredTools } from '../../wire/sent.ts';
import type { Call } from './tape.ts';

/** What is wrong with a call's arguments, under the schema that the program itself gave the model. */
function argumentFault(call: CallStep, tool: JsonObject | undefined): string | undefined {
  const parameters = tool?.parameters ?? tool?.input_schema;
  return parameters ? invalidity(call, [{ name: call.name, parameters }], 'program') : call.invalid;
}

export class Timeline {
  readonly steps: Step[];
  readonly #open: OpenCall[] = [];
  readonly #ids = new Set<unknown>();
  readonly #told = new Set<string>();
  /** A request that goes on with a conversation which the vendor keeps does not declare its tools again. */
  readonly #tools = new Map<unknown, JsonObject>();
  #replies = 0;

  constructor(prompt: readonly Step[]) {
    this.steps = [...prompt];
  }

  /** Adds one turn's calls. Each tool call is taken from the reply that made it, so it is there exactly once. */
  addCalls(calls: readonly Call[]): void {
    for (const step of this.steps) if (step.type === 'message') this.#told.add(step.text.trim());
    for (const { route, request, exchange, hidesCalls, path } of calls) {
      if (hidesCalls && exchange)
        this.steps.push({ type: 'message', role: 'assistant', text: `[the reply to ${path}]`, unread: true });
      if (!route) continue;
      this.#addRequest(route.requestMessages(request));
      for (const tool of declaredTools(request)) this.#tools.set(tool.name, tool);
      if (exchange) this.#addReply(route.replyMessages(exchange.body));
    }
  }

  /** Ends a turn with what the program gave the user. */
  addAnswer(text: string, since: number): void {
    const same = this.steps.findLastIndex(
      (step) => step.type === 'message' && step.inner && step.text.trim() === text.trim(),
    );
    if (same >= since) this.steps.splice(same, 1);
    this.steps.push({ type: 'message', role: 'assistant', text });
  }

  #addRequest(items: readonly unknown[]): void {
    const { steps, results } = readSteps(items);
    // A request repeats the older results, so the newest go first, and the older ones then find no open call.
    for (const result of results.toReversed()) this.#addResult(result);
    for (const step of steps) {
      if (step.type !== 'message' || step.role === 'assistant' || !step.text) continue;
      // What the program itself tells a model is an instruction, whatever its role, and never the user's word.
      if (!this.#told.has(step.text.trim())) this.steps.push({ type: 'message', role: 'system', text: step.text });
      this.#told.add(step.text.trim());
    }
  }

  /** Ids can be absent, or the same in every reply, so the tool and its arguments count too. */
  #addResult(result: ToolResult): void {
    const name = result.call?.name ?? result.name;
    const isKnown = Boolean(result.id) && this.#ids.has(result.id);
    const hasSameArguments = ({ call }: OpenCall): boolean =>
      result.call !== undefined && canonicalJson(call.arguments) === canonicalJson(result.call.arguments);
    const fitting = this.#open.filter(
      (open) => (name === undefined || open.call.name === name) && (!isKnown || open.id === result.id),
    );
    const entry = fitting.findLast(hasSameArguments) ?? (isKnown || !result.call ? fitting.at(-1) : undefined);
    if (!entry) return;
    this.#open.splice(this.#open.indexOf(entry), 1);
    answerCall(entry.call, result);
  }

  #addReply(items: readonly unknown[]): void {
    const { steps, open } = readSteps(items);
    this.#replies++;
    this.#open.push(...open);
    for (const { id } of open) this.#ids.add(id);
    for (const step of steps) {
      if (step.type === 'message') {
        this.steps.push(...(step.unread ? [step] : withoutThinking([{ ...step, inner: true }])));
        continue;
      }
      const invalid = argumentFault(step, this.#tools.get(step.name));
      this.steps.push(Object.assign(step, { turn: this.#replies }, invalid && { invalid }));
    }
  }
}

/**
 * How the answer ended. That is how the model's reply in it did: a helper call that was cut off says nothing about
 * an answer that holds none of it.
 */
export function readRunStop(output: string, calls: readonly Call[]): Stop {
  const replies = calls.flatMap(({ route, exchange, fault }) => {
    if (fault?.kind === 'blocked') return { text: '', stop: 'blocked' as const };
    return route && exchange ? route.read(exchange.body) : [];
  });
  const texts = [output, ...leaves(tryJson(output) ?? []).map(String)];
  const used = replies.filter(({ text }) => text.trim() && texts.some((said) => said.includes(text.trim())));
  const longest = used.toSorted((a, b) => a.text.length - b.text.length).at(-1);
  return (output.trim() ? longest : replies.at(-1))?.stop ?? 'completed';
}
