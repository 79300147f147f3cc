// Repeats that are copies of each other: a fixed seed, and temperature 0.
import { describe, expect, test } from 'vitest';
import { Chat, Gemini } from '../index.ts';
import { unitHash } from '../lib/core/hash.ts';
import { app, script } from './support/app.ts';
import { checked, findingsOf, isCandidate, rowsOf } from './support/check.ts';
import { connect, gateway } from './support/gateway.ts';
import { geminiBody } from './support/native.ts';
import { provider, suite } from './support/project.ts';

const SIDES = [
  ['production', 'old'],
  ['candidate', 'new'],
];
const rows = rowsOf(...'abcdefghij');
const ours = (config) => SIDES.map(([label, model]) => provider('Chat', label, { model, ...config }));
const promptfoos = (config) =>
  SIDES.map(([label, model]) => ({
    id: `openai:chat:${model}`,
    label,
    config: { apiBaseUrl: '{{ env.AVALAI_BASE_URL }}', apiKeyEnvar: 'AVALAI_API_KEY', ...config },
  }));

/** Both models are right seven times in ten, and the seed decides when. */
const seeded = ({ body, prompt }) => (unitHash([body.model, body.seed, prompt]) < 0.7 ? 'yes' : 'no');

describe('a fixed seed', () => {
  test.each([
    ["the pack's provider", ours({ temperature: 1, passthrough: { seed: 7 } })],
    ["Promptfoo's provider", promptfoos({ temperature: 1, seed: 7 })],
  ])('on %s does not turn one unlucky draw into a confirmed fall', async (_, providers) => {
    const { check, requests } = await checked(seeded, { 'rows.jsonl': rows, 'suite.yaml': suite({ providers }) });
    expect(findingsOf(await check())).toEqual([]);

    const first = requests.filter(({ body }) => body.seed === 7);
    const [before, after] = [false, true].map((side) => first.filter((request) => isCandidate(request) === side));
    expect([before.length, after.length]).toEqual([10, 10]);
    const flips = before.filter(
      (old) => seeded(old) === 'yes' && seeded(after.find(({ prompt }) => prompt === old.prompt)) === 'no',
    );
    expect(flips.length).toBeGreaterThan(0);
    const later = requests.filter((request) => isCandidate(request) && request.body.seed !== 7);
    expect(new Set(later.map(({ body }) => body.seed)).size).toBe(later.length);
  });

  test('gives each repeat its own seed, the same in every run, and leaves "no seed" alone', async () => {
    const server = await gateway(({ path }) => (path.includes('models') ? { body: geminiBody('yes') } : 'yes'));
    const seedsOf = async (Provider, passthrough) => {
      const model = connect(Provider, server, { passthrough });
      for (const repeatIndex of [0, 1, 2, 1]) await model.callApi('q', { repeatIndex, vars: {} });
      return server.requests.splice(0).map(({ body }) => body.seed ?? body.generationConfig?.seed);
    };
    const seeds = await seedsOf(Chat, { seed: 7 });
    expect([seeds[0], new Set(seeds).size, seeds[3]]).toEqual([7, 3, seeds[1]]);
    expect(await seedsOf(Gemini, { generationConfig: { seed: 7 } })).toEqual(seeds);
    expect(await seedsOf(Chat, { seed: -1 })).toEqual([-1, -1, -1, -1]);
    expect(await seedsOf(Chat, {})).toEqual(Array(4).fill(undefined));
  });

  const SERVICE = `const { OPENAI_BASE_URL, OPENAI_API_KEY, PORT } = process.env;
    const ask = () => fetch(OPENAI_BASE_URL + '/chat/completions?key=' + OPENAI_API_KEY, {
      method: 'POST',
      body: JSON.stringify({ model: 'old', seed: 7, messages: [] }),
    });
    require('node:http').createServer(async (_, out) => out.end(await (await ask()).text())).listen(PORT)`;
  test.each([
    ['a command', { command: script('await post({ seed: 7, messages: [] }); console.log("yes")') }],
    ['a service', { serve: [process.execPath, '-e', SERVICE], http: { url: '/', body: { text: '{{prompt}}' } } }],
  ])('in the requests of %s behind App differs in each repeat too', async (_, config) => {
    const server = await gateway(() => 'yes');
    const program = app(server, config);
    for (const repeatIndex of [0, 1, 2, 1])
      expect((await program.callApi('q', { repeatIndex, vars: {} })).error).toBeUndefined();
    const seeds = server.requests.map(({ body }) => body.seed);
    expect([seeds[0], new Set(seeds).size, seeds[3]]).toEqual([7, 3, seeds[1]]);
  });
});

describe('copies', () => {
  const breaks = (pattern) => (request) => (isCandidate(request) && pattern.test(request.prompt) ? 'no' : 'yes');
  /** The answer to "j" passes, and is spelt in two ways. */
  const wavering = (request, index) => (/j/.test(request.prompt) && index % 3 === 0 ? 'Yes.' : breaks(/a/)(request));
  const run = async (answer, config) =>
    (await checked(answer, { 'rows.jsonl': rows, 'suite.yaml': suite({ providers: ours(config) }) })).check();

  test('a case that breaks at temperature 0 blocks, and its copies count once', async () => {
    const verdict = await run(wavering, { temperature: 0 });
    expect(findingsOf(verdict)).toEqual(['block case a']);
    expect(verdict.findings[0].falls).toEqual([{ rate: 1, interval: [-1, 1], copies: true }]);
    expect(verdict.why).toMatch(/fell by 100 points, with the same answer in every repeat\)/);
    expect(verdict.said).toMatch(/In 9 cases every repeat was a copy/);
  });

  test('are known by their answers where the temperature says nothing, as behind a cache', async () => {
    const verdict = await run(breaks(/[a-e]/), { temperature: 1 });
    expect(verdict.findings[0].falls).toEqual(Array(5).fill({ rate: 1, interval: [-1, 1], copies: true }));
    expect(verdict.why + verdict.said).not.toMatch(/interval|could have missed/);
  });

  test('a sure model that is sampled keeps its interval', async () => {
    const verdict = await run(wavering, { temperature: 1 });
    expect(verdict.findings[0].falls[0].interval[0]).toBeGreaterThan(0);
    expect(verdict.said).toMatch(/could have missed/);
    expect(verdict.said).not.toMatch(/copy/);
  });
});
