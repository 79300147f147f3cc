// Learns each case's true rate from many trials of the shipped provider and assertion, and keeps the outcomes.
import { writeFileSync } from 'node:fs';
import { shuffler } from 'd3-array';
import { Chat, text } from '../../dist/index.js';
import { seeded, table } from '../tools.mjs';
import { withServer } from './server.mjs';
import { CASES, CHANGES, MAIN_VERSION, messagesOf, OUTCOMES } from './task.mjs';

const SLOTS = 4;
const TRIALS = { main: 50, change: 40, together: 4 * SLOTS };

process.env.AVALAI_API_KEY = 'none';

const inRows = (trials) => CASES.flatMap((_, index) => Array(trials).fill(index));

/** `order` holds the cases' places. This many calls are sent together. */
async function draw(url, version, order, together = 1) {
  const provider = new Chat({ config: { ...version.config, apiBaseUrl: url } });
  const trial = async (index) => {
    const { ticket, team } = CASES[index].item;
    const response = await provider.callApi(JSON.stringify(messagesOf(version, ticket)));
    if (response.error) throw new Error(response.error);
    const context = { config: { equals: team }, providerResponse: response, vars: {}, test: {} };
    return Number((await text(response.output, context)).pass);
  };
  const outcomes = CASES.map(() => '');
  for (let at = 0; at < order.length; at += together) {
    const some = order.slice(at, at + together);
    for (const [place, outcome] of (await Promise.all(some.map(trial))).entries()) outcomes[some[place]] += outcome;
  }
  return outcomes;
}

/** The chance that the model gives to its likeliest first token. It shows a shift that trials would take days to show. */
async function firstChance(url, { item }, more) {
  const { model } = MAIN_VERSION.config;
  const request = { model, messages: messagesOf(MAIN_VERSION, item.ticket), max_tokens: 1, temperature: 0, ...more };
  const reply = await fetch(`${url}/chat/completions`, {
    method: 'POST',
    body: JSON.stringify({ ...request, logprobs: true }),
  });
  return Math.exp((await reply.json()).choices[0].logprobs.content[0].logprob);
}

async function firstChances(url, more, together = 1) {
  const chances = [];
  for (let at = 0; at < CASES.length; at += together)
    chances.push(...(await Promise.all(CASES.slice(at, at + together).map((row) => firstChance(url, row, more)))));
  return chances;
}

const kept = { main: {}, changes: {} };
const chances = {};
await withServer(async (url) => {
  kept.main.inRows = await draw(url, MAIN_VERSION, inRows(TRIALS.main));
  kept.main.shuffled = await draw(url, MAIN_VERSION, shuffler(seeded(1))(inRows(TRIALS.main)));
  chances['From the prompt cache'] = await firstChances(url);
  chances.plain = await firstChances(url, { cache_prompt: false });
  for (const [name, version] of Object.entries(CHANGES)) {
    console.error(`Drawing trials: ${name}`);
    kept.changes[name] = await draw(url, version, inRows(TRIALS.change));
  }
});
await withServer(
  async (url) => {
    chances['In batches of four'] = await firstChances(url, {}, SLOTS);
    kept.main.together = await draw(url, MAIN_VERSION, inRows(TRIALS.together), SLOTS);
  },
  { slots: SLOTS },
);
writeFileSync(OUTCOMES, `${JSON.stringify(kept, null, 2)}\n`);

const { plain, ...others } = chances;
table("How far the first token's chance moves, against one call at a time with no cache", [
  ['', 'mean, points', 'most, points'],
  ...Object.entries(others).map(([name, own]) => {
    const shifts = own.map((chance, index) => 100 * Math.abs(chance - plain[index]));
    return [name, (shifts.reduce((a, b) => a + b) / shifts.length).toFixed(1), Math.max(...shifts).toFixed(1)];
  }),
]);
