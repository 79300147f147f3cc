// A row's corrected fields, worked out from their original values and the corrections that stand.
import { asObject, asText, type JsonObject, mapValues, withoutUndefined } from '../core/json.ts';
import { compileSchema } from '../core/user-schema.ts';
import type { Row } from '../dataset/row.ts';
import { byRank, raterName, readVotes, type Vote } from '../dataset/votes.ts';
import { quote } from '../text/display.ts';
import { sameText } from '../text/fold.ts';
import { correctedFields, correctionFaults, type DatasetReading } from './apply.ts';

/** What each corrected field held at first. The history has null for one that the row lacked. */
export function originalItem(row: Row): JsonObject {
  const kept = Object.assign({}, ...(row.earlier_reviews ?? []).map(({ original_item }) => asObject(original_item)));
  return mapValues(kept, (value) => value ?? undefined);
}

/** The value that they all give, or undefined with a warning. */
function agreedText(name: string, votes: readonly Vote[], warn: (message: string) => void): string | undefined {
  const [text = '', ...others] = votes.map(({ corrections }) => corrections?.[name] ?? '').sort();
  if (others.every((other) => sameText(other, text))) return text;
  const who = votes.map((vote) => `${raterName(vote)}: ${quote(vote.corrections?.[name], 40)}`);
  warn(`its raters corrected "${name}" in different ways (${who.join(', ')}). Write the right one in the dataset`);
  return undefined;
}

/** The field after the decisions, and after the raters' corrections of what those left. */
function correctionTexts(name: string, original: string, row: Row, warn: (message: string) => void): [string, string] {
  const votes = readVotes(row).filter(({ corrections }) => corrections?.[name] !== undefined);
  const { decisions = [], proposals = [] } = Object.groupBy(votes, ({ round }) =>
    round === undefined ? 'proposals' : 'decisions',
  );
  const decided = byRank(decisions).reduce(
    (text, equals, rank, all) => agreedText(name, equals, rank === all.length - 1 ? warn : () => {}) ?? text,
    original,
  );
  const proposed = ({ corrections }: Vote): string => corrections?.[name] ?? '';
  const isOverruled = (vote: Vote): boolean =>
    decisions.some(({ corrected_from }) => sameText(corrected_from?.[name] ?? '', proposed(vote)));
  let [text, waiting] = [decided, proposals];
  // A rater may have been shown another's correction, and have corrected that in turn.
  for (;;) {
    const next = waiting.filter(
      (vote) => !isOverruled(vote) && sameText(vote.corrected_from?.[name] ?? original, text),
    );
    waiting = waiting.filter((vote) => !next.includes(vote));
    const agreed = next.length > 0 ? agreedText(name, next, warn) : undefined;
    if (agreed === undefined) break;
    text = agreed;
  }
  for (const value of new Set(waiting.map(proposed)))
    if (!sameText(value, text))
      warn(`"${name}" has changed since it was rated, so the correction ${quote(value, 40)} was not applied`);
  return [decided, text];
}

/** The row's item as its history has it, and why any correction is not in it. */
export function correctedItem(row: Row, target: DatasetReading): { item: JsonObject; warnings: string[] } {
  const warnings: string[] = [];
  const original = originalItem(row);
  const texts = mapValues(original, (value, name) =>
    correctionTexts(name, asText(value), row, (why) => warnings.push(why)),
  );
  const first = { ...row.item, ...original };
  const [decided = {}, proposed = {}] = ([0, 1] as const).map((stage) =>
    correctedFields(
      first,
      mapValues(texts, (each) => each[stage]),
      target.itemSchema,
    ),
  );
  // A field that reads as it does now keeps its present form and type.
  const itemWith = (values: JsonObject): JsonObject =>
    withoutUndefined(
      mapValues({ ...first, ...values }, (value, name) =>
        sameText(asText(value), asText(row.item[name])) ? row.item[name] : value,
      ),
    );
  const validate = compileSchema(target.itemSchema, 'The schema', 'dataset');
  const known = [...correctionFaults(first, decided, target), ...validate(itemWith(decided))];
  const faults = [...correctionFaults(first, proposed, target), ...validate(itemWith(proposed))].filter(
    (fault) => !known.includes(fault),
  );
  warnings.push(...faults.map((fault) => `its correction was not applied: ${fault}`));
  return { item: itemWith(faults.length > 0 ? decided : proposed), warnings };
}
