// "What changed" is read from the requests that each side really sent.
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Chat, Gemini, Messages, Responses } from '../index.ts';
import { steadyEdits } from '../lib/gate/changes/steady-edits.ts';
import { gate } from '../lib/gate/gate.ts';
import { Decoder } from '../lib/promptfoo/results/decode.ts';
import { decodeEntry, PartWriter } from '../lib/promptfoo/results/read.ts';
import { app, script } from './support/app.ts';
import { connect, gateway, sandbox } from './support/gateway.ts';
import { jsonl, provider } from './support/project.ts';
import { desk, HOURS, REFUND, repository } from './support/repository.ts';
import { row } from './support/results.ts';

const TOOL = { name: 'find', description: 'Finds an order.', parameters: { type: 'object' } };

describe('a trial records', () => {
  test.each([
    ['Chat', Chat, 'gpt-5.5'],
    ['Responses', Responses, 'gpt-5.5'],
    ['Messages', Messages, 'claude-sonnet-4-6'],
    ['Gemini', Gemini, 'gemini-3.8-flash'],
  ])('what %s sent, without the turns of the case', async (_, Provider, model) => {
    const config = { model, instructions: 'Be kind.', temperature: 1, tools: [TOOL] };
    const { error, metadata } = await connect(Provider, await sandbox(), config).callApi('Where is my parcel?');
    expect(error).toBeUndefined();
    expect(metadata.sent.requests[0]).toMatchObject({
      model,
      instructions: 'Be kind.',
      tools: { find: expect.stringContaining('Finds an order.') },
      parameters: { temperature: '1' },
    });
    expect(JSON.stringify(metadata.sent)).not.toContain('parcel');
  });

  test("a program's prompts in any role, without the replies that they quote, and with no secret", async () => {
    const key = 'aa-the-real-key-of-this-test';
    const source = `const { content } = await ask('Translate: ' + input.trim());
      await post({
        messages: [{ role: 'user', content: 'Shorten: ' + content + ' ${key.slice(0, 5)}' + '${key.slice(5)}' }],
        tools: [{ type: 'mcp', server_label: 'shop', authorization: 'Bearer hunter2' }],
      })`;
    const program = app(await gateway(() => 'A reply of some length.'), { command: script(source) }, key);
    const { requests } = (await program.callApi('Where is my parcel?')).metadata.sent;
    expect(requests.map(({ instructions }) => instructions)).toEqual(['Translate: {…}', 'Shorten: {…} [key]']);
    expect(requests[1].tools).toEqual({ shop: expect.stringContaining('"authorization":"[hidden]"') });
  });
});

const request = (more = {}) => ({ model: 'm', instructions: 'Be kind.', tools: {}, parameters: {}, ...more });
const sending = (id, requests) => row(id, 'p', { response: { metadata: { sent: { first: id, requests } } } });

/** Each side is a function from a case's name and a trial's number to the requests of that trial. */
function changesOf(baseline, candidate, { trials = [1, 3], names = ['Ali', 'Sara', 'Reza'] } = {}) {
  let number = 0;
  const side = (send, count) => {
    const decoder = new Decoder();
    return names.flatMap((name) =>
      Array.from({ length: count }, () => decoder.decode(sending(name, [send(name, number++)].flat().map(request)))),
    );
  };
  const sides = { baseline: side(baseline, trials[0]), candidate: side(candidate, trials[1]) };
  const { changes } = gate({ suite: { name: 's' }, ...sides }, { policy: {}, approvals: [] });
  return changes.map(({ kind, name, before, after }) => [kind === name ? kind : `${kind} ${name}`, before, after]);
}

