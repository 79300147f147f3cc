import { relative } from 'node:path';
import type { TestCase } from 'promptfoo';
import { announceOnce } from '../../core/announce.ts';
import { InputError } from '../../core/errors.ts';
import { suitePath } from '../../core/files.ts';
import { leaves, toList, withoutUndefined } from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';
import { NAME, ONE_OR_MORE, parseAs } from '../../core/validate.ts';
import { loadDrafts } from '../../dataset/drafts.ts';
import { formerCaseVersion } from '../../dataset/identity.ts';
import { withImages } from '../../dataset/images.ts';
import { type DatasetCase, loadDataset } from '../../dataset/load.ts';
import { awaitsReview, recordedSample } from '../../dataset/row.ts';
import { followUpTexts } from '../../dataset/turns.ts';
import { isolate, oneLine, plural } from '../../text/display.ts';
import { turnAssertions } from './turn-checks.ts';

export const OptionsSchema = {
  type: 'object',
  additionalProperties: false,
  required: ['file'],
  properties: {
    file: {
      ...NAME,
      description: 'The dataset: JSONL, JSON, YAML, CSV, TSV or XLSX. `NAME.xlsx#Sheet` names a sheet.',
    },
    schema: { ...NAME, description: 'A JSON Schema for `item`. Each bad row is reported before any call.' },
    idField: { ...NAME, description: 'The field that names each case, or `none`.' },
    tags: { ...ONE_OR_MORE, description: 'Load only the rows that have one of these.' },
    images: { ...ONE_OR_MORE, description: 'Fields of `item` with the path of a picture. Each becomes a `data:` URL.' },
  },
} as const;

/**
 * Promptfoo leaves text nested in a variable alone, with one exception: it rewrites a leading `file://` while it
 * loads the tests. So an item with such text is given as one JSON string, which `transformVars` parses later.
 */
function variables({ row }: DatasetCase): Pick<TestCase, 'vars' | 'options'> {
  const options = withoutUndefined({ repeat: row.repeat });
  if (!leaves(row.item).some((leaf) => typeof leaf === 'string' && leaf.startsWith('file://')))
    return { vars: { item: row.item }, options };
  return {
    vars: { item: { json: JSON.stringify(row.item) } },
    options: { ...options, transformVars: '({ item: JSON.parse(vars.item.json) })' },
  };
}

function testCase(entry: DatasetCase, file: string, position: string, shared: object): TestCase {
  const {
    item: _item,
    id: _id,
    trace: _trace,
    repeat: _repeat,
    assert = [],
    follow_ups,
    threshold,
    risk_level = 'low',
    ...fields
  } = entry.row;
  const why = fields.expected_behavior ? ` ${isolate(oneLine(fields.expected_behavior, 120))}` : '';
  const identity = {
    case_id: entry.id,
    former_case_id: entry.formerId,
    case_version: entry.version,
    former_case_version: formerCaseVersion(entry),
    case_position: position,
  };
  return {
    description: `${entry.id} [${risk_level} risk]${why}`,
    ...variables(entry),
    assert: [...assert, ...turnAssertions(entry.row, `${file}:${entry.line}`)] as TestCase['assert'],
    ...withoutUndefined({ threshold }),
    metadata: withoutUndefined({
      ...fields,
      follow_ups: follow_ups && followUpTexts(follow_ups),
      ...identity,
      risk_level,
      sample: recordedSample(entry.row),
      ...shared,
    }),
  };
}

function noCaseTagged(tags: readonly string[], known: Iterable<string>, where: string): InputError {
  return new InputError(
    `No case in ${where} has the tag ${tags.join(' or ')}. ${suggest(tags[0] ?? '', new Set(known))}`.trim(),
  );
}

/**
 * A Promptfoo test generator over a dataset. Promptfoo does not tell a generator where the suite is, so it is given
 * the suite's folder: `export default casesFrom(import.meta.dirname)`.
 */
export function casesFrom(suiteFolder: string): (config: unknown) => Promise<TestCase[]> {
  return async (config) => {
    const options = parseAs(OptionsSchema, config ?? {}, 'tests.config');
    const locate = (path: string): string => relative('.', suitePath(suiteFolder, path));
    const file = locate(options.file);
    const own = await loadDataset(file, { schema: options.schema && locate(options.schema), idField: options.idField });
    // A draft that was moved into the dataset may still be in its own file too.
    const all = [...own, ...(await loadDrafts(file)).filter(({ id }) => !own.some((entry) => entry.id === id))];
    const tags = toList(options.tags)
      .flatMap((tag) => tag.toLowerCase().split(/\s*,\s*/))
      .filter(Boolean);
    const tagged = all.filter(({ row }) => tags.length === 0 || tags.some((tag) => row.tags?.includes(tag)));
    if (tagged.length === 0)
      throw noCaseTagged(
        tags,
        all.flatMap(({ row }) => row.tags ?? []),
        file,
      );

    const cases = withImages(
      tagged.filter(({ row }) => !awaitsReview(row)),
      toList(options.images),
      file,
    );
    const waiting = tagged.length - cases.length;
    const held = `${file}: ${plural(waiting, 'mined or drafted row')} left out until reviewed. See "avalai-eval review --help".`;
    if (cases.length === 0) throw new InputError(held);
    if (waiting > 0) announceOnce(held);
    const shared = {
      suite_folder: relative('.', suiteFolder) || '.',
      dataset: relative(suiteFolder, file),
      awaiting_review: waiting || undefined,
    };
    return cases.map((entry, index) => testCase(entry, file, `${index + 1}/${cases.length}`, shared));
  };
}
