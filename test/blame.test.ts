import { expect, test } from 'vitest';
import { script } from './support/app.ts';
import { chatBody } from './support/gateway.ts';
import { commandsIn, runPrinted } from './support/printed.ts';
import { assertion, jsonl, provider, useRealProcesses } from './support/project.ts';
import { desk, repository } from './support/repository.ts';

const RULES = [
  'Be kind.',
  'Be brief.',
  'مؤدب باش.',
  'Follow the refund policy.',
  'Sign your name.',
  'Use plain words.',
];
const listed = (rules) => `# Rules\n${rules.map((rule, at) => `${at + 1}. ${rule}\n`).join('')}`;
const reworded = (rules) => rules.map((rule) => (rule.includes('policy') ? rule : `Please: ${rule}`));
const withRules = (config) =>
  desk({ providers: [provider('Chat', 'desk', { model: 'old', instructions: 'file://rules.md', ...config })] });
const said = ({ body }) => JSON.stringify(body.messages);
/** The refund case fails when `isBroken` says so of its request. */
const model = (isBroken) => (request) => (/Q: refund/.test(said(request)) && isBroken(request) ? 'no' : 'yes');
const namedIn = ({ causes }) =>
  causes.map(({ status, cases, edits }) => [
    status,
    ...cases,
    ...edits.map(({ kind, before, after }) => `${kind}: ${before} → ${after}`),
  ]);