describe('what changed', () => {
  const says = (text) => (name, number) => ({
    instructions: text.replace('NAME', name).replace('TIME', `12:${number}`),
  });

  test.each([
    ['a name', says('Help NAME. Be kind.')],
    ['a clock', says('It is TIME now. Be kind.')],
    [
      'a clock that the repeats of a case share',
      (name, number) => says('It is TIME now.')(name, Math.ceil(number / 3)),
    ],
    ['an id', (_, number) => ({ parameters: { user: `u${number}` } })],
    ['a second prompt that only some trials reach', (_, number) => (number % 2 ? [{}, { instructions: 'More.' }] : {})],
    ['the order of two calls', (_, number) => [{}, { instructions: 'More.' }].sort(() => (number % 2 ? 1 : -1))],
  ])('is nothing when only %s differs from trial to trial', (_, send) => {
    for (const trials of [
      [1, 1],
      [1, 3],
      [3, 3],
    ])
      expect(changesOf(send, send, { trials })).toEqual([]);
  });

  test.each([
    ['Help NAME. Be kind.', 'Help NAME. Be rude.', 'Help Ali. Be kind.', 'Help Ali. Be rude.'],
    ['It is TIME so be kind.', 'It is TIME so be rude.', 'It is {…} so be kind.', 'It is {…} so be rude.'],
    ['Be kind TIME today.', 'Be rude TIME today.', 'Be kind {…} today.', 'Be rude {…} today.'],
    ['Be kind TIME today.', 'Be TIME today.', 'Be kind {…} today.', 'Be {…} today.'],
    ['Be kind.', 'Be kind. Customer: NAME', 'Be kind.', 'Be kind. Customer: Ali'],
    ['Open at 9:00 daily.', 'Open at 10:00 daily.', 'Open at 9:00 daily.', 'Open at 10:00 daily.'],
    ['مؤدب باش. به NAME کمک کن.', 'به NAME کمک کن.', 'مؤدب باش. به Ali کمک کن.', 'به Ali کمک کن.'],
  ])('is the edit of %j to %j, once', (before, after, ...shown) => {
    expect(changesOf(says(before), says(after))).toEqual([['instruction', ...shown]]);
  });

  test('is found in a prompt that is all rewritten, and beside a long text that varies', () => {
    const long = (word) => Array.from({ length: 400 }, (_, index) => word + index).join(' ');
    expect(changesOf(says(`TIME ${long('a')}`), says(`TIME ${long('b')}`))).toEqual([
      ['instruction', `{…} ${long('a')}`, `{…} ${long('b')}`],
    ]);
    const withNotes = (rule) => (_, number) => ({ instructions: `${long(`n${number}-`)}\nBe calm.\n${rule}` });
    expect(changesOf(withNotes('Be kind.'), withNotes('Be rude.'))).toEqual([
      ['instruction', expect.stringMatching(/Be kind\.$/), expect.stringMatching(/Be rude\.$/)],
    ]);
  });

  test('holds no personal data, and still shows that a value is another', () => {
    const [before, after] = [
      'Her card is 6037991234567893. Call 09123456780.',
      'Her card is 6037991234567893. Call 09123456781.',
    ];
    expect(changesOf(says(before), says(after))).toEqual([
      ['instruction', 'Her card is <CARD_1>. Call <PHONE_1>.', 'Her card is <CARD_1>. Call <PHONE_2>.'],
    ]);
  });

  test('is each model, tool and parameter that differs', () => {
    const before = { tools: { find: 'Finds it.', refund: 'Pays.' }, parameters: { temperature: '0' } };
    const after = { model: 'n', tools: { find: 'Guesses it.' }, parameters: { temperature: '1', top_p: '0.5' } };
    expect(
      changesOf(
        () => before,
        () => after,
      ).sort(),
    ).toEqual([
      ['model', 'm', 'n'],
      ['parameter temperature', '0', '1'],
      ['parameter top_p', undefined, '0.5'],
      ['tool find', 'Finds it.', 'Guesses it.'],
      ['tool refund', 'Pays.', undefined],
    ]);
  });

  test('is found in a prompt that one case reaches, and in a call that is put before the others', () => {
    const routed = (text) => (name) => [{}, { instructions: name === 'Sara' ? text : 'Track it.' }];
    expect(changesOf(routed('Pay it back.'), routed('Never pay it back.'), { trials: [2, 2] })).toEqual([
      ['instruction', 'Pay it back.', 'Never pay it back.'],
    ]);
    expect(
      changesOf(
        () => ({}),
        () => [{ instructions: 'Is it safe?' }, {}],
      ),
    ).toEqual([['instruction', undefined, 'Is it safe?']]);
  });

  test('is, for any text with a word that varies, just the word that was replaced', () => {
    const words = fc.uniqueArray(fc.stringMatching(/^[a-zآ-ی]{1,6}$/), { minLength: 6, maxLength: 30 });
    fc.assert(
      fc.property(words, fc.nat(), (text, pick) => {
        const edited = text.with(3 + (pick % (text.length - 3)), 'NEW');
        let clock = 0;
        const sent = (some) => some.with(1, String(clock++)).join(' ');
        const cases = [0, 1].map(() => ({ before: [sent(text)], after: [sent(edited), sent(edited)] }));
        const [before, after] = [text, edited].map((some) => some.with(1, '{…}').join(' '));
        expect(steadyEdits(cases, false)).toEqual([{ before, after }]);
      }),
      { seed: 23 },
    );
  });
});

