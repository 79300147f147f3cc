// A JSON Schema that a user wrote, by hand or with Pydantic or Zod.
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import ajvFormats from 'ajv-formats';
import { fullFormats } from 'ajv-formats/dist/formats.js';
import { InputError, messageOf } from './errors.ts';
import {
  asArray,
  asObject,
  isLongNumber,
  isObject,
  isTooDeep,
  type JsonObject,
  leaves,
  mapLeaves,
  mapValues,
  toList,
} from './json.ts';
import { didYouMean } from './nearest.ts';
import { AJV_OPTIONS, problemsFound, type Validator } from './validate.ts';

/**
 * A `suite`'s schema grades, so a keyword that would check nothing is refused. A `program` made its schema for its own
 * validator, which may know more keywords and take a time with no zone. A `dataset`'s formats only describe its rows.
 */
export type SchemaOwner = 'suite' | 'program' | 'dataset';

const words = (text: string): string[] => text.split(' ');
const ONE_SCHEMA = words(
  'items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames not if then else prefixItems allOf anyOf oneOf',
);
const NAMED_SCHEMAS = words('properties patternProperties dependentSchemas dependencies $defs defs definitions');
const FOR_TYPE: Record<string, string[]> = {
  string: words('minLength maxLength pattern formatMinimum formatMaximum'),
  number: words('minimum maximum exclusiveMinimum exclusiveMaximum multipleOf'),
  array: words(
    'items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems contains minContains maxContains',
  ),
  object: words(
    'properties patternProperties additionalProperties unevaluatedProperties propertyNames required minProperties maxProperties dependentRequired dependentSchemas dependencies',
  ),
};
const KEYWORDS = [
  ...words(
    'type nullable enum const format $ref $id $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor',
  ),
  ...ONE_SCHEMA,
  ...NAMED_SCHEMAS,
  ...Object.values(FOR_TYPE).flat(),
];
/** These describe a value and limit nothing. */
const NOTES =
  /^(x-.*|\$schema|\$comment|id|title|(markdown|enum)?[dD]escriptions?|default|examples?|deprecated|readOnly|writeOnly|discriminator|propertyOrdering|errorMessage|externalDocs|content(Encoding|MediaType|Schema))$/;
/** Pydantic's names for any text, and for formats that have a standard name. */
const FREE_TEXT = words('path file-path directory-path enum');
const SYNONYMS: Record<string, string> = { base64: 'byte', guid: 'uuid', 'multi-host-uri': 'uri' };

/** The schema inside a response format or a tool, as OpenAI and Anthropic wrap it. */
function unwrapped(schema: JsonObject): JsonObject {
  const isWrapper = !schema.properties && [undefined, 'json_schema', 'function'].includes(schema.type as string);
  const inner = words('response_format format json_schema schema function parameters input_schema')
    .map((key) => schema[key])
    .find(isObject);
  return isWrapper && inner ? unwrapped(inner) : schema;
}

/** The keywords that Ajv is to check in one schema. `refuse` is told of each that would check nothing. */
function checkable(written: JsonObject, owner: SchemaOwner, refuse: (problem: string) => void): JsonObject {
  const types = toList(written.type).map((type) => String(type).toLowerCase());
  const schema: JsonObject = {};
  for (const [key, value] of Object.entries(written)) {
    const [needs] = Object.entries(FOR_TYPE).find(([, keys]) => keys.includes(key)) ?? [];
    if (!KEYWORDS.includes(key)) {
      if (!NOTES.test(key))
        refuse(`"${key}" is no keyword. ${didYouMean(key, KEYWORDS) || `Take it out, or name it "x-${key}".`}`);
    } else if (needs && types.length > 0 && !types.some((type) => type.replace('integer', 'number') === needs))
      refuse(`"${key}" checks nothing on the type ${types.join(' or ')}. Take it out, or change the type.`);
    else schema[key] = value;
  }
  if (types.length > 0) schema.type = types;
  else delete schema.nullable;
  // OpenAPI 3.0 makes a limit exclusive with a switch beside it.
  for (const [limit, exclusive] of [
    ['minimum', 'exclusiveMinimum'],
    ['maximum', 'exclusiveMaximum'],
  ] as const)
    if (typeof schema[exclusive] === 'boolean') schema[exclusive] = schema[exclusive] ? schema[limit] : undefined;
  if (leaves([schema.const, schema.enum]).some((value) => Number.isInteger(value) && !Number.isSafeInteger(value)))
    refuse(
      '"const" or "enum" has a number too long to compare exactly. Check it with "fields" or "arguments", in quotes.',
    );
  return { ...schema, format: checkableFormat(schema, owner, refuse) };
}

