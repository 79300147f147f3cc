import { expect, test } from 'vitest';
import { didYouMean, suggest } from '../../lib/core/nearest.ts';

const COMMANDS = ['check', 'gate', 'diff', 'run', 'mine', 'lint', 'review', 'init', 'cost'];
const OPTIONS = ['model', 'maxSteps', 'maxAttempts', 'max_output_tokens', 'apiBaseUrl', 'temperature'];

test.each([
  ['chekc', COMMANDS, 'check'],
  ['lnit', ['lint', 'gate'], 'lint'],
  ['max_tokens', OPTIONS, 'max_output_tokens'],
  ['maxTokens', OPTIONS, 'max_output_tokens'],
  ['max_completion_tokens', OPTIONS, 'max_output_tokens'],
  ['baseUrl', OPTIONS, 'apiBaseUrl'],
  ['Temprature', OPTIONS, 'temperature'],
  ['prod', ['candidate', 'production'], 'production'],
  ['production', ['candidate', 'prod'], 'prod'],
  ['text', ['item.label', 'item.text'], 'item.text'],
  ['item.lable', ['item.label', 'item.text'], 'item.label'],
  ['rows.json', ['rows.jsonl', 'cows.yaml'], 'rows.jsonl'],
  ['برچسپ', ['متن', 'برچسب'], 'برچسب'],
])('%s among %j is near %s', (name, known, meant) => expect(suggest(name, known)).toBe(`Did you mean "${meant}"?`));

test.each([
  ['history', COMMANDS],
  ['rank', COMMANDS],
  ['production', ['candidate']],
  ['candidate', ['candidate']],
  ['top_p', OPTIONS],
  ['item.q', ['item.a']],
  ['a.yaml', ['b.yaml']],
  ['', COMMANDS],
])('%j is near none of %j', (name, known) => expect(didYouMean(name, known)).toBe(''));

test('with nothing near, the valid names are the fix', () => {
  expect(suggest('history', ['check', 'gate', 'check'])).toBe('Choose from: check, gate.');
  const many = Array.from({ length: 1000 }, (_, index) => `case-${index}`);
  expect(suggest('other', many)).toMatch(/^Choose from: case-0, .*case-24 and 975 more\.$/);
});
