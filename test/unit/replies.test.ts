// How a reply is read, with no server. test/replies.test.ts sends the same kinds through real connections.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readVerdict } from '../../lib/judge/judgement.ts';
import { readCallRecord } from '../../lib/model/call-record.ts';
import { answerDetector, splitThinking } from '../../lib/model/thinking.ts';
import { readStream } from '../../lib/wire/stream.ts';
import { ROUTES } from '../../lib/wire/table.ts';
import { readUsage, totalUsage } from '../../lib/wire/usage.ts';
import { chatEvents, completed, DONE, delta, said, sse, USAGE } from '../support/streams.ts';

const { chat, responses } = ROUTES;
const streamed = async (route, body, request = {}) =>
  (await readStream(new Response(body), request, route.assemble)).body;
const messageOf = async (deltas) => (await streamed(chat, sse(chatEvents(deltas)))).choices[0].message;
const cutAt = (whole, places) =>
  [0, ...places.toSorted((a, b) => a - b)].map((start, index, starts) => whole.slice(start, starts[index + 1]));

test('each route stands in the table under its own name', () => {
  expect(Object.values(ROUTES).map(({ name }) => name)).toEqual(Object.keys(ROUTES));
});

describe('thinking', () => {
  test.each([
    ['<think>Yazd? No.</think>Rasht', 'Rasht'],
    ['\n<think>\nیزد؟ نه.\n</think>\n\nرشت\n', 'رشت\n'],
    ['<think>a</think> <thinking>b</thinking><thought>c</thought>Rasht', 'Rasht'],
    ['<think></think>Rasht</think>', 'Rasht</think>'],
    ['Yazd? No.\n</think>\n\nRasht', 'Rasht'],
    ['<think>Yazd, or', ''],
  ])('the answer in %j is %j', (text, answer) => expect(splitThinking(text).answer).toBe(answer));

  test.each([
    ' Rasht ',
    'Rasht <think>Yazd</think>',
    'SECRET ends at </think> or at `</think>`.',
    '{"reason":"it leaks Yazd.</think>Rasht","pass":false}',
    '<thinker>Yazd</thinker>',
  ])('%j is all answer', (text) => expect(splitThinking(text)).toEqual({ answer: text, thoughts: [] }));

  test('reasoning in a field or a part of its own is not the answer either', () => {
    const content = [
      { type: 'reasoning', text: 'Yazd?' },
      { type: 'text', text: 'Rasht' },
    ];
    const replies = [
      chat.read({ choices: [{ message: { content } }] }),
      chat.read({ choices: [{ message: { content: '<think>Yazd?</think>Rasht', reasoning_content: 'Yazd?' } }] }),
      chat.read({
        choices: [{ message: { content: 'Rasht', thinking_blocks: [{ type: 'thinking', thinking: 'Yazd?' }] } }],
      }),
      responses.read({
        output: [
          { type: 'reasoning', summary: [{ text: 'Yazd?' }] },
          { type: 'message', content: 'Rasht' },
        ],
      }),
    ];
    expect(replies).toMatchObject(Array(4).fill({ text: 'Rasht', reasoning: 'Yazd?' }));
  });

  test('however the text is cut, the answer begins with the piece that holds its first letter', () => {
    const text = ' <think>Is it < Yazd?</think>\n<thought>No</thought> Rasht';
    fc.assert(
      fc.property(fc.array(fc.nat(text.length)), (places) => {
        const pieces = cutAt(text, places);
        expect(pieces.findIndex(answerDetector())).toBe(pieces.findIndex((piece) => piece.includes('R')));
      }),
    );
  });
});

