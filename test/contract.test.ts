// What `check` leans on in Promptfoo. A suite must mean the same under `check` as under `promptfoo eval`.
// When one of these fails on a new Promptfoo, lib/promptfoo/runner needs a change.

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { checked, findingsOf, isCandidate } from './support/check.ts';
import { assertion, provider, suite, useRealProcesses } from './support/project.ts';

const breaks = (word) => (request) => (isCandidate(request) && request.prompt.includes(word) ? 'no' : 'yes');
const distinct = (requests) => [...new Set(requests.map(({ body, prompt }) => `${body.model} ${prompt}`))].sort();
const plain = (more) => suite({ prompts: ['{{q}}'], ...more });

test('scenarios, defaults, lists, files, filters, references and transforms send what promptfoo eval sends', async () => {
  useRealProcesses();
  const config = plain({
    prompts: ['{{tone}} {{q | shout}}', { raw: 'Second {{q}}', label: 'second' }],
    nunjucksFilters: { shout: 'shout.mjs' },
    assertionTemplates: { yes: { type: 'equals', value: 'yes' } },
    defaultTest: { vars: { tone: 'Kindly' }, assert: [{ $ref: '#/assertionTemplates/yes' }], options: { suffix: '!' } },
    scenarios: [
      { config: [{ vars: { tone: 'Warmly' } }, { vars: { tone: 'Coldly' } }], tests: [{ vars: { q: 'scene' } }] },
    ],
    tests: [
      { vars: { q: ['one', 'two'] } },
      { vars: { q: 'file://question.txt' } },
      { vars: { q: 'x' }, options: { transformVars: '({ ...vars, q: vars.q + "y" })' } },
      { vars: { q: 'only second' }, prompts: ['second'] },
      'file://more.csv',
    ],
  });
  const { check, user, requests } = await checked(breaks('Coldly'), {
    'suite.yaml': config,
    'shout.mjs': 'export default (text) => text.toUpperCase();',
    'question.txt': 'از یک فایل',
    'more.csv': 'q,__expected\nfrom csv,contains: y\n',
  });
  const { rows } = await user.evaluate();
  const expected = distinct(requests.splice(0));
  const verdict = await check();
  expect([distinct(requests), verdict.cases.length]).toEqual([expected, rows.length / 2]);
  expect(findingsOf(verdict)).toEqual(['block case q=scene, tone=Coldly']);
  const ids = ({ cases }) => [...new Set(cases.map(({ id, caseVersion }) => `${id} ${caseVersion}`))].sort();
  expect(ids(verdict)).toEqual(ids((await user.cli(['diff', 'run.json', '--json'])).json()));
});

test('beforeAll and afterAll run once, the other hooks on every trial, and a test that a hook adds is checked', async () => {
  useRealProcesses();
  const hooks = `import { appendFileSync } from 'node:fs';
    export function hook(name, context) {
      appendFileSync('hooks.log', name + (name === 'afterAll' ? context.results.length : '') + '\\n');
      if (name === 'beforeAll') context.suite.tests.push({ vars: { q: 'added' } });
      if (name === 'beforeEach') context.test.vars = { ...context.test.vars, session: 's1' };
      return context;
    }`;
  const config = plain({
    prompts: ['{{q}} {{session}}'],
    tests: [{ vars: { q: 'a' } }],
    extensions: ['file://hooks.mjs:hook'],
  });
  const { check, user, requests } = await checked(breaks('added s1'), { 'suite.yaml': config, 'hooks.mjs': hooks });
  expect(findingsOf(await check())).toEqual([expect.stringMatching(/^block case q=added/)]);
  const counts = Object.entries(Object.groupBy(user.read('hooks.log').trim().split('\n'), String)).map(
    ([name, all]) => [name, all.length],
  );
  const trials = requests.length;
  expect(Object.fromEntries(counts)).toEqual({
    beforeAll: 1,
    beforeEach: trials,
    afterEach: trials,
    [`afterAll${trials}`]: 1,
  });
});

test('a JavaScript config is found with no argument, and its functions, its pace and its .env are honoured', async () => {
  useRealProcesses();
  let [open, most] = [0, 0];
  const config = `export default {
    prompts: ['Q {{q}} {{env.FLAVOUR}}'],
    providers: ${JSON.stringify(suite().providers)},
    tests: [...'abcd'].map((q) => ({ vars: { q }, assert: [{ type: 'javascript', value: (output) => output === 'yes' }] })),
    commandLineOptions: { maxConcurrency: 2 },
    metadata: { gate: { minPassRate: 0 } },
  };`;
  const { verdictOf } = await checked(
    async (request) => {
      most = Math.max(most, ++open);
      await sleep(30);
      open--;
      return breaks('Q b mint')(request);
    },
    { 'promptfooconfig.mjs': config, '.env': 'FLAVOUR=mint\n' },
  );
  const verdict = await verdictOf(['check']);
  expect([findingsOf(verdict), verdict.suites[0].name, most]).toEqual([['block case q=b'], 'promptfooconfig', 2]);
});

