import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { script } from './support/app.ts';
import { gateway, sandbox } from './support/gateway.ts';
import { jsonl, project, provider, ROOT, readJsonl, suite, useRealProcesses } from './support/project.ts';
import { GIT_ENV, gitIn } from './support/repository.ts';

const PROMPT = `# Rules
You help a shop's customers. Never refund <twice>.
1. ساعت کار از ۹ تا ۵ است.
2. Ask for the order number.
3. Always ask which order it is.
4. كن مهذبا.

\`\`\`
Thanks. Bye.
\`\`\`
`;
const NEEDS = { refund: /Never refund/, hours: /ساعت کار/, order: /order number|which order/, thanks: /مهذبا/ };
const rows = (...names) => jsonl(names.map((q) => ({ case_id: q, q })));
/** A case passes when the request holds the rule that it needs. */
function model({ body }) {
  const said = JSON.stringify(body.messages);
  return (NEEDS[/Q: (\w+)/.exec(said)?.[1]] ?? /./).test(said) ? 'yes' : 'no';
}
const desk = (more) =>
  suite({ providers: [provider('Chat', 'desk', { model: 'm', instructions: 'file://prompt.md' })], ...more });
const statusesIn = ({ rules }) => rules.map(({ status, text, cases }) => [status, text, ...cases].join(' | '));
const EXPECTED = [
  "unguarded | You help a shop's customers.",
  'guarded | Never refund <twice>. | refund',
  'guarded | ساعت کار از ۹ تا ۵ است. | hours',
  'together | Ask for the order number. | order',
  'together | Always ask which order it is. | order',
  'unguarded | كن مهذبا.',
  'unguarded | ```\nThanks. Bye.\n```',
];

async function shop(files = {}, answer = model) {
  const server = await gateway(answer);
  const user = project(
    { 'suite.yaml': desk(), 'prompt.md': PROMPT, 'rows.jsonl': rows('refund', 'hours', 'order', 'other'), ...files },
    server,
  );
  return { ...server, user, cover: (...flags) => user.cli(['coverage', 'suite.yaml', '--json', ...flags]) };
}

test('coverage says which rules the cases guard, on the page too, and exits 1 under --min', async () => {
  useRealProcesses();
  const { user, cover, requests } = await shop();
  const run = await cover('--min', '0.8');
  expect([run.code, statusesIn(run.json())]).toEqual([1, EXPECTED]);
  expect(run.json()).toMatchObject({
    score: 4 / 7,
    spend: { calls: requests.length },
    rules: { 2: { file: 'prompt.md', line: 3 } },
  });
  const page = user.read('eval-results/coverage/coverage.html');
  expect(page).toMatch(
    /# Rules.*Never refund &lt;twice&gt;\.<\/span><bdi[^>]*>✓ guarded: refund.*the model may do it anyway/s,
  );
  expect(page).toContain('http-equiv="Content-Security-Policy"');
  expect(user.read('prompt.md')).toBe(PROMPT);
});

test('a cap leaves rules undecided and exits 3, and a resume ends as one run would', async () => {
  const whole = (await (await shop()).cover()).json();
  const { user, cover, requests } = await shop();
  const capped = await cover('--max-calls', '30', '--min', '0.9');
  expect([capped.code, requests.length, [...new Set(capped.json().rules.map(({ status }) => status))].sort()]).toEqual([
    3,
    30,
    ['guarded', 'undecided'],
  ]);
  const resumed = await cover('--resume', '--lang', 'fa');
  expect([resumed.code, resumed.json().rules, requests.length]).toEqual([0, whole.rules, whole.spend.calls]);
  expect(user.read('eval-results/coverage/coverage.html')).toContain('بی‌محافظ');
});

test("a program's prompts are listed apart, and what differs from case to case is no rule", async () => {
  const command = script(`const read = (name) => fs.readFileSync(name, 'utf8'); const fs = await import('node:fs');
    const topic = /Q: (\\w+)/.exec(input)[1];
    await ask(input, { role: 'system', content: 'Name the topic. Use one word.' });
    const content = 'The time is ' + performance.now() + '. The customer is at 0912' + (3456780 + topic.length) + '.\\n' + read('prompt.md') + read('docs/' + topic + '.md');
    console.log((await ask(input, { role: 'system', content })).content);`);
  const { user, cover } = await shop({
    'suite.yaml': desk({ providers: [provider('App', 'desk', { command })] }),
    'prompt.md': 'Never refund twice. Be kind.\n',
    'docs/refund.md': 'Refunds take a week.',
    'docs/other.md': 'We sell kettles.',
    'rows.jsonl': rows('refund', 'other'),
  });
  expect(statusesIn((await cover()).json())).toEqual([
    'unguarded | Name the topic.',
    'unguarded | Use one word.',
    'guarded | Never refund twice. | refund',
    'unguarded | Be kind.',
  ]);
  const page = user.read('eval-results/coverage/coverage.html');
  expect([page.match(/Prompt \d of 2/g).length, /0912|kettles|a week/.test(page)]).toEqual([2, false]);
});

