// A limit on the size of files makes a write stop short, as a disk that fills up does.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { checked, rowsOf } from './support/check.ts';
import { historyFolder, storedRun } from './support/history.ts';
import { jsonl, project, ROOT } from './support/project.ts';
import { document, row } from './support/results.ts';

/** Runs the command with no file allowed to grow past `blocks` times 512 bytes. */
const limited = (home, blocks, line) =>
  home.start('sh', [
    '-c',
    `unset NODE_COMPILE_CACHE; ulimit -f ${blocks}; exec "$0" "$1" ${line}`,
    process.execPath,
    join(ROOT, 'dist/scripts/main.js'),
  ]);

const filesOf = (home) =>
  Object.fromEntries(
    readdirSync(home.path(), { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name).slice(home.path().length + 1))
      .map((name) => [name, home.read(name)]),
  );

const ids = Array.from({ length: 200 }, (_, index) => `c${index}`);
const FILES = {
  'rows.jsonl': jsonl(ids.map((id) => ({ case_id: id, q: `پرسش ${id}`, sample: { output_text: 'پاسخ' } }))),
  'labels.jsonl': jsonl(ids.map((id) => ({ case_id: id, q: id, human_rating: 'pass', grader_score: 0 }))),
  'queue.csv': 'case_id,human_rating\nc1,fail\n',
  'log.jsonl': jsonl(
    ids.map((id, at) => ({ input: `Question ${id}`, output: 'No', time: 1.8e12 + at, error: 'Down' })),
  ),
  'run.json': document(ids.flatMap((id) => ['production', 'candidate'].map((label) => row(id, 'p', { label })))),
  ...historyFolder([storedRun(0, { a: 'p' })]),
};

describe.skipIf(process.platform === 'win32')('when a write stops short', () => {
  test.each([
    ['review import queue.csv --into rows.jsonl', 'rows.jsonl'],
    ['review export rows.jsonl --sample 200', 'review.csv'],
    ['review page rows.jsonl', 'review.html'],
    ['mine log.jsonl --into rows.jsonl', 'rows.jsonl'],
    ['monitor log.jsonl --out out', 'out/monitor.html'],
    ['history history --out out', 'out/history.html'],
    ['gate run.json --out out', 'out/report.html'],
    ['calibrate labels.jsonl --out out', 'out/labels.disagreements.jsonl'],
    ['init', 'datasets/support-tickets.jsonl'],
  ])('%s fails, and leaves %s as it was', async (line, file) => {
    const home = project(FILES, { linked: false });
    const before = filesOf(home);
    const { code, all } = await limited(home, 8, line);
    expect(all).toContain(`${file} cannot be written`);
    expect(code).toBe(2);
    const after = filesOf(home);
    expect(after[file]).toBe(before[file]);
    expect(Object.keys(after).filter((name) => /tmp-|\.lock$/.test(name))).toEqual([]);
  });

  test('output that is sent to a file is not reported as whole', async () => {
    const home = project(FILES, { linked: false });
    expect(await limited(home, 8, 'gate run.json --json > verdict.json')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Standard output cannot be written'),
    });
    expect((await limited(home, 8000, 'gate run.json --json > verdict.json')).code).toBe(0);
    expect(JSON.parse(home.read('verdict.json')).cases).toHaveLength(200);
  });

  test('a check stops at its log of calls, and --resume ends it with no errored trial', async () => {
    // The padding is in the log of calls alone, so that is the first file to reach the limit.
    const message = { role: 'assistant', content: 'yes' };
    const reply = { body: { choices: [{ message, finish_reason: 'stop' }], padding: 'x'.repeat(1_500_000) } };
    const { user, check, requests } = await checked(() => reply, { 'rows.jsonl': rowsOf(...'abc') });
    const { code, all } = await limited(user, 8000, 'check suite.yaml -j 1');
    expect(all).toMatch(/calls.jsonl cannot be written.*--resume/s);
    expect(code).toBe(2);
    expect(requests).toHaveLength(3);
    expect(await check('--resume')).toMatchObject({ verdict: 'pass', spend: { calls: 12 } });
    expect(requests).toHaveLength(12);
  });
});

test('a damaged history file is named and set aside, and stops nothing', async () => {
  const { user, check } = await checked(() => 'yes');
  await check('--history', 'history');
  const [whole] = readdirSync(user.path('history'));
  const [cut, later] = ['cut', 'later'].map((word) => whole.replace(/\w+\.json$/, `${word}.json`));
  const text = user.read(`history/${whole}`).slice(0, 200);
  user.write(`history/${cut}`, text);
  user.write(`history/${later}`, { version: 99 });
  expect(await user.cli(['history', 'history'])).toMatchObject({ code: 0, stdout: expect.stringContaining(cut) });

  const { verdict, said, stderr } = await check('--history', 'history');
  expect(verdict).toBe('pass');
  expect(said).toContain('came from the history');
  expect(stderr).toContain(`set aside as ${join('history', cut)}.damaged`);
  expect(stderr).toContain(`${later} has format version 99`);
  expect(user.read(`history/${cut}.damaged`)).toBe(text);
  expect(readdirSync(user.path('history'))).toContain(later);
});
