import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { Chat, Gemini, Messages, Responses } from '../index.ts';
import { inspectDataset } from '../lib/dataset/load.ts';
import { app, script } from './support/app.ts';
import { chatBody, connect, gateway } from './support/gateway.ts';
import { geminiBody, messagesBody } from './support/native.ts';
import { assertion, jsonl, project, suite, useRealProcesses } from './support/project.ts';

const ID = '1234567890123456789';
const verbatim = (body) => JSON.stringify(body).replaceAll('"ID"', ID);
const args = `{"id":${ID}}`;
const tools = [{ name: 'track', parameters: { type: 'object', properties: { id: { type: 'integer' } } } }];
const useOfTool = messagesBody([{ type: 'tool_use', id: 'c', name: 'track', input: { id: 'ID' } }], 'tool_use');
const saysDone = messagesBody([{ type: 'text', text: 'done' }]);

test.each([
  [
    'Chat',
    Chat,
    chatBody({ tool_calls: [{ id: 'c', function: { name: 'track', arguments: args } }] }),
    chatBody('done'),
  ],
  [
    'Responses',
    Responses,
    { status: 'completed', output: [{ type: 'function_call', call_id: 'c', name: 'track', arguments: args }] },
    { status: 'completed', output: [{ type: 'message', content: [{ type: 'output_text', text: 'done' }] }] },
  ],
  ['Messages', Messages, useOfTool, saysDone],
  [
    'Gemini',
    Gemini,
    geminiBody([{ functionCall: { name: 'track', args: { id: 'ID' } } }]),
    geminiBody([{ text: 'done' }]),
  ],
])('on %s, a handler gets every digit of a long id, and so does the model', async (_, Provider, ...bodies) => {
  const user = project({ 'tools.mjs': 'export const track = ({ id }) => "parcel " + id;' });
  const server = await gateway((_, index) => ({ body: verbatim(bodies[index]) }));
  const { metadata } = await connect(Provider, server, { tools, toolHandlers: user.path('tools.mjs') }).callApi('q');
  expect(metadata.transcript.steps[1]).toMatchObject({ arguments: { id: ID }, result: `parcel ${ID}` });
  expect(server.requests[1].text).toMatch(new RegExp(`id\\\\?":${ID}`));
});

test("a program's call keeps a long id too", async () => {
  const server = await gateway((_, index) => ({ body: verbatim([useOfTool, saysDone][index]) }));
  const asked = { role: 'user', content: 'q' };
  const result = { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content: 'here' }] };
  const requests = [[asked], [asked, { role: 'assistant', content: useOfTool.content }, result]].map((messages) =>
    verbatim({ model: 'm', messages, tools: [{ name: 'track', input_schema: tools[0].parameters }] }),
  );
  const command = script(`for (const body of ${JSON.stringify(requests)})
    await (await fetch(process.env.OPENAI_BASE_URL + '/messages', { method: 'POST', body, headers: { 'x-api-key': process.env.OPENAI_API_KEY } })).text();
    console.log('done');`);
  const { metadata } = await app(server, { command }).callApi('q');
  expect(metadata.transcript.steps.filter(({ type }) => type === 'call')).toEqual([
    { type: 'call', name: 'track', arguments: { id: ID }, long_numbers: [ID], result: 'here', turn: 1 },
  ]);
});

test('under not-javascript an error is no pass, in Promptfoo and at the gate', async () => {
  useRealProcesses();
  const negated = (config) => assertion('text', config, { type: 'not-javascript' });
  const checks = [
    negated({ contains: 'no' }),
    negated({ matches: '(' }),
    { type: 'assert-set', assert: [negated({ equal: 1 })] },
  ];
  const server = await gateway(() => 'yes');
  const user = project(
    {
      'suite.yaml': suite({
        defaultTest: {},
        tests: checks.map((check, q) => ({ vars: { item: { q } }, assert: [check] })),
      }),
    },
    server,
  );
  const { rows } = await user.evaluate();
  expect(rows.map(({ success }) => success)).toEqual([true, true, false, false, false, false]);
  const gated = await user.cli(['gate', 'run.json', '--json']);

  expect(gated.code).not.toBe(0);
  expect(gated.stdout).toContain('Could not grade');
  expect(gated.stdout).not.toContain('Custom function');
});

/** A workbook of one row, whose second and third cells are numbers. The second has this format. */
function workbook(format, second, third) {
  const part = (name, xml) => [name, strToU8(xml)];
  const link = (id, type, target) =>
    `<Relationship Id="${id}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/${type}" Target="${target}"/>`;
  const word = (at, text) => `<c r="${at}" t="inlineStr"><is><t>${text}</t></is></c>`;
  return zipSync(
    Object.fromEntries([
      part('_rels/.rels', `<Relationships>${link('r', 'officeDocument', 'xl/workbook.xml')}</Relationships>`),
      part(
        'xl/_rels/workbook.xml.rels',
        `<Relationships>${link('a', 'worksheet', 'sheet.xml')}${link('b', 'styles', 'styles.xml')}</Relationships>`,
      ),
      part(
        'xl/workbook.xml',
        '<workbook xmlns:r="r"><sheets><sheet name="S" sheetId="1" r:id="a"/></sheets></workbook>',
      ),
      part(
        'xl/styles.xml',
        `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="${format}"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164" applyNumberFormat="1"/></cellXfs></styleSheet>`,
      ),
      part(
        'xl/sheet.xml',
        `<worksheet><sheetData><row r="1">${word('A1', 'q')}${word('B1', 'answer')}${word('C1', 'card')}</row><row r="2">${word('A2', 'a b')}<c r="B2" s="1"><v>${second}</v></c><c r="C2"><v>${third}</v></c></row></sheetData></worksheet>`,
      ),
    ]),
  );
}

test.each([
  ['0000\\-000\\-0000', '0912-345-6789'],
  ['0000 000 0000', '0912 345 6789'],
  ['[$-3000401]00000000000', '09123456789'],
  ['#,##0', '9123456789'],
])('a cell with the format %s reads as %s, and lint names a number that the sheet has cut', async (format, shown) => {
  const user = project({ 'a.xlsx': workbook(format, 9123456789, '6037991234567890') });
  const { cases, warnings } = await inspectDataset(user.path('a.xlsx'), {});
  expect(cases[0].row.item.answer).toBe(shown);
  expect(warnings).toMatchObject([{ line: 2, message: expect.stringContaining('cell C2') }]);
});

test("lint reads a Persian sheet's roles, its spoilt ids and its language", async () => {
  const said = 'سفارش من با شماره <PHONE_1> کجاست';
  const messages = [
    { role: 'system', content: 'Be kind.' },
    { role: 'user', content: said },
  ];
  const user = project({
    'a.csv': 'سؤال,پاسخ مورد انتظار,کارت\nقیمت چند است,۱٬۲۵۰ تومان,6.03799E+15\nقیمت چند است,1250 تومان,\n',
    'b.jsonl': jsonl([{ item: { input: said, messages } }]),
  });
  const sheet = (await user.cli(['lint', 'a.csv', '--json'])).json();
  expect(sheet.fields).toEqual({ input: ['سؤال'], label: ['پاسخ مورد انتظار'] });
  expect(sheet.findings).toContainEqual(
    expect.objectContaining({ line: 2, message: expect.stringContaining('"کارت" holds') }),
  );
  expect(sheet.findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind)).toEqual(['duplicate']);
  expect((await user.cli(['lint', 'b.jsonl', '--json'])).json().coverage.language).toEqual({ persian: 1 });
});
