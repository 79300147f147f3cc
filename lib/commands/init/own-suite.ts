// A suite around the user's own prompt or program, and their own table of cases.
import { existsSync } from 'node:fs';
import { join, parse } from 'node:path';
import { dump } from 'js-yaml';
import { InputError } from '../../core/errors.ts';
import { readText } from '../../core/files.ts';
import type { JsonObject } from '../../core/json.ts';
import { pathFrom } from '../../core/paths.ts';
import { loadDataset } from '../../dataset/load.ts';
import { type CheckKind, type ChosenColumns, chooseRoles } from './columns.ts';
import type { NewFile } from './files.ts';

const [FOLDER, PACK] = ['configs', 'package:promptfoo-avalai:'];
const DEFAULT_MODEL = 'gpt-5.5';
/** Nothing checks this row. It is there so that `coverage` can see what the prompt or the program sends. */
const FIRST_ROW = { case_id: 'hello', item: { input: 'Hello' } };
const CHECK_WORDS: Record<CheckKind, string> = {
  equals: 'the answer must equal it, because those are labels',
  contains: 'the answer must contain it, because those are short',
  json: 'the answer must be JSON with those fields',
  factuality: "a model compares the answer's facts with it, because those are long",
};

export interface OwnSuite extends Partial<ChosenColumns> {
  prompt?: string;
  command?: readonly string[];
  cases?: string;
  model?: string;
}

function lookUp(column: string): string {
  return /^[A-Za-z_]\w*$/.test(column) ? `{{item.${column}}}` : `{{item['${column}']}}`;
}

function defaultChecks({ expected, check }: ChosenColumns, model: string): JsonObject {
  if (expected === undefined) return {};
  const value = lookUp(expected);
  if (check === 'factuality')
    return {
      options: { provider: { id: `${PACK}Chat`, config: { model } } },
      assert: [{ type: check, metric: 'answer', value }],
    };
  const [name, option] = check === 'json' ? ['json', 'fields'] : ['text', check as string];
  return { assert: [{ type: 'javascript', value: PACK + name, metric: 'answer', config: { [option]: value } }] };
}

/** The name of the suite: that of the prompt's file, as far as a file of CI can hold it. */
export function nameOwnSuite({ prompt }: OwnSuite): string {
  const stem =
    prompt &&
    parse(prompt)
      .name.toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .replace(/^-|-$/g, '');
  return stem || (prompt ? 'prompt' : 'app');
}

/** Its files, and what was taken for what. */
export async function makeOwnSuite(name: string, own: OwnSuite): Promise<{ files: NewFile[]; said: string[] }> {
  const { prompt, command, cases, model = DEFAULT_MODEL } = own;
  const path = join(FOLDER, `${name}.yaml`);
  if (existsSync(path))
    throw new InputError(
      `${path} exists already, and nothing was written. Delete it, or name the new suite with --name.`,
    );
  const text = prompt === undefined ? '' : await readText(prompt);
  if (prompt !== undefined && text.trim() === '')
    throw new InputError(`${prompt} is empty. Write the instructions in it.`);
  const dataset = cases ?? join('datasets', `${name}.jsonl`);
  const rows = cases === undefined ? undefined : await loadDataset(cases);
  const roles = rows ? chooseRoles(dataset, rows, own) : { input: 'input' };

  // A file with variables in it is the whole prompt. Any other is the instructions, and the input is the user's turn.
  const variables = [...text.matchAll(/\{\{\s*(?:item\.)?([\p{L}_][\p{L}\d_]*)/gu)].map(
    ([, variable = '']) => variable,
  );
  const lacking =
    rows && variables.find((variable) => variable !== 'item' && !rows.some(({ row }) => variable in row.item));
  if (lacking)
    throw new InputError(
      `${prompt} has the variable {{${lacking}}}, and ${cases} has no such column. Give them one name.`,
    );
  const file = `file://${pathFrom(FOLDER, prompt ?? '')}`;
  const defaults = defaultChecks(roles, model);
  if (variables.length > 0)
    defaults.options = { ...(defaults.options as JsonObject), transformVars: '({ ...vars, ...vars.item })' };
  const provider = command
    ? { id: `${PACK}App`, label: name, config: { command, cwd: '..' } }
    : { id: `${PACK}Chat`, label: name, config: { model, ...(variables.length === 0 && { instructions: file }) } };
  const suite = {
    prompts: [variables.length > 0 ? { id: file, label: name } : { label: name, raw: lookUp(roles.input) }],
    providers: [provider],
    ...(Object.keys(defaults).length > 0 && { defaultTest: defaults }),
    tests: { path: 'file://cases.ts', config: { file: pathFrom(FOLDER, dataset) } },
  };
  const first =
    variables.length > 0
      ? { ...FIRST_ROW, item: Object.fromEntries(variables.map((variable) => [variable, FIRST_ROW.item.input])) }
      : FIRST_ROW;
  const said = [
    ...(command
      ? ['Your program gets each input on its standard input, and prints its answer.']
      : [`The model is ${model}. To choose another, edit ${path}.`]),
    ...(rows
      ? [`The input is the column "${roles.input}", in ${rows.length} rows.`]
      : ['There are no cases yet, so no check can pass.']),
    ...(roles.check
      ? [
          `The expected answer is the column "${roles.expected}". The check is "${roles.check}": ${CHECK_WORDS[roles.check]}. To choose another, give --check.`,
        ]
      : []),
  ];
  const files = [
    { path, content: dump(suite, { lineWidth: -1, noRefs: true }) },
    ...(rows ? [] : [{ path: dataset, content: `${JSON.stringify(first)}\n` }]),
  ];
  return { files, said };
}
