// The two pages of reference are written from the commands and the schemas. "npm test -- reference -u" writes them anew.
import { expect, test } from 'vitest';
import * as budget from '../assertions/budget.ts';
import * as json from '../assertions/json.ts';
import * as judge from '../assertions/judge.ts';
import * as retrieval from '../assertions/retrieval.ts';
import * as safety from '../assertions/safety.ts';
import * as text from '../assertions/text.ts';
import { RowSchema } from '../lib/dataset/row.ts';
import { RubricSchema } from '../lib/judge/rubric.ts';
import { PolicySchema } from '../lib/model/policy.ts';
import { AppOptionsSchema } from '../lib/promptfoo/plugin/app-config.ts';
import * as cases from '../lib/promptfoo/plugin/cases.ts';
import { EmbeddingOptionsSchema } from '../lib/promptfoo/plugin/embedding-config.ts';
import { ExpectationSchema } from '../lib/trajectory/expectation.ts';
import { ModelOptionsSchema } from '../lib/wire/options.ts';
import * as replay from '../providers/replay.ts';
import { project } from './support/project.ts';

const code = (words) => `\`${words}\``;
const row = (...cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;

/** Each section lists what is new in it, and only names what an earlier one explained in the same words. */
function table(heading, sections) {
  const told = new Set();
  const rows = sections.flatMap(({ title, about = '', entries }) => {
    const [old, fresh] = [true, false].map((isTold) => entries.filter((entry) => told.has(String(entry)) === isTold));
    for (const entry of fresh) told.add(String(entry));
    const also = old.length > 0 ? `As above: ${old.map(([name]) => code(name.split(' <')[0])).join(', ')}.` : '';
    const alike = Map.groupBy(fresh, ([, meaning]) => meaning);
    return [
      row(`**${title}**`, `${about} ${also}`.trim()),
      ...[...alike].map(([meaning, same]) => row(same.map(([name]) => code(name)).join(', '), meaning)),
    ];
  });
  return [row(heading, 'Meaning'), '|---|---|', ...rows, ''].join('\n');
}

async function helpFor(...command) {
  const { stdout } = await project().cli([...command, '--help']);
  const parts = stdout.replace(/\n {3,}/g, ' ').split('\n\n');
  const listed = (name) =>
    (parts.find((part) => part.startsWith(`${name}:`)) ?? '')
      .split('\n')
      .slice(1)
      .map((line) => line.trim().split(/ {2,}/));
  const children = listed('Commands').flatMap(([usage]) => usage.match(/^(?!help)\w+/) ?? []);
  if (children.length > 0) return inTurn(children, (child) => helpFor(...command, child));
  const operands = listed('Arguments').map(([name, meaning]) => ` The ${name}: ${meaning}.`);
  return {
    title: code(parts[0].replace(/^Usage: avalai-eval | \[options\]/g, '')),
    about: parts[1].replaceAll('\n', ' ') + operands.join(''),
    entries: listed('Options').filter(([flag]) => flag !== '-h, --help'),
  };
}

async function inTurn(items, work) {
  const results = [];
  for (const item of items) results.push(await work(item));
  return results.flat();
}

test('the page of commands is what their help says', async () => {
  const names = (await project().cli(['--help'])).stdout.match(/(?<=^ {2})\w+(?= {2})/gm);
  await expect(
    `# Commands

This page is made from each command's \`--help\`. Bad input always exits 2.

${table('Command or flag', await inTurn(names, helpFor))}`,
  ).toMatchFileSnapshot('../docs/commands.md');
});

const SCHEMAS = {
  '[A row](suites.md)': RowSchema,
  '`tests.config`': cases.OptionsSchema,
  '[`Chat`, `Responses`, `Messages`, `Gemini`](providers.md)': ModelOptionsSchema,
  '[`App`](app.md)': AppOptionsSchema,
  '`Embedding`': EmbeddingOptionsSchema,
  '`Replay`': replay.OptionsSchema,
  '[`text`](assertions.md)': text.OptionsSchema,
  '`json`': json.OptionsSchema,
  '`budget`': budget.OptionsSchema,
  '`retrieval`': retrieval.OptionsSchema,
  '`safety`': safety.OptionsSchema,
  '[`trajectory`](agents.md#trajectory)': ExpectationSchema,
  '[`judge`](judges.md)': judge.OptionsSchema,
  'A rubric': RubricSchema,
  '[The policy](gate.md#policy)': PolicySchema,
};
/** Other spellings of a field, and the marks of a file's format. */
const UNLISTED = ['id', 'trace', '$schema', 'version'];

function meaningOf(name, { description, enum: choices = [], default: usual }) {
  expect(description, `"${name}" needs a description in its schema`).toBeDefined();
  const words = choices.filter((choice) => typeof choice === 'string');
  return [
    ...(words.length > 0 ? [`${words.map(code).join(', ')}.`] : []),
    description,
    ...(usual === undefined ? [] : [`By default ${code(usual)}.`]),
  ].join(' ');
}

test('the page of options is what the schemas say', async () => {
  const sections = Object.entries(SCHEMAS).map(([title, { properties }]) => ({
    title,
    entries: Object.entries(properties).flatMap(([name, schema]) =>
      UNLISTED.includes(name) ? [] : [[name, meaningOf(name, schema)]],
    ),
  }));
  await expect(
    `# Options

This page is made from the schemas that check your files. An unknown option is an error. Paths are relative to the suite.

${table('Option', sections)}`,
  ).toMatchFileSnapshot('../docs/options.md');
});