function checkableFormat(
  { format, pattern }: JsonObject,
  owner: SchemaOwner,
  refuse: (problem: string) => void,
): unknown {
  if (typeof format !== 'string' || owner === 'dataset' || FREE_TEXT.includes(format)) return undefined;
  if (owner === 'program' && /^(date-)?time$/.test(format)) return `iso-${format}`;
  const name = SYNONYMS[format] ?? format.replace(/^uuid\d$/, 'uuid');
  // Zod spells out each format as a pattern, which may allow what the standard format does not.
  if (pattern !== undefined && (/time$/.test(name) || !Object.hasOwn(fullFormats, name))) return undefined;
  if (Object.hasOwn(fullFormats, name)) return name;
  refuse(
    `the format "${format}" cannot be checked. ${didYouMean(format, Object.keys(fullFormats)) || 'Add a "pattern", or take it out.'}`,
  );
  return undefined;
}

/** Python takes escapes that a Unicode pattern of JavaScript does not, and has its own spelling of a few things. */
function regExp(source: string): RegExp {
  const pattern = source
    .replace(/^\(\?i\)/, '')
    .replaceAll('(?P<', '(?<')
    .replace(/\\(.)/gsu, (written, char: string) => {
      if ('AZz'.includes(char)) return char === 'A' ? '^' : '$';
      return /[a-zA-Z\d]/.test(char) ? written : `\\u{${char.codePointAt(0)?.toString(16)}}`;
    })
    .replace(/(?<=\\[wds])-(?!\])/g, '\\u{2d}');
  return new RegExp(pattern, source.startsWith('(?i)') ? 'iu' : 'u');
}

/** A double holds this many decimal digits. Beyond them, 19.99 / 0.01 is not whole. */
const DIGITS = 15;

function isMultiple(step: number, value: number): boolean {
  return Number.isInteger(step) ? value % step === 0 : Number.isInteger(Number((value / step).toPrecision(DIGITS)));
}

function compile(written: JsonObject, owner: SchemaOwner): Validator {
  let hasOldTuple = false;
  const prepare = (schema: unknown, path: string): unknown => {
    if (Array.isArray(schema)) return schema.map((each, index) => prepare(each, `${path}.${index}`));
    if (!isObject(schema)) return schema;
    hasOldTuple ||= asArray(schema.items).length > 0;
    const kept = checkable(schema, owner, (problem) => {
      if (owner === 'suite') throw new Error(path ? `at ${path.slice(1)}, ${problem}` : problem);
    });
    return mapValues(kept, (value, key) => {
      if (NAMED_SCHEMAS.includes(key))
        return mapValues(asObject(value), (each, name) => prepare(each, `${path}.${key}.${name}`));
      return ONE_SCHEMA.includes(key) ? prepare(value, `${path}.${key}`) : value;
    });
  };
  const schema = JSON.parse(JSON.stringify(prepare(unwrapped(written), '')));
  const ajv = new (hasOldTuple ? Ajv2019 : Ajv2020)({
    ...AJV_OPTIONS,
    // This refuses what has no effect where it stands, such as "then" with no "if".
    strictSchema: owner === 'suite',
    allowMatchingProperties: true,
    code: { regExp: Object.assign(regExp, { code: 'regExp' }) },
  });
  ajvFormats.default(ajv).removeKeyword('multipleOf');
  ajv.addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    validate: isMultiple,
    errors: false,
    error: { message: ({ schema: step }) => `must be multiple of ${step}` },
  });
  const validate = ajv.compile(schema);
  if (owner !== 'dataset') return (value) => problemsFound(validate, value);
  // A row keeps a long whole number as text, which may stand where the schema asks for either.
  return (value) => {
    const problems = problemsFound(validate, value);
    const asNumbers = (): unknown => mapLeaves(value, (leaf) => (isLongNumber(leaf) ? Number(leaf) : leaf));
    const subject = (problem: string): string => problem.split(' ', 1).join();
    const remaining = problems.length > 0 && !isTooDeep(value) ? problemsFound(validate, asNumbers()) : problems;
    return problems.filter((problem) => remaining.some((other) => subject(other) === subject(problem)));
  };
}

const compiled = new Map<string, Validator>();

export function compileSchema(schema: JsonObject, where: string, owner: SchemaOwner = 'suite'): Validator {
  const key = owner + JSON.stringify(schema);
  try {
    const validator = compiled.get(key) ?? compile(schema, owner);
    compiled.set(key, validator);
    return validator;
  } catch (error) {
    // The vendor takes such a schema, so it is no fault of a call.
    if (owner === 'program') return () => [];
    throw new InputError(`${where} is not a valid JSON Schema: ${messageOf(error)}`);
  }
}
