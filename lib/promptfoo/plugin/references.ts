import type { CallApiContextParams } from 'promptfoo';
import { InputError } from '../../core/errors.ts';
import {
  asObject,
  asObjects,
  asString,
  isObject,
  type JsonObject,
  leaves,
  mapLeaves,
  valueAt,
} from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';

const PATH = String.raw`(?:\.[\p{L}\p{N}_]+|\[[^\]]+\])`;
const LOOKUP = new RegExp(String.raw`^\{\{\s*(\w+)(${PATH}*)\s*\}\}$`, 'u');
const ITEM_FIELD = /(?<![\w.])item(?:\.[\p{L}\p{N}_]+(?![\p{L}\p{N}_(])|\[(?:\d+|'[^']*'|"[^"]*")\])+/gu;

function lacking(path: string, vars: JsonObject, user: string): InputError {
  const fields = Object.keys(asObject(vars.item)).map((name) => `item.${name}`);
  return new InputError(
    `${user} refers to ${path}, which this row lacks. Add it to the row, or mend the name. ${suggest(path, fields)}`.trim(),
  );
}

/** Replaces each value that is exactly `{{item.some.path}}` with what the row holds there, keeping its type. */
export function lookUp(config: unknown, vars: JsonObject): unknown {
  return mapLeaves(config, (leaf) => {
    if (typeof leaf !== 'string') return leaf;
    const [, root = '', rest = ''] = LOOKUP.exec(leaf) ?? [];
    if (root === 'item' || Object.hasOwn(vars, root)) {
      const value = valueAt(vars, root + rest);
      if (value === undefined) throw lacking(root + rest, vars, 'The assertion');
      return value;
    }
    if (/\{\{\s*item\b/.test(leaf))
      throw new InputError(`"${leaf}" is not a lookup. Write exactly '{{item.field}}', with nothing around it.`);
    return leaf;
  });
}

/** Fields that a template prints or loops over with no `if`, `default` or `or` to cover their absence. */
function neededFields(template: string): string[] {
  const live = template.replace(/\{%-?\s*raw[\s\S]*?endraw\s*-?%\}|\{#[\s\S]*?#\}/g, '');
  if (/\{%-?\s*(for|set)\s+item\b/.test(live)) return [];
  const tags = live.match(/\{\{[\s\S]*?\}\}|\{%[\s\S]*?%\}/g) ?? [];
  const isGuard = (tag: string): boolean => /\b(if|elif|or)\b|\|\s*(default|d)\b/.test(tag);
  const fieldsIn = (some: string[]): string[] => some.flatMap((tag) => tag.match(ITEM_FIELD) ?? []);
  const guarded = fieldsIn(tags.filter(isGuard));
  const conditional = live.match(/\{%-?\s*if\b[\s\S]*?endif\s*-?%\}/g) ?? [];
  const always = tags.filter((tag) => !isGuard(tag) && !conditional.some((block) => block.includes(tag)));
  return fieldsIn(always)
    .filter((path) => !guarded.includes(path))
    .map((path) => path.replace(/\.length$/, ''));
}

function assertionTemplates(assertions: unknown): unknown[] {
  return asObjects(assertions).flatMap((assertion) => [
    ...leaves(assertion.value),
    ...assertionTemplates(assertion.assert),
  ]);
}

/** Promptfoo renders a missing field as an empty string, which would then be sent, or graded against. */
export function refuseMissingFields(context: CallApiContextParams | undefined): void {
  if (!context?.test) return;
  const templates = [
    { user: 'The prompt', text: context.prompt?.function ? undefined : context.prompt?.raw },
    ...assertionTemplates(asObject(context.test).assert).map((text) => ({
      user: 'An assertion',
      text: asString(text),
    })),
  ];
  // {{ticket}} where {{item.ticket}} was meant. A block or a comment could define or hide the name.
  const prompt = templates[0]?.text ?? '';
  const bare =
    isObject(context.vars.item) && !/\{[%#]/.test(prompt) ? prompt.matchAll(/\{\{\s*([a-z]\w*)\s*\}\}/gi) : [];
  for (const [, name = ''] of bare)
    if (!Object.hasOwn(context.vars, name)) throw lacking(name, context.vars, 'The prompt');
  for (const { user, text } of templates) {
    const missing = text?.includes('item')
      ? neededFields(text).find((path) => (valueAt(context.vars, path) ?? undefined) === undefined)
      : undefined;
    if (missing) throw lacking(missing, context.vars, user);
  }
}
