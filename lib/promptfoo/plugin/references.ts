import type { CallApiContextParams } from 'promptfoo';
import { InputError } from '../../core/errors.ts';
import { asObject, asObjects, asString, isObject, type JsonObject, leaves, valueAt } from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';
import { isSlipFor } from '../../text/slips.ts';

const PATH = String.raw`(?:\.[\p{L}\p{N}_]+|\[[^\]]+\])`;
const LOOKUP = new RegExp(String.raw`^\{\{\s*(\w+)(${PATH}*)\s*\}\}$`, 'u');
const ITEM_FIELD = /(?<![\w.])item(?:\.[\p{L}\p{N}_]+(?![\p{L}\p{N}_(])|\[(?:\d+|'[^']*'|"[^"]*")\])+/gu;

function lacking(path: string, vars: JsonObject, user: string): InputError {
  const fields = isObject(vars.item) ? Object.keys(vars.item).map((name) => `item.${name}`) : Object.keys(vars);
  return new InputError(
    `${user} refers to ${path}, which this row lacks. Add it to the row, or fix the name. ${suggest(path, fields)}`.trim(),
  );
}

/** Whether `{{name}}` was meant to reach the row. Any other may be text, as in a check for an unrendered template. */
function isMeantForRow(name: string, vars: JsonObject): boolean {
  const names = ['item', ...Object.keys(vars), ...Object.keys(asObject(vars.item))];
  return names.some((known) => isSlipFor(name, known));
}

/** What the row holds, with its type, when the text is exactly `{{item.some.path}}`. Any other text stays as it is. */
export function lookUp(text: string, vars: JsonObject): unknown {
  const [, root, rest = ''] = LOOKUP.exec(text) ?? [];
  if (root !== undefined && isMeantForRow(root, vars)) {
    const value = valueAt(vars, root + rest);
    if (value === undefined) throw lacking(root + rest, vars, 'The assertion');
    return value;
  }
  const inside = [...text.matchAll(/\{\{\s*(\w+)/g)].map(([, name = '']) => name);
  if (inside.some((name) => name === 'item' || Object.hasOwn(vars, name)))
    throw new InputError(`"${text}" is not a lookup. Write exactly '{{item.field}}', with nothing around it.`);
  return text;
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
  // Catches {{ticket}} written for {{item.ticket}}. A prompt with blocks or comments is skipped: they may define or hide a name.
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
