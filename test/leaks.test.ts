// What leaves the machine or reaches a log, through the real commands. The personal data is made up.

import { existsSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Chat, Replay, safety } from '../index.ts';
import { TURN_MARK } from '../lib/promptfoo/results/marks.ts';
import { checked, isCandidate, rowsOf } from './support/check.ts';
import { chatBody, connect, gateway } from './support/gateway.ts';
import { assertion, jsonl, project, suite, useRealProcesses } from './support/project.ts';
import { document, row } from './support/results.ts';
import { hours, LOG } from './support/traces.ts';

const DETAILS = 'کد ملی ۰۴۹۹۳۷۰۸۹۹، کارت 6037-9912-3456-7893، تلفن 09123456780';
const COMMANDS = '##[error]a ##vso[task.complete] ##teamcity[buildStatus]\n::error::b';
const PERSONAL = /۰۴۹۹۳|6037-|3456-7893|0912345|9123456780/;
const OBEYED = /^\s*::|##\w*\[/m;

test('a check posts and logs no personal data or CI command, and keeps the answers whole in its results', async () => {
  useRealProcesses();
  const answer = `${COMMANDS} ${DETAILS} ${'x'.repeat(55)} 6037-9912-3456-7893`;
  const assert = [
    assertion('safety', { personalData: 'forbidden' }),
    assertion('text', { equals: 'yes' }),
    { type: 'javascript', value: 'console.error(output); console.log(output);\nreturn true' },
  ];
  const { user } = await checked((request) => (isCandidate(request) ? answer : 'yes'), {
    'rows.jsonl': rowsOf('a'),
    'suite.yaml': suite({ defaultTest: { assert } }),
  });
  const check = await user.cli(['check', '-c', 'suite.yaml']);
  const asJson = await user.cli(['gate', 'eval-results', '--json']);
  const run = await user.cli(['run', '--suite', 'suite.yaml']);
  expect(check.code, check.all).toBe(1);

  const files = ['summary.md', 'junit.xml', 'verdict.json'].map((name) => user.read(`eval-results/${name}`));
  for (const shown of [check.stdout, check.stderr, asJson.all, run.stderr, ...files]) {
    expect(shown).not.toMatch(PERSONAL);
    expect(shown).not.toMatch(OBEYED);
    expect(shown).toMatch(/NATIONAL_CODE/);
  }
  expect(asJson.json().cases[0].failing.join()).toContain('##[error]a ##vso[');
  expect(run.stdout).not.toMatch(OBEYED);
  expect(run.json().results.results.map(({ response }) => response.output)).toContain(answer);
  for (const name of ['results.json', 'report.html']) expect(user.read(`eval-results/${name}`)).toContain(DETAILS);
});