test('in a program, --blame names the line among many edits, in every report, and touches no file', async () => {
  useRealProcesses();
  const command = script(`const rules = (await import('node:fs')).readFileSync('rules.md', 'utf8');
    console.log((await ask(input, { role: 'system', content: 'It is ' + performance.now() + ' now.\\n' + rules })).content);`);
  const files = {
    'suite.yaml': desk({ providers: [provider('App', 'desk', { command })] }),
    'rules.md': listed(RULES),
  };
  const repo = await repository(
    files,
    model((request) => /<any> refund/.test(said(request))),
  );
  repo.commit({ 'rules.md': listed(reworded(RULES).toSpliced(4, 0, 'Grant <any> refund.')) });
  const blocked = await repo.start(['check', 'suite.yaml', '--against', 'main']);
  const [next] = commandsIn(blocked.stdout);
  const [calls, cases] = [repo.requests.length, JSON.parse(repo.user.read('eval-results/verdict.json')).cases];
  const blamed = await runPrinted(repo.user, next);
  const verdict = JSON.parse(repo.user.read('eval-results/verdict.json'));
  expect([blocked.code, blamed.code, verdict.cases, repo.git('status', '--short')]).toEqual([1, 1, cases, '']);
  expect(verdict.causes).toMatchObject([
    {
      status: 'confirmed',
      cases: ['refund'],
      edits: [{ kind: 'instruction', after: 'Grant <any> refund.', file: 'rules.md', line: 6 }],
    },
  ]);
  expect([verdict.spend.calls, repo.requests.length - calls <= 45]).toEqual([repo.requests.length, true]);
  for (const report of [
    blamed.stdout,
    repo.user.read('eval-results/summary.md'),
    repo.user.read('eval-results/report.html'),
  ])
    expect(report).toMatch(
      /This edit broke refund: 0\/6 with it, 6\/6 without.*rules.md:\u2060?6.*Grant (<|&#60;|&lt;)any/s,
    );
  expect((await repo.start(['gate', 'eval-results', '--json'])).json().causes).toEqual(verdict.causes);
});

const find = (description) => [{ name: 'find', description, parameters: { type: 'object' } }];

test.each([
  [
    'a deleted rule',
    { 'rules.md': listed(reworded(RULES).toSpliced(3, 1)) },
    (request) => !/policy/.test(said(request)),
    ['instruction: Follow the refund policy. → undefined'],
    'rules.md:5',
  ],
  [
    "the prompt's own template",
    { 'rules.md': listed(reworded(RULES)), 'prompt.txt': 'Be rude. Q: {{item.q}}' },
    (request) => /rude/.test(said(request)),
    ['instruction: Be kind. → Be rude.'],
    'prompt.txt:1',
  ],
  [
    'two edits that are each enough',
    { 'rules.md': listed(['Shout.', ...reworded(RULES), 'Refuse all.']) },
    (request) => /Shout|Refuse/.test(said(request)),
    ['instruction: undefined → Shout.', 'instruction: undefined → Refuse all.'],
    'rules.md:2',
  ],
  [
    'a parameter',
    { 'rules.md': listed(reworded(RULES)), 'suite.yaml': withRules({ temperature: 1.5 }) },
    ({ body }) => body.temperature > 1,
    ['parameter: undefined → 1.5'],
    'suite.yaml:1',
  ],
  [
    'the model',
    { 'suite.yaml': withRules({ model: 'bad', temperature: 1 }) },
    ({ body }) => body.model === 'bad',
    ['model: old → bad'],
    'suite.yaml:1',
  ],
  [
    'a tool',
    { 'suite.yaml': withRules({ tools: find('Finds no refund.'), temperature: 1 }) },
    ({ body }) => body.tools,
    [expect.stringMatching(/^tool: undefined → .*Finds no refund/)],
    'suite.yaml:1',
  ],
])('--blame finds %s', async (_, edits, isBroken, expected, place) => {
  const repo = await repository({ 'suite.yaml': withRules(), 'rules.md': listed(RULES) }, model(isBroken));
  repo.commit(edits);
  const verdict = await repo.against('--blame');
  const [{ file, line }] = verdict.causes[0].edits;
  expect([namedIn(verdict), `${file}:${line}`]).toEqual([[['confirmed', 'refund', ...expected]], place]);
});

test('a cause is tried on the other cases, a cap stops the search and not the verdict, and a resume pays nothing twice', async () => {
  const rows = jsonl(['refund a', 'refund b', 'hours'].map((q) => ({ case_id: q, q })));
  const start = async () => {
    const repo = await repository(
      { 'suite.yaml': withRules(), 'rules.md': listed(RULES), 'rows.jsonl': rows },
      model((request) => /Shout/.test(said(request))),
    );
    repo.commit({ 'rules.md': listed([...reworded(RULES), 'Shout.']) });
    return repo;
  };
  const whole = await (await start()).against('--blame');
  expect(namedIn(whole)).toEqual([['confirmed', 'refund a', 'refund b', 'instruction: undefined → Shout.']]);

  const repo = await start();
  const cap = (await repo.against()).spend.calls + 10;
  const capped = await repo.against('--resume', '--blame', '--max-calls', String(cap));
  expect([capped.verdict, capped.found, repo.requests.length, capped.causes]).toMatchObject([
    'block',
    whole.found,
    cap,
    [{ status: 'not_found', why: 'stopped' }],
  ]);
  const resumed = await repo.against('--resume', '--blame');
  expect([resumed.causes, repo.requests.length]).toEqual([whole.causes, whole.spend.calls]);
});

test('where no edit of a request explains the break, the commits are searched', async () => {
  const tools = (result) => `export const find = () => '${result}';`;
  const suite = withRules({ tools: find('Finds.'), toolHandlers: 'tools.mjs' });
  const calls = { body: chatBody({ tool_calls: [{ id: 'c', function: { name: 'find', arguments: '{}' } }] }) };
  const repo = await repository(
    { 'suite.yaml': suite, 'rules.md': listed(RULES), 'tools.mjs': tools('yes') },
    (request) =>
      /refund/.test(request.prompt) ? calls : request.body.messages.at(-1).role === 'tool' ? request.prompt : 'yes',
  );
  repo.commit({ 'rules.md': listed(reworded(RULES)) });
  repo.commit({ 'suite.yaml': 'prompts: [' });
  repo.commit({ 'suite.yaml': suite });
  const guilty = repo.commit({ 'tools.mjs': tools('no') });
  repo.commit({ 'notes.md': 'x' });
  repo.user.write('notes.md', 'y');
  expect((await repo.against('--blame')).causes).toMatchObject([
    { status: 'confirmed', edits: [{ kind: 'commit', commit: guilty, file: 'tools.mjs' }] },
  ]);

  repo.commit({ 'tools.mjs': tools('yes') });
  repo.git('branch', '-f', 'main');
  repo.commit({ 'notes.md': 'z' });
  repo.user.write('tools.mjs', tools('no'));
  expect((await repo.against('--blame')).causes[0].edits).toMatchObject([{ kind: 'commit', name: 'uncommitted work' }]);
});

test('"not found" is the answer when the break is gone, and a pass is not searched', async () => {
  let isDown = true;
  const repo = await repository(
    { 'suite.yaml': withRules(), 'rules.md': listed(RULES) },
    model((request) => isDown && /Please/.test(said(request))),
  );
  expect((await repo.against('--blame')).causes).toBeUndefined();
  repo.commit({ 'rules.md': listed(reworded(RULES)) });
  await repo.against();
  isDown = false;
  const verdict = await repo.against('--resume', '--blame');
  expect([verdict.verdict, namedIn(verdict)]).toEqual(['block', [['not_found', 'refund']]]);
});

test('a fall of a score is searched on that score', async () => {
  const scored = { type: 'javascript', value: 'output === "yes" ? 1 : 0.4', metric: 'quality' };
  const suite = { ...withRules(), defaultTest: { assert: [scored, assertion('text', { matches: '.' })] } };
  const repo = await repository(
    { 'suite.yaml': suite, 'rules.md': listed(RULES) },
    model((request) => /Shout/.test(said(request))),
  );
  repo.commit({ 'rules.md': listed(['Shout.', ...reworded(RULES)]) });
  expect(namedIn(await repo.against('--blame'))).toEqual([['confirmed', 'refund', 'instruction: undefined → Shout.']]);
});

test('an edit of the instructions shows once, and --blame is offered only when a case fell', async () => {
  const suite = { ...withRules(), metadata: { gate: { minPassRate: 0.9 } } };
  const repo = await repository({ 'suite.yaml': suite, 'rules.md': listed(RULES) }, () => 'no');
  repo.commit({ 'rules.md': listed([...RULES, 'Shout.']) });
  const { code, stdout } = await repo.start(['check', 'suite.yaml', '--against', 'main']);
  expect([code, stdout.match(/Shout/g).length]).toEqual([1, 1]);
  expect(stdout).toContain('instruction rules.md');
  expect(stdout).toMatch(/Next\n[^\n]*\n[^\n]*--failed\n$/);
});