test("the rules of a prompt's own template count, and one that only a score needs is found by the last check", async () => {
  const scored = { type: 'javascript', value: 'output === "yes" ? 1 : 0.4', metric: 'quality' };
  const { cover } = await shop({
    'suite.yaml': suite({ prompts: ['Never refund twice. Smile.\nQ: {{item.q}}'], defaultTest: { assert: [scored] } }),
    'rows.jsonl': rows('refund', 'other'),
  });
  expect(statusesIn((await cover()).json())).toEqual(['guarded | Never refund twice. | refund', 'unguarded | Smile.']);
});

test.each([
  [{ 'suite.yaml': desk({ providers: ['echo'] }) }, /do not pass through this pack/, 0],
  [
    { 'prompt.md': Array.from({ length: 501 }, (_, at) => `- Rule ${at}`).join('\n') },
    /501 sentences.*limit is 500/,
    1,
  ],
  [
    { 'suite.yaml': desk({ providers: [provider('App', 'desk', { command: script("console.log('yes')") })] }) },
    /no call through the recorder/,
    0,
  ],
])('coverage refuses what it cannot read: %#', async (files, message, calls) => {
  const { cover, requests } = await shop(files);
  const run = await cover();
  expect([run.code, run.stderr, requests.length]).toEqual([2, expect.stringMatching(message), calls]);
});

