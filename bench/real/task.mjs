// The task for the real model: route a shop's tickets. Each version is the main one with one change.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const TICKETS = join(import.meta.dirname, 'tickets.jsonl');
export const CASES = readFileSync(TICKETS, 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

/** Every trial of `real/trials`, as a string of 1 for a pass and 0 for a failure, for each case in turn. */
export const OUTCOMES = join(import.meta.dirname, 'outcomes.json');

const EXAMPLES = [
  ['Where is my package?', 'Delivery'],
  ['I am locked out of the site.', 'Account'],
  ['Why is my bill so high?', 'Billing'],
  ['أين الطرد؟', 'Delivery'],
  ['How do I reset my password?', 'Account'],
  ['The driver was late.', 'Delivery'],
];

export const MAIN_VERSION = {
  instructions: "Name the topic of the customer's message: Delivery, Billing or Account. Answer with one word.",
  examples: EXAMPLES,
  config: { model: 'granite-8bit', temperature: 0.5, max_output_tokens: 8 },
};

export function withConfig(version, config) {
  return { ...version, config: { ...version.config, ...config } };
}

export const CHANGES = {
  'Reworded prompt': {
    ...MAIN_VERSION,
    instructions: "Give the topic of the customer's message: Delivery, Billing or Account. Reply with one word.",
  },
  'Examples of one team cut': { ...MAIN_VERSION, examples: EXAMPLES.filter(([, team]) => team !== 'Delivery') },
  '4-bit weights': withConfig(MAIN_VERSION, { model: 'granite-4bit' }),
  'SmolLM2-135M': withConfig(MAIN_VERSION, { model: 'smollm2' }),
};

export function messagesOf({ instructions, examples }, ticket) {
  return [
    { role: 'system', content: instructions },
    ...examples.flatMap(([asked, team]) => [
      { role: 'user', content: asked },
      { role: 'assistant', content: team },
    ]),
    { role: 'user', content: ticket },
  ];
}

export const ours = (name, config) => ({ type: 'javascript', value: `package:promptfoo-avalai:${name}`, config });

/** The user's files for a version. */
export function filesOf(version) {
  return {
    'prompt.json': messagesOf(version, '{{item.ticket}}'),
    'suite.json': {
      prompts: ['file://prompt.json'],
      providers: [{ id: 'package:promptfoo-avalai:Chat', config: version.config }],
      defaultTest: { assert: [ours('text', { equals: '{{item.team}}' })] },
      tests: { path: 'file://cases.ts', config: { file: 'tickets.jsonl' } },
      // So small a model is under the default floor on main too.
      metadata: { gate: { minPassRate: 0 } },
    },
  };
}
