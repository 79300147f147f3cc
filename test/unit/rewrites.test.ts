import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { listEdits } from '../../lib/search/edits.ts';
import { RatesBet } from '../../lib/stats/betting.ts';
import { splitPieces } from '../../lib/text/pieces.ts';
import { rewriteRequest } from '../../lib/wire/rewrite.ts';
import { readSent } from '../../lib/wire/sent.ts';
import { ROUTES } from '../../lib/wire/table.ts';

test.each([
  [
    [
      [1, 0],
      [1, 0],
      [1, 0],
    ],
    24.7984,
  ],
  [Array(6).fill([1, 0]), 887.851],
  [
    [
      [1, 0],
      [1, 1],
      [0, 1],
    ],
    0.153479,
  ],
])('the bet on two rates takes %j to %d', (pairs, wealth) => {
  const bet = new RatesBet();
  for (const [before, after] of pairs) bet.add(before, after);
  expect(bet.wealth / wealth).toBeCloseTo(1, 5);
});

test('where the candidate is no worse, a pair does not raise that bet on average', async () => {
  const rate = fc.double({ min: 0, max: 1, noNaN: true });
  await fc.assert(
    fc.property(rate, rate, (a, b) => {
      const [before, after] = [Math.min(a, b), Math.max(a, b)];
      const gain = (x, y) => {
        const bet = new RatesBet();
        bet.add(x, y);
        return bet.wealth * (x ? before : 1 - before) * (y ? after : 1 - after);
      };
      expect(gain(0, 0) + gain(0, 1) + gain(1, 0) + gain(1, 1)).toBeLessThanOrEqual(1 + 1e-12);
    }),
  );
});

test.each([
  ['Be kind. Use tools, e.g. Search. Is it 3.5?', ['Be kind.', 'Use tools, e.g. Search.', 'Is it 3.5?']],
  ['مؤدب باش. آیا پرسید؟ پاسخ بده\nكن مهذبا.', ['مؤدب باش.', 'آیا پرسید؟', 'پاسخ بده', 'كن مهذبا.']],
  [
    '# Rules\n1. Greet. Smile.\n   Then wait.\n۲) کوتاه\n- Stop',
    ['# # Rules', 'Greet. Smile.\n   Then wait.', 'کوتاه', 'Stop'],
  ],
  [
    'Never promise a refund to a customer whose order has already\nbeen shipped. Be brief.',
    ['Never promise a refund to a customer whose order has already\nbeen shipped.', 'Be brief.'],
  ],
  ['Format:\n```\nOne. Two.\n\n- x\n```\nEnd.', ['# Format:', '```\nOne. Two.\n\n- x\n```', 'End.']],
  [
    'Example 1:\nHi. Yes.\nNo.\n\nQ: Why? How?\nA: So.\n<example>\nA. B.\n</example>',
    ['Example 1:\nHi. Yes.\nNo.', 'Q: Why? How?\nA: So.', '<example>\nA. B.\n</example>'],
  ],
])('%j is cut into its pieces', (text, expected) => {
  const pieces = splitPieces(text);
  expect(pieces.map((piece) => (piece.isHeading ? '# ' : '') + piece.text)).toEqual(expected);
  for (const piece of pieces) expect(text.slice(piece.start, piece.end)).toBe(piece.text);
});

const tool = (name, description) => ({ name, description, parameters: { type: 'object' } });
const QUESTION = 'Where is my parcel? It is late.';
function ask(route, { instructions, ...settings }) {
  const messages = [
    { role: 'system', content: instructions },
    { role: 'user', content: QUESTION },
  ];
  return JSON.parse(JSON.stringify(route.open(messages, { model: 'm', ...settings }).request()));
}
const seen = (route, request) => ({
  requests: readSent([{ route, request }], [QUESTION]).requests,
  prompt: [QUESTION],
});
function undone(route, request, edits) {
  const rewrite = {
    texts: edits.flatMap(({ undo }) => undo.texts ?? []),
    parts: edits.flatMap(({ undo }) => undo.parts ?? []),
  };
  return { ...request, ...rewriteRequest(route, request, rewrite).fields };
}

test.each(Object.values(ROUTES).map((route) => [route.name, route]))(
  'on %s, undoing every edit gives the old request',
  (_, route) => {
    const before = ask(route, {
      instructions: `Be kind. Answer "${QUESTION}" in Persian.\n1. Greet.\n2. Never refund.\n3. Sign off.`,
      tools: [tool('find', 'Finds.'), tool('old', 'Goes.')],
      temperature: 0.2,
    });
    const after = ask(route, {
      model: 'n',
      instructions: `Be kind. Answer "${QUESTION}" in Arabic. Be brief.\n1. Greet.\n2. Sign off.`,
      tools: [tool('find', 'Looks.'), tool('new', 'Comes.')],
      max_output_tokens: 9,
    });
    const edits = listEdits([seen(route, before)], [seen(route, after)], []);
    const { instructions, ...rest } = seen(route, undone(route, after, edits)).requests[0];
    const { instructions: _old, ...wanted } = seen(route, before).requests[0];
    expect([instructions, rest]).toEqual([
      'Be kind. Answer "{…}" in Persian. \n1. Greet.\n2. Never refund.\n2. Sign off.',
      wanted,
    ]);
    expect(
      edits.filter(({ edit }) => edit.kind === 'instruction').map(({ edit }) => [edit.before, edit.after]),
    ).toEqual([
      ['Answer "{…}" in Persian.', 'Answer "{…}" in Arabic.'],
      [undefined, 'Be brief.'],
      ['Never refund.', undefined],
    ]);
  },
);

test('for any two prompts, undoing all edits gives the old sentences, and undoing one changes only that', async () => {
  const sentences = [...'abcdefgh'].flatMap((letter) => [
    `Rule ${letter}${letter} holds ${letter}.`,
    `قاعدهٔ ${letter} (${letter}$&)؟`,
  ]);
  const prompt = fc.shuffledSubarray(sentences, { minLength: 1, maxLength: 8 });
  const textsOf = (request) => splitPieces(request.messages[0].content).map(({ text }) => text);
  await fc.assert(
    fc.property(prompt, prompt, fc.constantFrom(' ', '\n', '\n- '), (old, now, gap) => {
      const [before, after] = [old, now].map((some) =>
        ask(ROUTES.chat, { instructions: gap.slice(1) + some.join(gap) }),
      );
      const edits = listEdits(
        [{ ...seen(ROUTES.chat, before), prompt: [] }],
        [{ ...seen(ROUTES.chat, after), prompt: [] }],
        [],
      );
      expect(textsOf(undone(ROUTES.chat, after, edits)).sort()).toEqual(old.toSorted());
      for (const each of edits) {
        const left = textsOf(undone(ROUTES.chat, after, [each])).filter((text) => text !== '.');
        expect(left.sort()).toEqual(
          [...now.filter((text) => text !== each.edit.after), each.edit.before ?? []].flat().sort(),
        );
      }
    }),
  );
});

test("a rewrite leaves alone a tool's result, and the same words inside a longer sentence", () => {
  const messages = [
    { role: 'system', content: 'Say Be brief. Be brief.' },
    { role: 'tool', content: 'Be brief.' },
  ];
  const { fields, matched } = rewriteRequest(
    ROUTES.chat,
    { messages },
    {
      texts: [
        { find: 'No.', put: '' },
        { find: 'Be brief.', put: '' },
      ],
    },
  );
  expect([fields.messages.map(({ content }) => content.trim()), matched]).toEqual([
    ['Say Be brief.', 'Be brief.'],
    [1],
  ]);
});