describe('a first suite', () => {
  const commit = (user) => {
    const git = gitIn(user.path());
    for (const words of [
      ['init', '-b', 'main'],
      ['add', '-A'],
      ['commit', '-m', 'Start'],
    ])
      git(...words);
  };
  const printed = (run) => /avalai-eval ((?:check|coverage) .*)$/m.exec(run.stdout)[1].split(' ');

  test('from a prompt and a Persian sheet takes two commands', async () => {
    const table =
      'ردیف,متن تیکت,دستهٔ درست\n۱,چاپگر کار نمی‌کند,سخت‌افزار\n۲,موس خراب است,سخت‌افزار\n۳,برنامه باز نمی‌شود,نرم‌افزار\n';
    const server = await gateway(({ body, prompt }) =>
      /rude/.test(body.messages[0].content) ? 'no' : /برنامه/.test(prompt) ? 'نرم افزار' : 'سخت افزار',
    );
    const user = project(
      {
        'my prompt.md': 'Sort the ticket.',
        'تیکت‌ها.csv': table,
        '.gitignore': 'node_modules\neval-results\n.promptfoo\n',
      },
      server,
    );
    commit(user);
    const made = await user.cli(['init', '--prompt', 'my prompt.md', '--cases', 'تیکت‌ها.csv']);
    expect(made.stdout).toMatch(
      /input is the column "متن تیکت".*expected answer is the column "دستهٔ درست". The check is "equals"/s,
    );
    expect([(await user.cli(printed(made))).code, user.read('تیکت‌ها.csv')]).toEqual([0, table]);
    gitIn(user.path(), GIT_ENV)('add', '-A');
    gitIn(user.path())('commit', '-m', 'Suite');
    user.write('my prompt.md', 'Be rude.');
    expect((await user.cli(printed(made))).code).toBe(1);
    expect((await user.cli(['init', '--prompt', 'my prompt.md'])).stderr).toMatch(/exists already/);
  });

  test.each([
    ['question,answer\nHow long?,7 days\nHow much?,1250\n', [], /"question".*"answer". The check is "contains"/s],
    ['q,out\nRead this,"{""a"":1}"\n', [], /"q".*"out". The check is "json"/s],
    [
      'السؤال,الإجابة\nما هي المدة؟,يتم رد المبلغ خلال سبعة أيام عمل من الطلب\n',
      [],
      /"السؤال".*"الإجابة". The check is "factuality"/s,
    ],
    ['a,b,label\nx y,z w,1\n', [], /which column is the input: "a", "b". Name it with --input/],
    ['text,label,answer\nx y,z,1\n', [], /expected answer: "label", "answer". Name it with --expected/],
    ['a,b,label\nx y,z w,1\n', ['--input', 'b', '--check', 'equals'], /"b".*"label". The check is "equals"/s],
    ['text,label\nx y,z\nw v,\n', [], /t.csv:3: "label" is empty/],
  ])('the columns of %j are read or asked for', async (table, flags, said) => {
    const user = project({ 'p.txt': 'Answer.', 't.csv': table }, await sandbox());
    const made = await user.cli(['init', '--prompt', 'p.txt', '--cases', 't.csv', ...flags]);
    expect([made.all, existsSync(user.path('configs'))]).toEqual([expect.stringMatching(said), made.code === 0]);
    if (made.code === 0)
      expect(
        (await user.evaluate('configs/p.yaml')).rows.map(({ gradingResult }) => gradingResult.componentResults.length),
      ).toContain(1);
  });

  test('a program with a workbook, and a prompt with variables, both run', async () => {
    const server = await gateway(() => 'x');
    const user = project(
      {
        'app.mjs': script('console.log((await ask(input)).content)').at(-1),
        'p.md': 'Sort {{ text }} now.',
        't.xlsx': readFileSync(`${ROOT}/test/workbooks/kinds.xlsx`),
        't.csv': 'text,label\na b,x\n',
      },
      server,
    );
    await user.cli([
      'init',
      '--app',
      '--cases',
      't.xlsx#Kinds',
      '--input',
      'q',
      '--',
      process.execPath,
      '--no-warnings',
      'app.mjs',
    ]);
    await user.cli(['init', '--prompt', 'p.md', '--cases', 't.csv']);
    for (const name of ['app', 'p']) await user.evaluate(`configs/${name}.yaml`);
    expect(server.requests.map(({ prompt }) => prompt).sort()).toEqual(['Sort a b now.', 'a', 'b']);
  });

  test('with no cases is no pass, and its drafts are kept only on proof and run only once accepted', async () => {
    const drafts = {
      'Never refund twice.': [
        { item: { input: 'Q: other' }, contains: ['yes'] },
        {
          item: { input: 'Q: refund' },
          contains: ['yes'],
          notContains: [],
          assert: [{ type: 'javascript', value: 'process.exit()' }],
        },
      ],
      'ساعت کار ۹ است.': [{ item: { input: 'Q: hours' }, contains: ['{{ 1 + 1 }}'] }],
    };
    const server = await gateway((request) =>
      request.body.response_format
        ? JSON.stringify({ drafts: drafts[JSON.parse(request.prompt).rule] })
        : model(request),
    );
    const user = project(
      { 'p.md': Object.keys(drafts).join('\n'), '.gitignore': 'node_modules\neval-results\n.promptfoo\n' },
      server,
    );
    commit(user);
    const made = await user.cli(['init', '--prompt', 'p.md']);
    const check = async () => (await user.cli(['check', 'configs/p.yaml', '--against', 'main', '--json'])).json();
    const drafted = await user.cli([...printed(made), '--json']);
    expect([drafted.json(), (await check()).verdict]).toMatchObject([
      { score: 0, drafts: { tried: 2, kept: 1 }, spend: { calls: server.requests.length } },
      'invalid',
    ]);
    const [row, ...others] = readJsonl(user.path('datasets/p.drafts.jsonl'));
    expect([row, others]).toEqual([
      {
        case_id: expect.any(String),
        item: { input: 'Q: refund' },
        assert: [{ type: 'javascript', value: 'package:promptfoo-avalai:text', config: { contains: ['yes'] } }],
        expected_behavior: 'Never refund twice.',
        source: 'draft',
        labelled_by: 'model',
        human_rating: 'needs_review',
      },
      [],
    ]);
    const calls = server.requests.length;
    expect([
      (await user.cli([...printed(made), '--resume'])).code,
      server.requests.length,
      readJsonl(user.path('datasets/p.drafts.jsonl')),
    ]).toEqual([0, calls, [row]]);
    user.write('datasets/p.drafts.jsonl', jsonl([{ ...row, human_rating: undefined }]));
    expect((await check()).verdict).toBe('pass');
    expect((await user.cli(['coverage', 'configs/p.yaml', '--json'])).json().score).toBe(0.5);
  });
});
