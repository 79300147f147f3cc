import { Ajv, type ErrorObject, type ValidateFunction } from 'ajv';
import type { Static } from 'typebox';
import { shorten } from '../text/display.ts';
import { InputError, problemList } from './errors.ts';
import { asArray, asObject, asText } from './json.ts';
import { suggest } from './nearest.ts';

// `verbose` puts the bad value in each error.
export const AJV_OPTIONS = { allErrors: true, verbose: true, strict: false, logger: false } as const;
// The pack's own schemas are checked by its tests, so no start-up time goes on checking them again.
const ownAjv = new Ajv({ ...AJV_OPTIONS, validateFormats: false, validateSchema: false, meta: false });

/** Enough of a bad value to recognise it. */
const SHOWN_LENGTH = 80;

export type Validator = (value: unknown) => string[];

function describe(error: ErrorObject): string {
  const path = error.instancePath.slice(1).replaceAll('/', '.');
  const inside = (name: unknown): string => (path ? `${path}.${name}` : String(name));
  const got = `got ${shorten(asText(JSON.stringify(error.data)), SHOWN_LENGTH)}`;
  const subject = path ? `"${path}"` : 'the value';
  switch (error.keyword) {
    case 'additionalProperties': {
      const name = String(error.params.additionalProperty);
      const known = Object.keys(asObject(error.parentSchema?.properties));
      return `"${inside(name)}" is unknown. ${suggest(name, known)}`.trim();
    }
    case 'required':
      return `"${inside(error.params.missingProperty)}" is missing`;
    case 'enum':
      return `${subject} must be one of ${asArray(error.params.allowedValues).map(asText).join(', ')}; ${got}`;
    case 'const':
      return `${subject} must be ${asText(error.params.allowedValue)}; ${got}`;
    default:
      return `${subject} ${error.message?.replaceAll(/,(?=\w)/g, ' or ')}; ${got}`;
  }
}

export function problemsFound(validate: ValidateFunction, value: unknown): string[] {
  if (validate(value)) return [];
  const errors = (validate.errors ?? []).filter((error) => error.keyword !== 'anyOf' && error.keyword !== 'if');
  // A union gives one error for each branch. "Wrong type" is dropped when another branch has a more exact complaint.
  const telling = errors.filter(
    (error) =>
      error.keyword !== 'type' ||
      !errors.some(
        (other) => other.keyword !== 'type' && `${other.instancePath}/`.startsWith(`${error.instancePath}/`),
      ),
  );
  return [...new Set(telling.map(describe))];
}

/** What is wrong with a value under one of the pack's own schemas. Ajv compiles each schema once. */
export function problemsUnder(schema: object, value: unknown): string[] {
  return problemsFound(ownAjv.compile(schema), value);
}

export function parseAs<const Schema extends object>(schema: Schema, value: unknown, where: string): Static<Schema> {
  const problems = problemsUnder(schema, value);
  if (problems.length === 1) throw new InputError(`${where}: ${problems[0]}`);
  if (problems.length > 1) throw problemList(`${where}:`, problems);
  return value as Static<Schema>;
}

export const STRING = { type: 'string' } as const;
export const NAME = { type: 'string', minLength: 1 } as const;
export const STRINGS = { type: 'array', items: STRING } as const;
export const ONE_OR_MORE = { anyOf: [STRING, STRINGS] } as const;
export const BOOLEAN = { type: 'boolean' } as const;
export const AMOUNT = { type: 'number', minimum: 0 } as const;
export const SHARE = { type: 'number', minimum: 0, maximum: 1 } as const;
export const COUNT = { type: 'integer', minimum: 1 } as const;
export const OBJECT = { type: 'object', additionalProperties: true } as const;