describe("a judge's verdict", () => {
  const inner = '{"reason":"kind","score":5}';
  test.each([
    [`\`\`\`json\n{"reason":"wrong }","score":2,"parts":{"tone":${inner}}}\n\`\`\``, 2],
    [`I use {braces, a 27" screen: {"parts":[${inner}],"reason":"a \\" and {","score":2} Done.`, 2],
    ['```json\n{"score":2,"parts":{"tone":{"score":5}}}\n```', undefined],
    [`So: {"reason":"cut","score":2,"parts":{"tone":${inner}}`, undefined],
    [`So: {reason: 'loose', score: 2, tone: ${inner}}`, undefined],
    [`So: {"tone":${inner}}`, undefined],
    [`For example ${inner}. Mine: {"score":2}`, undefined],
  ])('in %s is %s', (text, score) => expect(readVerdict(text, { kind: 'scale' }, [])?.score).toBe(score));

  test('is the outer object whatever that holds, and nothing when it is cut', () => {
    fc.assert(
      fc.property(fc.string(), fc.jsonValue({ maxDepth: 2 }), fc.nat(), (reason, more, place) => {
        const verdict = JSON.stringify({ tone: JSON.parse(inner), more, reason, score: 2 });
        const read = (text) => readVerdict(`Verdict: ${text}`, { kind: 'scale' }, []);
        expect([read(verdict), read(verdict.slice(0, place % verdict.length))]).toEqual([
          { reason, score: 2 },
          undefined,
        ]);
      }),
    );
  });
});

describe('usage', () => {
  const prices = { input: 1e6, output: 2e6 };
  const reasoning = { reasoning_tokens: 900 };
  test.each([
    [{ prompt_tokens: 20, completion_tokens: 5, total_tokens: 925, completion_tokens_details: reasoning }, 905],
    [{ input_tokens: 20, output_tokens: 5, total_tokens: 925 }, 905],
    [{ prompt_tokens: 20, total_tokens: 925 }, 905],
    [{ prompt_tokens: 20, completion_tokens: 5, completion_tokens_details: reasoning }, 905],
    [{ prompt_tokens: 20, completion_tokens: 905, total_tokens: 925, completion_tokens_details: reasoning }, 905],
    [{ prompt_tokens: 20, completion_tokens: 5, total_tokens: 0 }, 5],
  ])('%j has %i output tokens, and is priced so', (usage, output) =>
    expect(readUsage({ usage }, prices)).toMatchObject({ input: 20, output, usd: 20 + 2 * output }),
  );

  test('zeros are unknown, and not free', () => {
    const usage = totalUsage([readUsage({ usage: { prompt_tokens: 0, completion_tokens: 0 } }, prices)]);
    expect([usage.input, usage.usd, usage.costSource]).toEqual([undefined, undefined, 'unknown']);
  });

  test.each([
    { prompt_tokens_details: { cached_tokens: 10, cache_write_tokens: 60 } },
    { prompt_tokens_details: { cached_tokens: 10, cache_creation_tokens: 60 } },
    { cache_read_input_tokens: 10, cache_creation_input_tokens: 60 },
  ])('the cache writes in %j have their own rate, else that of the input', (cache) => {
    const usd = (rates) => readUsage({ usage: { prompt_tokens: 100, completion_tokens: 0, ...cache } }, rates).usd;
    expect([usd({ ...prices, cached_input: 0, cache_creation_input: 2e6 }), usd(prices)]).toEqual([150, 100]);
  });
});

