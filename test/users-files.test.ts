// What a user keeps in a folder or a file that a command writes to.

import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withFileLock } from '../lib/core/lock.ts';
import { writeAtomic } from '../lib/core/write.ts';
import { mine } from '../lib/traffic/mine.ts';
import { checked, rowsOf } from './support/check.ts';
import { historyFolder, storedRun } from './support/history.ts';
import { jsonl, project, readJsonl, suite, useRealProcesses } from './support/project.ts';
import { document, row } from './support/results.ts';

const log = (name, count = 60) =>
  jsonl(
    Array.from({ length: count }, (_, at) => ({
      input: `${name} ${at}`,
      output: 'No',
      time: 1.8e12 + at,
      error: 'Down',
    })),
  );
const run = (id) => document(['production', 'candidate'].map((label) => row(id, 'p', { label })));
const ARTIFACTS = ['results.json', 'verdict.json', 'summary.md', 'junit.xml', 'report.html'];

test('commands that rewrite one dataset take turns, under any of its names', async () => {
  useRealProcesses();
  const home = project(
    {
      'rows.jsonl': rowsOf('a'),
      'one.jsonl': log('one'),
      'two.jsonl': log('two'),
      'q.csv': 'case_id,human_rating\na,fail\n',
    },
    { linked: false },
  );
  symlinkSync('rows.jsonl', home.path('link.jsonl'));
  const names = readdirSync(home.path());
  const lines = [
    'mine one.jsonl --into rows.jsonl',
    'mine two.jsonl --into link.jsonl',
    'review import q.csv --into rows.jsonl',
  ];
  // All three have started and are waiting before any of them may read.
  const running = await withFileLock(home.path('rows.jsonl'), async () => {
    const started = lines.map((line) => home.cli(line.split(' ')));
    await Promise.all(started.map(({ child }) => new Promise((waits) => child.stderr.once('readable', waits))));
    return started;
  });
  expect(await Promise.all(running)).toMatchObject(
    lines.map(() => ({ code: 0, stderr: expect.stringContaining('Waiting') })),
  );
  const rows = readJsonl(home.path('rows.jsonl'));
  expect(rows).toHaveLength(121);
  expect(rows[0].human_rating).toBe('fail');
  expect(readdirSync(home.path())).toEqual(names);
});

test('an edit that is saved while mine runs is kept', async () => {
  const home = project({ 'rows.jsonl': rowsOf('a'), 'log.jsonl': log('one') }, { linked: false });
  let rows = 0;
  const onRow = () => ++rows === 30 && home.write('rows.jsonl', rowsOf('a', 'typed'));
  await expect(
    mine([home.path('log.jsonl')], { into: home.path('rows.jsonl'), owner: 'me', onRow, onProblem() {} }),
  ).rejects.toThrow(/rows.jsonl was edited while/);
  expect(home.read('rows.jsonl')).toBe(rowsOf('a', 'typed'));
});

test('content that fails half way replaces nothing', async () => {
  const home = project({ 'kept.txt': 'old' }, { linked: false });
  async function* failing() {
    yield 'new';
    throw new Error('no more');
  }
  await expect(writeAtomic(home.path('kept.txt'), failing())).rejects.toThrow('no more');
  expect(readdirSync(home.path())).toEqual(['kept.txt']);
  expect(home.read('kept.txt')).toBe('old');
});

test("the user's files stay in the folders of the journal, check after check", async () => {
  const own = ['rounds/plan.md', 'rounds/1.jsonl', 'rounds/week/check.json', 'rounds.previous/old.md'];
  const { user, check } = await checked(() => 'yes', Object.fromEntries(own.map((name) => [`notes/${name}`, name])));
  for (const lang of ['fa', 'en', 'en']) expect((await check('--out', 'notes', '--lang', lang)).verdict).toBe('pass');
  expect(own.map((name) => user.read(`notes/${name}`))).toEqual(own);
  expect(readdirSync(user.path('notes/rounds.previous'))).toEqual([
    '0001.draws.json',
    '0001.jsonl',
    'check.json',
    'old.md',
  ]);

  user.write('other/rounds/0001.jsonl', 'mine');
  expect((await check('--out', 'other')).why).toContain('0001.jsonl was not written by avalai-eval');
  expect(user.read('other/rounds/0001.jsonl')).toBe('mine');
});

const INPUTS = {
  'suite.yaml': suite(),
  'rows.jsonl': jsonl([{ case_id: 'a', q: 'a', sample: { output_text: 'A' }, human_rating: 'pass', grader_score: 0 }]),
  'log.jsonl': log('one'),
  'run.json': run('a'),
  ...historyFolder([storedRun(0, { a: 'p' })]),
};

test.each([
  ['check suite.yaml --out out', ARTIFACTS],
  ['gate run.json --out out', ['summary.md', 'results.json']],
  ['gate run.json run.json --out out', ['results-2.json']],
  ['rank suite.yaml --out out', ['rank.json', 'rank.html']],
  ['monitor log.jsonl --out out', ['monitor.json', 'monitor.html']],
  ['history history --out out', ['history.json', 'history.html']],
  ['calibrate rows.jsonl --out out', ['rows.calibration.json', 'rows.disagreements.jsonl']],
  ['review page rows.jsonl --out out/index.html', ['index.html']],
])("%s does not replace the user's %j", async (line, names) => {
  for (const name of names) {
    const text = name.startsWith('results') ? JSON.stringify(run('mine')) : '## My notes\n';
    const home = project({ ...INPUTS, [`out/${name}`]: text });
    const { code, all } = await home.cli(line.split(' '));
    expect(all).toContain(`${name} was not written by avalai-eval`);
    expect(code).toBe(2);
    expect(home.read(`out/${name}`)).toBe(text);
  }
});

test('each command replaces what it wrote itself', async () => {
  const home = project({ ...INPUTS, 'next.json': run('b') });
  for (const line of [
    'gate run.json',
    'gate next.json',
    'monitor log.jsonl',
    'history history',
    'calibrate rows.jsonl',
  ])
    for (const _ of [1, 2])
      expect((await home.cli([...line.split(' '), '--out', 'out'])).all).not.toContain('replaced');
  expect(JSON.parse(home.read('out/results.json'))).toEqual(run('b'));
  expect(existsSync(home.path('out/rows.calibration.json'))).toBe(true);
});

test('a --resume that is refused changes nothing, though only the last suite has changed', async () => {
  const { user, verdictOf, requests } = await checked(() => 'yes', { 'second.yaml': suite() });
  const texts = (out) => ARTIFACTS.map((name) => user.read(`${out}/${name}`));
  const runs = { one: ['second.yaml'], both: ['suite.yaml', 'second.yaml'] };
  for (const [out, suites] of Object.entries(runs)) await verdictOf(['check', ...suites, '--out', out]);
  const sent = requests.length;
  user.write('second.yaml', suite({ prompts: ['Now: {{item.q}} ?'] }));
  for (const [out, suites] of Object.entries(runs)) {
    const before = texts(out);
    const refused = await verdictOf(['check', ...suites, '--out', out, '--resume']);
    expect(refused).toMatchObject({ verdict: 'invalid', why: expect.stringContaining('stale') });
    expect((await verdictOf(['check', 'typo.yaml', '--out', out, '--resume'])).verdict).toBe('invalid');
    expect(texts(out)).toEqual(before);
  }
  expect(requests).toHaveLength(sent);
});
