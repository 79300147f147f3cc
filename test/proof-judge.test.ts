// A judge earns trust only on what a check will show it, and on labels that are really different.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { correctedRate } from '../lib/stats/correction.ts';
import { estimate } from '../lib/stats/summary.ts';
import { gateway } from './support/gateway.ts';
import { assertion, jsonl, project, suite } from './support/project.ts';

const RUBRIC = { criteria: 'Is polite', model: 'judge' };
const label = (index, question, isPolite, wording = question) => ({
  case_id: `l${index}`,
  item: { question: `Question ${question}`, correct: 'The key' },
  sample: { output_text: `${isPolite ? 'Thank you' : 'Go away'}, and that is all on number ${wording}` },
  human_rating: isPolite ? 'pass' : 'fail',
});
const labels = (make) => jsonl(Array.from({ length: 30 }, (_, index) => make(index, index % 2 === 0)));

async function calibrating(rows, rubric = { ...RUBRIC, input: 'question' }) {
  const server = await gateway(({ body, prompt }) =>
    body.model === 'judge'
      ? JSON.stringify({ reason: 'By its tone', pass: /"answer": "Thank/.test(prompt) })
      : 'Go away',
  );
  const user = project({ 'labels.jsonl': rows, 'rubric.yaml': rubric }, server);
  const calibrate = (...flags) =>
    user.cli(['calibrate', 'labels.jsonl', '--rubric', 'rubric.yaml', '--no-cache', ...flags]);
  return { ...server, user, calibrate };
}

test('rows with no input are refused, and the field to name is given', async () => {
  const { calibrate, requests } = await calibrating(
    labels((index, isPolite) => label(index, index, isPolite)),
    RUBRIC,
  );
  expect(await calibrate()).toMatchObject({ code: 2, stderr: expect.stringContaining('"input: question"') });
  expect(requests).toEqual([]);
});

test('a tone judge that agrees with every label is trusted, and a check shows it the same field', async () => {
  const { user, calibrate, requests } = await calibrating(labels((index, isPolite) => label(index, index, isPolite)));
  const { stdout } = await calibrate();
  expect(stdout).toMatch(/partial one +0 of 5, which decides nothing.*did not hold against \W*Thank you.*\nTRUSTED/s);
  user.write('rows.jsonl', jsonl([{ item: { question: 'Where is it?', correct: 'The key', q: 'Where?' } }]));
  user.write('suite.yaml', suite({ defaultTest: { assert: [assertion('judge', { rubric: 'rubric.yaml' })] } }));
  expect((await user.evaluate()).rows.map(({ success }) => success)).toEqual([false, false]);
  const shown = requests.filter(({ body }) => body.model === 'judge').map(({ prompt }) => prompt);
  expect(shown.join()).not.toContain('The key');
  expect(shown.at(-1)).toContain('"input": "Where is it?"');
});

test('a judge that was calibrated with a reference answer decides nothing on a row with none', async () => {
  const withReference = (row) => ({ ...row, item: { ...row.item, reference_answer: 'Thank you' } });
  const { user, calibrate } = await calibrating(
    labels((index, isPolite) => withReference(label(index, index, isPolite))),
  );
  expect((await calibrate('--json')).json().trusted).toBe(true);
  user.write('rows.jsonl', jsonl([{ item: { question: 'Where is it?', q: 'Where?' } }]));
  user.write('suite.yaml', suite({ defaultTest: { assert: [assertion('judge', { rubric: 'rubric.yaml' })] } }));
  expect((await user.evaluate()).all).toContain('calibrated with a reference answer, and this row has none');
});

test.each([
  ['two labels, copied', (index, isPolite) => label(index, 1, isPolite), { trusted: false, n: 2 }],
  ['many answers to one question', (index, isPolite) => label(index, 1, isPolite, index), { trusted: false, n: 30 }],
  [
    'a good and a bad answer to each question',
    (index, isPolite) => label(index, index >> 1, isPolite),
    { trusted: true, n: 30 },
  ],
])('%s', async (_, make, expected) => {
  const { calibrate } = await calibrating(labels(make));
  expect((await calibrate('--json')).json()).toMatchObject(expected);
});

test('the corrected interval holds its rate, and is never narrower than the raw one', () => {
  const tally = (most) =>
    fc
      .tuple(fc.integer({ min: 1, max: most }), fc.nat(most))
      .map(([trials, n]) => ({ trials, passes: Math.min(trials, n) }));
  const width = ({ interval: [low, high] }) => high - low;
  fc.assert(
    fc.property(tally(200), tally(60), tally(60), ({ passes, trials }, sensitivity, specificity) => {
      const corrected = correctedRate(passes / trials, trials, { sensitivity, specificity });
      fc.pre(corrected !== undefined);
      expect(width(corrected)).toBeGreaterThan(width(estimate(passes, trials)) - 1e-9);
      expect(corrected.rate).toBeGreaterThanOrEqual(corrected.interval[0]);
      expect(corrected.rate).toBeLessThanOrEqual(corrected.interval[1]);
    }),
  );
});
