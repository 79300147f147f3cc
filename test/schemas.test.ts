import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { describe, expect, test } from 'vitest';
import { readDocument } from '../lib/core/document.ts';
import { RowSchema } from '../lib/dataset/row.ts';
import { RubricSchema } from '../lib/judge/rubric.ts';
import { ApprovalsSchema, PolicySchema } from '../lib/model/policy.ts';
import { ROOT, readJsonl } from './support/project.ts';

const shipped = (ending) =>
  readdirSync(join(ROOT, 'datasets'))
    .filter((name) => ending.test(name))
    .map((name) => join(ROOT, 'datasets', name));
const stored = (name) => join(ROOT, 'test/stored/v1', name);
const documents = (paths) => Promise.all(paths.map(readDocument));

describe.each([
  ['row', RowSchema, async () => shipped(/\.jsonl$/).flatMap(readJsonl), { risk_level: 'hig' }],
  ['rubric', RubricSchema, () => documents(shipped(/\.yaml$/)), { criteria: 'a', kind: 'stars' }],
  ['policy', PolicySchema, () => documents([stored('policy.yaml')]), { minPassRate: 90 }],
  ['approvals', ApprovalsSchema, () => documents([stored('approvals.yaml')]), { approvals: [{ case_id: 'a' }] }],
])('the %s schema', (name, definition, samples, wrong) => {
  const schema = { $schema: 'http://json-schema.org/draft-07/schema#', ...definition };

  test('is shipped as it is defined', async () => {
    await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../schemas/${name}.schema.json`);
  });

  test("is valid JSON Schema, and takes the pack's own files", async () => {
    const validate = new Ajv({ allowUnionTypes: true, strictTypes: false }).compile(schema);
    expect(new Set((await samples()).map((sample) => validate(sample)))).toEqual(new Set([true]));
    expect(validate(wrong)).toBe(false);
  });
});