test('rows that store each part once read back whole, also where another suite uses the same numbers', () => {
  const suites = ['First.', 'Second.'].map((instructions) =>
    ['a', 'b'].map((id) => sending(id, [request({ instructions })])),
  );
  const lines = suites.flatMap((rows) => {
    const writer = new PartWriter();
    return rows.map((each) => decodeEntry(each, new Decoder(), undefined).restamped({}, writer));
  });
  expect(lines.join().match(/First|Second/g)).toEqual(['First', 'Second']);
  const decoder = new Decoder();
  for (const [index, line] of lines.entries()) {
    const { sent } = suites.flat()[index].response.metadata;
    const { trial, restamped } = decodeEntry(JSON.parse(line), decoder, undefined);
    expect(trial.sent).toEqual(sent);
    expect(JSON.parse(restamped({})).response.metadata.sent).toEqual(sent);
  }
});

test('check shows the edit of a prompt that a program builds from a file which nothing names', async () => {
  const [, , , source] = script(`const { readFileSync } = await import('node:fs');
    const tone = readFileSync(['words', 'tone'].join('/'), 'utf8');
    console.log((await ask('Sent at ' + performance.now() + ' by the shop. ' + tone + ' Q: ' + input)).content);`);
  const { user, against, start } = await repository({
    'suite.yaml': desk({
      providers: [provider('App', undefined, { command: ['sh', 'run.sh'] })],
    }),
    'rows.jsonl': jsonl([REFUND, HOURS]),
    'prompt.txt': '{{item.q}}',
    'run.sh': `exec "${process.execPath}" "$(echo agent).mjs"`,
    'agent.mjs': source,
    'words/tone': 'Always be kind.',
  });
  user.write('words/tone', 'Always be rude.');
  const { found, changes } = await against();
  expect(found).toEqual(['block case refund']);
  expect(changes).toMatchObject([
    {
      kind: 'instruction',
      before: expect.stringContaining('Sent at {…} by the shop. Always be kind.'),
      after: expect.stringContaining('Sent at {…} by the shop. Always be rude.'),
    },
  ]);
  const { stdout } = await start(['gate', 'eval-results']);
  expect(stdout).toMatch(/- Always be kind\.\n\s+\+ Always be rude\./);
  for (const file of ['summary.md', 'report.html'])
    expect(user.read(`eval-results/${file}`)).toContain('Always be kind.');
});

test('two sides are not said to have sent identical requests when a variable of the environment told them apart', async () => {
  const { commit, user, against } = await repository({
    '.gitignore': 'node_modules\n.promptfoo\neval-results\n',
    'prompt.txt': 'Be {{env.TONE}}. Q: {{item.q}}',
  });
  expect((await against()).said).toContain('they sent identical requests');
  commit({ '.env': 'TONE=calm' });
  expect(user.read('.env')).toBe('TONE=calm');
  expect((await against()).said).not.toContain('identical requests');
});
