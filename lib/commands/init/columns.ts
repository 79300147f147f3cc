// Which columns of the user's table are the input and the expected answer, and which check fits those answers.
import { InputError } from '../../core/errors.ts';
import { asText, isObject, type JsonObject, tryJson } from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';
import { looksLikeLabel } from '../../dataset/lint/lint.ts';
import type { DatasetCase } from '../../dataset/load.ts';
import { nameIn } from '../../dataset/read/conform.ts';
import { listSome } from '../../text/display.ts';
import { fold } from '../../text/fold.ts';
import { foldValues } from '../../text/phrases.ts';

/** In English, Persian and Arabic, spelt as `fold` spells. */
const INPUT_WORDS =
  /input|question|text|ticket|message|prompt|query|request|متن|س[ؤو]ال|پرسش|پیام|ورودی|تیکت|درخواست|رسال[ةه]|^(?:ال)?نص|مدخل/;
const ID_WORDS = /(?:^|[_ ])(?:id|no|number)$|^#$|ردیف|شماره|شناسه|رقم/;
/** A label is a word or three, and a fact that an answer must hold is hardly longer. */
const MOST_WORDS = { label: 3, phrase: 6 };

export type CheckKind = 'equals' | 'contains' | 'json' | 'factuality';

export interface ChosenColumns {
  input: string;
  /** Absent when each row has its own assertions. */
  expected?: string;
  check?: CheckKind;
}

function chooseColumn(
  flag: string,
  what: string,
  given: string | undefined,
  names: readonly string[],
  guesses: readonly string[][],
): string {
  const found = given === undefined ? guesses.find((some) => some.length > 0) : [nameIn(names, given) ?? []].flat();
  const [name, rival] = found ?? [];
  if (name !== undefined && rival === undefined) {
    if (/[.'"[\]{}]/.test(name))
      throw new InputError(
        `A suite cannot name the column "${name}", because of its dot, quote or bracket. Rename it.`,
      );
    return name;
  }
  if (given !== undefined) throw new InputError(`The table has no column "${given}". ${suggest(given, names)}`);
  const choices = listSome(
    (found?.length ? found : names).map((each) => `"${each}"`),
    20,
  );
  throw new InputError(`It is not clear which column is ${what}: ${choices}. Name it with ${flag} COLUMN.`);
}

function chooseCheck(answers: readonly string[]): CheckKind {
  if (answers.every((answer) => isObject(tryJson(answer)))) return 'json';
  const longest = Math.max(...answers.map((answer) => answer.trim().split(/\s+/).length));
  // An answer that names every label would hold the right one too.
  const areLabels =
    new Set(answers.map(foldValues)).size < answers.length && answers.some((answer) => /\p{L}/u.test(answer));
  if (areLabels && longest <= MOST_WORDS.label) return 'equals';
  return longest <= MOST_WORDS.phrase ? 'contains' : 'factuality';
}

export function chooseRoles(path: string, cases: readonly DatasetCase[], given: Partial<ChosenColumns>): ChosenColumns {
  const items: JsonObject[] = cases.map(({ row }) => row.item);
  const names = [...new Set(items.flatMap(Object.keys))];
  const others = names.filter((name) => name !== given.expected && !ID_WORDS.test(fold(name)));
  const unlabelled = others.filter((name) => !looksLikeLabel(name));
  const wordy = unlabelled.filter((name) => items.some((item) => /\S\s+\S/.test(asText(item[name]))));
  const named = unlabelled.filter((name) => INPUT_WORDS.test(fold(name)));
  const input = chooseColumn('--input', 'the input', given.input, names, [
    named.filter((name) => wordy.includes(name)),
    named,
    wordy,
    unlabelled,
  ]);
  if (given.expected === undefined && cases.every(({ row }) => row.assert?.length)) return { input };
  const rest = others.filter((name) => name !== input);
  const expected = chooseColumn('--expected', 'the expected answer', given.expected, names, [
    rest.filter(looksLikeLabel),
    rest,
  ]);
  const blank = cases.find(({ row }) => asText(row.item[expected] ?? '').trim() === '');
  if (blank)
    throw new InputError(
      `${path}:${blank.line}: "${expected}" is empty, so nothing could check that row. Fill it in, or delete the row.`,
    );
  return { input, expected, check: given.check ?? chooseCheck(items.map((item) => asText(item[expected]))) };
}
