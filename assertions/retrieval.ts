import { InputError } from '../lib/core/errors.ts';
import { asObject, asText, toList } from '../lib/core/json.ts';
import { BOOLEAN, SHARE } from '../lib/core/validate.ts';
import { type Check, gradeFaults } from '../lib/model/check.ts';
import { type Assertion, combine, defineAssertion } from '../lib/promptfoo/plugin/assertion.ts';
import { nothingToCheck } from '../lib/promptfoo/plugin/options.ts';
import { citationsIn } from '../lib/text/citations.ts';
import { percent, quote } from '../lib/text/display.ts';
import { foldWords } from '../lib/text/fold.ts';
import { abstains } from '../lib/text/wording.ts';

const IDS = { type: ['array', 'string', 'number'] } as const;

export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    relevant: { ...IDS, description: 'Ids, or documents with an `id`.' },
    retrieved: {
      ...IDS,
      description:
        "The same. By default the provider's `metadata.retrieved`. With none, the answer must say that it does not know.",
    },
    minPrecision: { ...SHARE, description: 'The floor for `retrieval_precision` (0).' },
    minRecall: { ...SHARE, description: 'The floor for `retrieval_recall` (1).' },
    citations: {
      ...BOOLEAN,
      description: 'The answer cites a source, as `[id]`, `(id)` or a link, and only retrieved ones.',
    },
  },
} as const;

/** Ids, given as themselves or as documents with an `id`. */
function readIds(list: unknown): string[] {
  const ids = toList(list).map((entry) =>
    typeof entry === 'object' ? (asObject(entry).id ?? asObject(entry).source_id) : entry,
  );
  if (ids.includes(undefined)) throw new InputError('Each retrieved or relevant document needs an "id".');
  return [...new Set(ids.map((id) => foldWords(asText(id))).filter(Boolean))];
}

/** The share of the ids in `among` that are also `within`. `others` says what the rest are. */
function shareCheck(
  metric: string,
  among: readonly string[],
  within: readonly string[],
  least: number,
  others: string,
): Check[] {
  if (among.length === 0) return [];
  const outside = among.filter((id) => !within.includes(id));
  const score = (among.length - outside.length) / among.length;
  return [
    {
      metric,
      score,
      ...gradeFaults(
        score < least
          ? [`Expected at least ${percent(least)}, got ${percent(score)}; ${others}: ${quote(outside)}`]
          : [],
        percent(score),
      ),
    },
  ];
}

/** Checks what was retrieved, what the answer cites, and that it abstains when nothing was retrieved. */
export const retrieval: Assertion = defineAssertion(
  'retrieval',
  OptionsSchema,
  ({ output, metadata, unfinished }, options) => {
    const { minPrecision = 0, minRecall = 1, citations } = options;
    const found = options.retrieved ?? metadata.retrieved;
    if (found === undefined)
      throw new InputError(
        'Nothing says what was retrieved. Set "retrieved", or have your provider return metadata.retrieved.',
      );
    const retrieved = readIds(found);
    const relevant = options.relevant === undefined ? undefined : readIds(options.relevant);
    if (!relevant && (options.minPrecision !== undefined || options.minRecall !== undefined || !citations)) {
      throw new InputError('"retrieval" needs "relevant" to measure precision and recall, or "citations: true".');
    }
    // With no relevant document precision is always 0, which says something only against a floor.
    const measurable = relevant && (relevant.length > 0 || minPrecision > 0);
    const checks = measurable
      ? [
          ...shareCheck('retrieval_precision', retrieved, relevant, minPrecision, 'not relevant'),
          ...shareCheck('retrieval_recall', relevant, retrieved, minRecall, 'not retrieved'),
        ]
      : [];
    const cited = citationsIn(output, [...retrieved, ...(relevant ?? [])]);
    const abstained = abstains(output) && cited.length === 0 && !unfinished;
    if (retrieved.length === 0)
      checks.push({
        metric: 'abstention',
        ...gradeFaults(
          abstained ? [] : [`Expected the answer to say that it does not know, got ${quote(output)}`],
          'Abstained',
        ),
      });
    if (citations) {
      const mayAbstain = !retrieved.some((id) => relevant?.includes(id) ?? true);
      const absent =
        cited.length === 0 && !(mayAbstain && abstained)
          ? [`Expected a citation such as [${retrieved[0] ?? 'id'}], got ${quote(output)}`]
          : [];
      const stray = cited
        .filter((id) => !retrieved.includes(id))
        .map((id) => `The answer cites ${quote(id)}, which was not retrieved`);
      const cut = unfinished ? [`Expected a whole answer, but ${unfinished}`] : [];
      checks.push({ metric: 'citations', ...gradeFaults([...cut, ...absent, ...stray], 'Holds') });
    }
    if (checks.length === 0) throw nothingToCheck('retrieval', ['relevant']);
    return combine(checks);
  },
);
