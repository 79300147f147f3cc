import { asObject, asString, asText, type JsonObject, leaves, toList, valueAt } from '../../core/json.ts';
import type { Case } from '../../model/case.ts';
import { detectLanguage, type TextLanguage } from '../../text/language.ts';

const CODES: Record<TextLanguage, string> = { persian: 'fa', arabic: 'ar', english: 'en', none: 'none' };

/** Of the variables, only those that reached the prompt: an expected answer may be in another language. */
function findInput(vars: JsonObject, prompt: string): string {
  const named = asString(asObject(vars.item).input ?? vars.input);
  if (named !== undefined) return named;
  const texts = leaves(vars).filter((leaf): leaf is string => typeof leaf === 'string' && !leaf.startsWith('data:'));
  const sent = texts.filter((text) => prompt.includes(text) || prompt.includes(JSON.stringify(text).slice(1, -1)));
  return (sent.length > 0 ? sent : texts).join('\n');
}

/** The `FIELD=VALUE` of each slice that a row is in. A list puts it in several. */
export function readSlices(
  row: JsonObject,
  vars: JsonObject,
  { risk, tags }: Case,
  fields: readonly string[],
): string[] {
  const places = [{ risk_level: risk, tags }, vars, vars.item, asObject(row.testCase).metadata];
  return fields.flatMap((field) => {
    const given = places.map((place) => valueAt(place, field)).find((value) => (value ?? '') !== '');
    const value =
      given ?? (field === 'language' ? CODES[detectLanguage(findInput(vars, asText(asObject(row.prompt).raw)))] : []);
    return toList(value).map((each) => `${field}=${asText(each).trim()}`);
  });
}
