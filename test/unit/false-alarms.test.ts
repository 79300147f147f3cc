// The scrubber on public data, which gives the figures in the manual.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { leaves, tryJson } from '../../lib/core/json.ts';
import { personalDataIn, scrub } from '../../lib/text/personal/scrub.ts';
import { DATA, hasData, readJsonl } from '../support/project.ts';

function recordsIn(folder, name) {
  return readdirSync(join(DATA, folder), { recursive: true })
    .filter((file) => name.test(file))
    .map((file) => join(DATA, folder, file))
    .flatMap((path) => tryJson(readFileSync(path, 'utf8')) ?? readJsonl(path));
}

const kindsIn = (records) => records.flatMap(personalDataIn).map(({ kind }) => kind);

describe.skipIf(!hasData)('public data', () => {
  test('Persian, Arabic and English sentences are untouched', () => {
    const rows = recordsIn('text', /(test|fa-IR|en-US)\.jsonl$/);
    expect({ rows: rows.length, found: kindsIn(rows) }).toEqual({ rows: 1364, found: [] });
  });

  test('instructions and answers lose only their e-mail and postal addresses', () => {
    const rows = recordsIn('judge/llmbar', /dataset\.json$/);
    expect({ rows: rows.length, found: new Set(kindsIn(rows)) }).toEqual({
      rows: 439,
      found: new Set(['EMAIL', 'ADDRESS']),
    });
  });

  test("agents' runs keep their order numbers, prices and dates, and nearly all their ten-digit ids", () => {
    const runs = [
      ...recordsIn('trajectories/tau-bench', /airline\.jsonl$/).map(({ traj }) => traj),
      ...recordsIn('trajectories/tau2-bench', /retail.*\.json$/)
        .flatMap(({ simulations }) => simulations)
        .map(({ messages }) => messages),
    ];
    const [before, after] = [runs, runs.map(scrub)].map((each) => leaves(each).join('\n'));
    const kept = (pattern) => `${after.match(pattern).length} of ${before.match(pattern).length}`;
    expect({
      runs: runs.length,
      orders: kept(/#W\d{7}|\bHAT\d{3}\b/g),
      prices: kept(/\$\d[\d,.]*|(?<="(?:price|amount)": ?)\d+/g),
      dates: kept(/\d{4}-\d\d-\d\d/g),
      ids: kept(/(?<![\d.])\d{10}(?!\d)/g),
    }).toEqual({
      runs: 216,
      orders: '3583 of 3583',
      prices: '5181 of 5181',
      dates: '5547 of 5547',
      ids: '5195 of 5216',
    });
  });

  test('a few bare results of multiplications pass for personal numbers', () => {
    const answers = recordsIn('promptfoo/llmmath', /27\.json$/)
      .flatMap(({ results }) => results.results)
      .map(({ response }) => response.output);
    expect(`${answers.filter((answer) => scrub(answer) !== answer).length} of ${answers.length}`).toBe('3 of 364');
  });
});
