import type { Static } from 'typebox';
import { readDocument, refuseNewerFormat } from '../core/document.ts';
import { InputError } from '../core/errors.ts';
import { asObject } from '../core/json.ts';
import { BOOLEAN, NAME, parseAs } from '../core/validate.ts';
import { refuseLiteralKey } from '../gateway/connection.ts';
import { CONNECTION_OPTIONS, ModelOptionsSchema } from '../wire/options.ts';
import { ROUTES, type RouteName } from '../wire/table.ts';

const { temperature, reasoning_effort, max_output_tokens, service_tier } = ModelOptionsSchema.properties;

export const RubricSchema = {
  title: 'A promptfoo-avalai rubric',
  type: 'object',
  additionalProperties: false,
  required: ['criteria'],
  properties: {
    $schema: NAME,
    version: { const: 1 },
    kind: { enum: ['pass_fail', 'scale', 'pairwise'], default: 'pass_fail', description: 'What the judge gives.' },
    criteria: { anyOf: [NAME, { type: 'array', items: NAME, minItems: 1 }], description: 'One or more.' },
    anchors: {
      description: 'What each of 1 to 5 means on a scale.',
      type: 'object',
      additionalProperties: false,
      required: ['1', '2', '3', '4', '5'],
      properties: { 1: NAME, 2: NAME, 3: NAME, 4: NAME, 5: NAME },
    },
    passMark: { type: 'integer', minimum: 2, maximum: 5, description: 'The lowest point of a scale that passes.' },
    input: { ...NAME, default: 'input', description: 'The field of item that the judge is shown as the question.' },
    transcript: { ...BOOLEAN, description: "Show the judge the agent's whole run, and its final state." },
    model: { ...NAME, default: 'gpt-5.5', description: "The judge's model." },
    route: { enum: Object.keys(ROUTES) as [RouteName], default: 'chat', description: "The judge's route." },
    temperature,
    reasoning_effort,
    max_output_tokens,
    service_tier,
    ...CONNECTION_OPTIONS,
  },
} as const;

type Written = Static<typeof RubricSchema>;

export type Rubric = Written & Required<Pick<Written, 'kind' | 'model'>>;

export function parseRubric(document: unknown, where: string): Rubric {
  refuseNewerFormat(document, where);
  refuseLiteralKey(asObject(document));
  const rubric = { kind: 'pass_fail', model: 'gpt-5.5', ...parseAs(RubricSchema, document, where) } satisfies Rubric;
  const scaleParts = [rubric.anchors, rubric.passMark].filter((part) => part !== undefined).length;
  if (scaleParts !== (rubric.kind === 'scale' ? 2 : 0)) {
    throw new InputError(
      `${where}: "kind: scale", "anchors" (for 1 to 5) and "passMark" go together. Give all three, or none.`,
    );
  }
  return rubric;
}

export async function readRubric(path: string): Promise<Rubric> {
  return parseRubric(await readDocument(path), path);
}
