import { asArray, asObject, mapValues, toList } from '../../core/json.ts';
import { lastUser, type SimulatedAnswer, type SimulatedRequest, type Skill } from './ask.ts';
import { bookingAgent } from './booking.ts';
import { customer } from './customer.ts';
import { builtInGrader, judge } from './judge.ts';
import { readReceipt } from './receipts.ts';
import { shopAgent } from './shop.ts';
import { answerFromDocuments, guardedAssistant, supportReply } from './support.ts';
import { classifyTicket } from './tickets.ts';

const SKILLS: Skill[] = [
  judge,
  builtInGrader,
  customer,
  bookingAgent,
  shopAgent,
  readReceipt,
  answerFromDocuments,
  guardedAssistant,
  supportReply,
  classifyTicket,
];

function makeExample(schema: unknown): unknown {
  const { type, properties, enum: choices, minimum } = asObject(schema);
  if (choices) return asArray(choices)[0];
  const examples = {
    object: mapValues(asObject(properties), makeExample),
    array: [],
    boolean: true,
    integer: minimum ?? 1,
    number: minimum ?? 1,
  };
  return examples[toList(type)[0] as keyof typeof examples] ?? 'simulated';
}

/** For a task that it has no skill for, a model calls the first tool once, fills in the schema, or says what it was told to. */
function anyTask(ask: SimulatedRequest): SimulatedAnswer {
  const [tool] = ask.tools;
  if (tool && ask.steps.at(-1)?.type !== 'call') return [[String(tool.name), asObject(makeExample(tool.parameters))]];
  if (ask.schema) return JSON.stringify(makeExample(ask.schema));
  const request = lastUser(ask);
  return (
    /^(?:say|repeat|reply with):? (.+)/is.exec(request)?.[1] ??
    `Simulated reply to: ${request.slice(0, 200).toWellFormed()}`
  );
}

export function simulate(ask: SimulatedRequest): SimulatedAnswer {
  for (const skill of SKILLS) {
    const answer = skill(ask);
    if (answer !== undefined) return answer;
  }
  return anyTask(ask);
}