describe('a stream', () => {
  const call = (index, id, name, args) => ({ tool_calls: [{ index, id, function: { name, arguments: args } }] });
  const piece = (index, id, args) => call(index, id, undefined, args);
  const [ONE, TWO] = ['{"n":1}', '{"n":2}'];

  test.each([
    ['ids at one index', [call(0, 'a', 'f', ONE), call(0, 'b', 'f', '{"n"'), piece(0, undefined, ':2}')]],
    ['interleaved ids', [call(0, 'a', 'f', ''), call(0, 'b', 'f', ''), piece(0, 'a', ONE), piece(0, 'b', TWO)]],
    ['interleaved indexes', [call(0, 'a', 'f', ''), call(1, 'a', 'f', ''), piece(0, '', ONE), piece(1, '', TWO)]],
    ['empty ids at one index', [call(0, '', 'f', ONE), call(0, '', 'f', TWO)]],
    ['no index', [call(undefined, '', 'f', ONE), call(undefined, '', 'f', ''), piece(undefined, '', TWO)]],
    ['a new id on each piece', [call(0, 'a', 'f', '{"n"'), piece(0, 'x', ':1}'), call(1, 'b', 'f', TWO)]],
    [
      'the name on each piece',
      [call(0, 'a', 'f', '{"n"'), call(0, 'a', 'f', ':1}'), call(0, 'a', 'f', ''), call(1, 'b', 'f', TWO)],
    ],
  ])('holds two calls with %s', async (_, deltas) => {
    const { tool_calls } = await messageOf(deltas);
    expect(tool_calls.map((made) => made.function)).toEqual([ONE, TWO].map((args) => ({ name: 'f', arguments: args })));
  });

  test('loses no text, whether a piece is a string or a list of parts', async () => {
    const shapes = [(text) => text, (text) => [{ type: 'text', text }], (text) => ({ type: 'text', text })];
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.string({ minLength: 1 }), fc.constantFrom(...shapes)), { minLength: 1 }),
        async (pieces) => {
          const { content } = await messageOf(pieces.map(([text, shape]) => ({ content: shape(text) })));
          expect(content).toBe(pieces.map(([text]) => text).join(''));
        },
      ),
      { numRuns: 40 },
    );
  });

  test.each(['', 'ha ha'])('has its thinking once when the signed piece says %j', async (last) => {
    const thinking = (text, signature = '') => {
      const thinking_blocks = [{ type: 'thinking', thinking: text, signature }];
      return { reasoning_content: text, thinking_blocks, provider_specific_fields: { thinking_blocks } };
    };
    const message = await messageOf([thinking('ha'), thinking(' '), thinking('ha'), thinking(last, 'signed')]);
    expect(message).toMatchObject(thinking('ha ha', 'signed'));
  });

  test('with no finish reason is whole only with an answer, its usage and the end mark', async () => {
    const [text, usage] = [delta({ content: 'Rasht' }), { usage: USAGE }];
    const wholes = [
      [text, usage, DONE],
      [text, usage],
      [text, DONE],
      [usage, DONE],
    ].map(async (events) => chat.isWhole(await streamed(chat, sse(events))));
    expect(await Promise.all(wholes)).toEqual([true, false, false, false]);
    const capped = await streamed(chat, sse([text, usage, DONE]), { max_completion_tokens: USAGE.completion_tokens });
    expect(chat.read(capped).stop).toBe('truncated');
  });

  const pieces = ['<th', 'ink>یزد؟</thi', 'nk>رش', 'ت'];
  const texts = pieces.map((text) => ({ type: 'response.output_text.delta', delta: text }));
  describe.each([
    ['chat', chatEvents(pieces.map((content) => ({ content })))],
    ['chat', [...pieces.map((content) => delta({ content })), { usage: USAGE }, DONE]],
    ['responses', [...texts, completed([said(pieces.join(''))])]],
    ['responses', [...texts, completed([])]],
  ])('on %s (%#)', (name, events) => {
    const route = ROUTES[name];
    const bytes = Buffer.from(sse(events));
    const answer = { text: 'رشت', reasoning: 'یزد؟', stop: 'completed' };

    test('reads the same wherever its bytes are split', async () => {
      await fc.assert(
        fc.asyncProperty(fc.array(fc.nat(bytes.length)), async (places) => {
          expect(route.read(await streamed(route, ReadableStream.from(cutAt(bytes, places))))).toMatchObject(answer);
        }),
        { numRuns: 25 },
      );
    });

    test('that is cut anywhere never passes for a shorter answer', async () => {
      const between = events.map((_, count) => [Buffer.byteLength(sse(events.slice(0, count)))]);
      await fc.assert(
        fc.asyncProperty(fc.nat(bytes.length), async (place) => {
          const body = await streamed(route, bytes.subarray(0, place)).catch(() => ({}));
          expect([undefined, answer.text]).toContain(route.isWhole(body) ? route.read(body).text : undefined);
        }),
        { numRuns: 40, examples: between },
      );
    });
  });
});

test('a call record is read from any JSON, without what has the wrong type', () => {
  const given = {
    route: 7,
    stop: 'tired',
    attempts: '2',
    request_ids: ['a', 1],
    transcript: {},
    grader: { cost: 'x' },
    other: 1,
  };
  expect(readCallRecord(given)).toStrictEqual({ attempts: 2, request_ids: ['a'], grader: {} });
  expect([null, 'text', []].map(readCallRecord)).toStrictEqual([{}, {}, {}]);
});