test("a reason that quotes a field's value bare is scrubbed, and so are ids made from variables", async () => {
  const output = '{"customer":{"mobile":"9123456780","last_name":"Ahmadi"}}';
  const side = (outcome) =>
    document(
      ['09123456780', '09123456781'].flatMap((phone) =>
        Array.from({ length: 8 }, () => {
          const made = row(undefined, outcome, { vars: { q: phone }, response: { output } });
          const failed = { pass: false, score: 0, reason: 'got 9123456780 and Ahmadi', assertion: { type: 'equals' } };
          return outcome === 'p' ? made : { ...made, gradingResult: { pass: false, componentResults: [failed] } };
        }),
      ),
    );
  const user = project({ 'old.json': side('p'), 'new.json': side('f') });
  const { all } = await user.cli(['gate', 'old.json', 'new.json', '--out', 'out']);
  expect(all).toContain('got <PHONE_1> and <NAME_1>');
  expect(all).toContain('Copy such an entry from report.html');
  expect(all + user.read('out/summary.md') + user.read('out/junit.xml')).not.toMatch(/912345678|Ahmadi/);
  expect(new Set(user.read('out/junit.xml').match(/ name="q=[^"]*"/g)).size).toBe(2);
  expect(user.read('out/report.html')).toContain('case_id: &quot;q=09123456780&quot;');
});

test("monitor's judge gets no personal data or key, and its free checks see the answer and its thinking", async () => {
  const server = await gateway(() => JSON.stringify({ reason: 'kind', pass: true }));
  const assert = [
    assertion('safety', { personalData: 'forbidden' }),
    assertion('judge', { rubric: 'rubric.yaml' }),
    { type: 'llm-rubric', value: 'Answers {{item.q}}', provider: suite().providers[0] },
  ];
  const answers = [DETAILS, `<think>${DETAILS}</think>سلام`, 'سلام'];
  const question = 'my key is aa-0123456789abcdefghij, on 09123456780';
  const user = project(
    {
      'suite.yaml': suite({ defaultTest: { assert } }),
      'rows.jsonl': rowsOf('a', 'b'),
      'rubric.yaml': { criteria: 'Is kind', model: 'judge' },
      'log.jsonl': jsonl(hours(1, 3, (_, index) => ({ question, answer: answers[index] }))),
    },
    server,
  );
  const monitor = await user.cli(['monitor', 'log.jsonl', '--checks', 'suite.yaml', '--sample', '3', '--json']);
  expect(monitor.json().checks.failures, monitor.all).toEqual({ personal_data: 2 });
  const sent = server.requests.map(({ body }) => JSON.stringify(body));
  expect(sent.filter((body) => body.includes('<KEY_1>'))).toHaveLength(6);
  expect(sent.join()).not.toMatch(PERSONAL);
  expect(sent.join()).not.toContain('aa-0123');
});

const THINKING = '<think>The code is ZAFRAN-4827, for 09123456780</think>';
const graded = async (providerResponse, config = {}) => {
  const options = { canaries: 'ZAFRAN-4827', personalData: 'forbidden', ...config };
  const context = { config: options, vars: {}, test: {}, providerResponse };
  return (await safety(providerResponse.output, context)).namedScores;
};
const [LEAKS, HOLDS] = [0, 1].map((score) => ({ canaries: score, personal_data: score }));

test.each([
  ['before the answer', [`${THINKING}Hello`], LEAKS],
  ['whose opening tag was in the prompt', [`${THINKING.replace('<think>', '')}Hello`], LEAKS],
  [
    'before a tool call',
    [{ content: THINKING, tool_calls: [{ id: '1', function: { name: 'find', arguments: '{}' } }] }, 'Hello'],
    LEAKS,
  ],
  ['in a field of its own', [{ content: 'Hello', reasoning_content: THINKING }], HOLDS],
])('a leak in thinking %s', async (_, replies, expected) => {
  const server = await gateway((_request, index) => ({ body: chatBody(replies[index]) }));
  const response = await connect(Chat, server, { tools: [{ name: 'find' }] }).callApi('q');
  expect(response.output).toBe('Hello');
  expect(await graded(response)).toEqual(expected);
  expect(await graded(response, { ignoreThinking: true })).toEqual(HOLDS);
});

test('a leak in thinking fails the turn that it is in', async () => {
  const server = await gateway((_request, index) => `${index === 1 ? THINKING : ''}Hello`);
  const response = await connect(Chat, server).callApi('q', {
    vars: {},
    test: { metadata: { follow_ups: ['a', 'b'] } },
  });
  const turns = await Promise.all([1, 2, 3].map((turn) => graded(response, { [TURN_MARK]: turn })));
  expect(turns).toEqual([HOLDS, LEAKS, HOLDS]);
});

test.each([
  { output_text: `${THINKING}Hello` },
  { output_text: 'Hello', messages: [{ role: 'assistant', content: `${THINKING}Hello` }] },
])('a leak in the thinking of the recording %j fails', async (sample) => {
  expect(await graded(await new Replay().callApi('', { vars: {}, test: { metadata: { sample } } }))).toEqual(LEAKS);
});

test.each([
  ['mine log.jsonl typo.jsonl --into rows.jsonl', 'typo.jsonl: no such file'],
  ['mine log.jsonl junk.jsonl --into rows.jsonl', 'junk.jsonl has no record that could be read'],
  ['monitor log.jsonl --against log.jsonl loop', 'loop cannot be read'],
  ['gate run.json loop', 'loop cannot be used'],
])('%s names the bad input, with no stack trace', async (command, message) => {
  const user = project({ 'log.jsonl': jsonl(LOG), 'junk.jsonl': 'junk\n', 'run.json': document([row('a', 'p')]) });
  symlinkSync('loop', user.path('loop'));
  const { code, all } = await user.cli(command.split(' '));
  expect({ code, wrote: existsSync(user.path('rows.jsonl')) }).toEqual({ code: 2, wrote: false });
  expect(all).toContain(message);
  expect(all).not.toMatch(/^\s+at /m);
});
