import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ListCutter } from '../../lib/promptfoo/results/list-cutter.ts';

const awkward = fc.string({ unit: fc.constantFrom(...'"\\{}[],: ی😀\n') });
const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), awkward, fc.array(awkward));
const object = fc.dictionary(fc.oneof(awkward, fc.constant('results')), value, { noNullPrototype: true });

test('the cut objects and the outline are the document, wherever its chunks end', () => {
  const sizes = fc.integer({ min: 1, max: 40 });
  fc.assert(
    fc.property(fc.array(object), fc.array(object), sizes, fc.constantFrom(0, 2), (rows, others, size, indent) => {
      const around = (results) => ({ before: others, results: { others, results }, after: { results: others } });
      const text = JSON.stringify(around(rows), null, indent);
      const cutter = new ListCutter(['results.results']);
      const cut = [];
      for (let at = 0; at < text.length; at += size) cut.push(...cutter.write(text.slice(at, at + size)));

      const plain = (json) => JSON.stringify(JSON.parse(json));
      expect(cut.map(([, json]) => plain(json))).toEqual(rows.map((row) => JSON.stringify(row)));
      expect(plain(cutter.outline)).toBe(JSON.stringify(around(rows.map(() => 0))));
      expect([cutter.depth, cutter.pending]).toEqual([0, '']);
    }),
  );
});