test('two prompts on one provider can be the sides', async () => {
  const prompts = ['old', 'new'].map((label) => ({ label, raw: `${label} {{item.q}} ?` }));
  const { check } = await checked(({ prompt }) => (prompt === 'new b ?' ? 'no' : 'yes'), {
    'suite.yaml': suite({ prompts, providers: [provider('Chat', undefined, { model: 'm' })] }),
  });
  const verdict = await check('--baseline', 'old', '--candidate', 'new');
  expect([findingsOf(verdict), verdict.changes], verdict.why).toMatchObject([
    ['block case b'],
    [{ kind: 'prompt', before: 'old {{item.q}} ?', after: 'new {{item.q}} ?' }],
  ]);
});

test('Python and exec providers serve every round', async () => {
  const providers = [
    { id: 'file://app.py', label: 'production' },
    { id: `exec:${process.execPath} app.mjs`, label: 'candidate' },
  ];
  const { check } = await checked(() => 'unused', {
    'suite.yaml': suite({ providers }),
    'app.py': 'def call_api(prompt, options, context):\n    return {"output": "yes"}\n',
    'app.mjs': 'console.log(process.argv[2].includes("b") ? "no" : "yes");',
  });
  expect(findingsOf(await check())).toEqual(['block case b']);
});

test('columns that are graded against each other are drawn together', async () => {
  const assert = [{ type: 'equals', value: 'yes', weight: 1 }, { type: 'max-score' }];
  const { check } = await checked(breaks('b'), {
    'suite.yaml': plain({ defaultTest: {}, tests: [{ vars: { q: 'b' }, assert }] }),
  });
  const verdict = await check();
  expect([verdict.verdict, verdict.cases[0].baseline.passes, verdict.cases[0].candidate.passes]).toEqual([
    'block',
    verdict.cases[0].baseline.trials,
    0,
  ]);
});

test("a set's threshold and a scoring function decide the pass", async () => {
  const half = [
    { type: 'contains', value: 'y' },
    { type: 'contains', value: 'never' },
  ];
  const tests = [
    { vars: { q: 'set' }, assert: [{ type: 'assert-set', threshold: 0.5, assert: half }] },
    { vars: { q: 'function' }, assert: half, assertScoringFunction: 'file://score.mjs' },
  ];
  const { check } = await checked(() => 'yes', {
    'suite.yaml': plain({ defaultTest: {}, tests, metadata: {} }),
    'score.mjs': 'export default () => ({ pass: true, score: 1, reason: "enough" });',
  });
  expect(await check()).toMatchObject({ verdict: 'pass', cases: Array(2).fill({ candidate: { passes: 3 } }) });
});

test("Promptfoo's trace assertions see the calls of every round", async () => {
  useRealProcesses();
  const call = { id: 'c', type: 'function', function: { name: 'look_up', arguments: '{}' } };
  const tools = [{ name: 'look_up', parameters: { type: 'object', properties: {} } }];
  const providers = suite().providers.map((each) => ({ ...each, config: { ...each.config, tools } }));
  const config = suite({
    providers,
    tracing: { enabled: true },
    defaultTest: { assert: [{ type: 'trajectory:tool-used', value: 'look_up' }] },
  });
  const { check } = await checked(
    (request) =>
      request.body.messages.length > 1 || breaks('b')(request) === 'no'
        ? 'done'
        : { body: { choices: [{ finish_reason: 'tool_calls', message: { role: 'assistant', tool_calls: [call] } }] } },
    {
      'suite.yaml': config,
      'rows.jsonl': ['a', 'b']
        .map((q) => JSON.stringify({ case_id: q, q, tool_results: { look_up: [{ result: 'found' }] } }))
        .join('\n'),
    },
  );
  const verdict = await check();
  expect([findingsOf(verdict), verdict.cases[0].baseline.passes]).toEqual([
    ['block case b'],
    verdict.cases[0].baseline.trials,
  ]);
});

test("the judge's cache follows the suite's own setting, is off in a check, and its notice prints once", async () => {
  useRealProcesses();
  const defaultTest = { assert: [...suite().defaultTest.assert, assertion('judge', { rubric: 'rubric.yaml' })] };
  const { check, user, requests } = await checked(
    (request) => (request.body.model === 'judge' ? '{"reason":"fine","pass":true}' : breaks('b')(request)),
    {
      'suite.yaml': suite({ defaultTest }),
      'uncached.yaml': suite({ defaultTest, evaluateOptions: { cache: false } }),
      'rubric.yaml': 'criteria: Is kind\nmodel: judge\n',
    },
  );
  const judged = () => requests.splice(0).filter(({ body }) => body.model === 'judge').length;
  const counts = [];
  for (const config of ['suite.yaml', 'suite.yaml', 'uncached.yaml'])
    counts.push(await user.evaluate(config, []).then(judged));
  expect(counts.slice(1)).toEqual([0, 4]);
  const { stderr, spend } = await check();
  expect([stderr.match(/ADVISORY/g).length, judged()]).toEqual([1, spend.calls / 2]);
});
