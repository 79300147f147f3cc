// One case as a rater sees it.

import { existsSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { asArray, asObject, asStrings, asText, type JsonObject, leaves, toList } from '../core/json.ts';
import type { DatasetCase } from '../dataset/identity.ts';
import { withImages } from '../dataset/images.ts';
import type { Rubric } from '../judge/rubric.ts';
import { stepsFrom, toMessages } from '../model/messages.ts';
import type { ExpectedField, Screen } from '../model/rating.ts';
import type { Step, Transcript } from '../model/transcript.ts';
import { isPicture } from '../text/display.ts';
import { sameText } from '../text/fold.ts';
import { fieldSchema } from './apply.ts';
import { questionFingerprint } from './saved-page.ts';

/** The answers to rate, and the run that led to a single one. */
export interface Shown {
  answers: string[];
  transcript?: Transcript;
}

export interface ScreenContext {
  dataset: string;
  itemSchema: JsonObject;
  /** The fields of `item` that hold what is expected. */
  expected: readonly string[];
  rubric?: Rubric;
}

const IMAGE_FILE = /^(?!https?:).*\.(png|jpe?g|webp|gif)$/i;
/** The answers are shown by themselves, and a field such as `model_a` would give a side away. */
const ANSWER_FIELD = /^output_text$|^(output|model|provider|system)_[ab]$/;

function isImage(value: unknown): value is string {
  return typeof value === 'string' && isPicture(value);
}

function withoutImages(_: string, value: unknown): unknown {
  return isImage(value) ? '…' : value;
}

/** The item with each picture that lies beside the dataset in place of its name. */
function itemWithImages(entry: DatasetCase, dataset: string): JsonObject {
  const fields = Object.entries(entry.row.item).flatMap(([name, value]) =>
    typeof value === 'string' && IMAGE_FILE.test(value) && existsSync(resolve(dirname(dataset), value)) ? name : [],
  );
  return (withImages([entry], fields, dataset)[0] as DatasetCase).row.item;
}

function toExpectedField(name: string, entry: DatasetCase, itemSchema: JsonObject): ExpectedField {
  const schema = fieldSchema(name, entry.row.item, itemSchema);
  return {
    name,
    choices: Array.isArray(schema.enum) ? schema.enum.map(asText) : undefined,
    needed: entry.row.item[name] === undefined && asStrings(itemSchema.required).includes(name),
    isJson: toList(schema.type).includes('object'),
  };
}

/** What led to the answer. A lone question is already shown as the input. */
function stepsBefore({ row }: DatasetCase, { answers, transcript }: Shown): Step[] {
  const asked = stepsFrom(asArray(row.item.messages));
  const later = (row.follow_ups ?? []).map((text): Step => ({ type: 'message', role: 'user', text: asText(text) }));
  const ran = transcript?.steps ?? [];
  const steps = ran.some((step) => step.type === 'message' && step.role === 'user')
    ? [...ran]
    : [...asked, ...ran, ...(ran.length > 1 ? [] : later)];
  const answer = steps.findLastIndex(
    (step) => step.type === 'message' && step.role === 'assistant' && sameText(step.text, answers[0] ?? ''),
  );
  if (answer >= 0 && answer >= steps.length - later.length - 1) steps.splice(answer, 1);
  const said = steps.filter((step) => step.type === 'call' || step.role !== 'system');
  const onlyInput = Object.keys(row.item).some((name) => typeof row.item[name] === 'string');
  return said.length === 1 && said[0]?.type === 'message' && onlyInput && later.length === 0 ? [] : said;
}

export function buildScreen(entry: DatasetCase, shown: Shown, context: ScreenContext): Screen {
  const { id, row } = entry;
  const { dataset, itemSchema, expected, rubric } = context;
  const item = itemWithImages(entry, dataset);
  const steps = stepsBefore(entry, shown);
  const isInput = ([name, value]: [string, unknown]): boolean =>
    !expected.includes(name) &&
    !ANSWER_FIELD.test(name) &&
    !isImage(value) &&
    value !== '' &&
    !(name === 'messages' && stepsFrom(asArray(value)).length > 0);
  // A judge that reads the whole run needs it in the label.
  const keepsRun = shown.transcript && (rubric?.transcript || steps.length > 0);
  return {
    subject: {
      case_id: id,
      asked: questionFingerprint(row, expected),
      answers: shown.answers,
      messages: keepsRun ? toMessages(shown.transcript?.steps ?? []) : undefined,
      expected: Object.fromEntries(expected.map((name) => [name, asText(asObject(row.item)[name])])),
    },
    input: Object.entries(item)
      .filter(isInput)
      .map(([name, value]) => ({
        name,
        text: typeof value === 'string' ? value : JSON.stringify(value, withoutImages, 2),
      })),
    images: [...new Set(leaves(item).filter(isImage))],
    steps,
    criteria: toList(row.rubric ?? (rubric ? undefined : row.expected_behavior)),
    fields: expected.map((name) => toExpectedField(name, entry, itemSchema)),
  };
}
