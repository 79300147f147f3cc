import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { sandbox } from './support/gateway.ts';
import { runPrinted } from './support/printed.ts';
import { project, ROOT } from './support/project.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).flatMap((name) =>
    name.endsWith('.md') ? `docs/${name}` : [],
  ),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const plain = (text) => text.replace(/\p{Cf}/gu, '').replace(/ +/g, ' ');

/** `sh` blocks are run. `shell` blocks, which install or spend money, are only shown. */
const blocksOf = (page) =>
  [...textOf(page).matchAll(/^(?:`([^`\n]+)`:\n\n)?```(\w+)(?: exits="([^"]+)"| (\S+))?\n(.*?)^```$/gms)].map(
    ([, title, kind, exits = '', edited, body]) => ({ kind, title, exits: exits.split(' '), edited, body }),
  );

function expectShown(shown, printed) {
  for (const piece of plain(shown).split(/\n|…/)) expect(plain(printed)).toContain(piece.trim());
}

function edit(home, file, diff) {
  const [before, after] = ['-', '+'].map((sign) =>
    diff
      .split('\n')
      .flatMap((line) => (line[0] === sign ? line.slice(1) : []))
      .join('\n'),
  );
  expect(home.read(file)).toContain(before);
  home.write(file, home.read(file).replace(before, after));
}

async function follow(home, blocks) {
  let printed = '';
  for (const { kind, title, exits, edited, body } of blocks) {
    if (title) home.write(title, body);
    if (edited) edit(home, edited, body);
    if (kind === 'text') expectShown(body, printed);
    if (kind !== 'sh') continue;
    printed = '';
    for (const [index, line] of body.trim().split('\n').entries()) {
      const { code, all } = await runPrinted(home, line);
      expect(code, `${line}\n${all}`).toBe(Number(exits[index] ?? 0));
      printed += all;
    }
  }
}

const guide = (name) => blocksOf(`docs/guides/${name}.md`);
/** These guides go on from what another one made. */
const EARLIER = {
  'docs/guides/not-passed.md': guide('first-check'),
  'docs/guides/not-passed.fa.md': [...guide('first-check').filter(({ title }) => title), ...guide('first-check.fa')],
};

test.each(PAGES.filter((page) => !page.includes('first-check') && blocksOf(page).some(({ kind }) => kind === 'sh')))(
  'the examples of %s run, and print what it shows',
  async (page) => {
    const home = project({}, await sandbox());
    symlinkSync(join(ROOT, 'node_modules/openai'), home.path('node_modules/openai'), 'junction');
    await follow(home, [...(EARLIER[page] ?? []), ...blocksOf(page)]);
  },
);

test('the README shows what the demo prints', async () => {
  const home = project();
  symlinkSync(join(ROOT, 'configs'), home.path('configs'), 'junction');
  symlinkSync(join(ROOT, 'datasets'), home.path('datasets'), 'junction');
  const { code, all } = await home.start(process.execPath, [join(ROOT, 'dist/scripts/demo.js')]);
  expect(code).toBe(0);
  expectShown(blocksOf('README.md').find(({ kind }) => kind === 'text').body, all);
});

test('the assertion that the architecture page writes works', async () => {
  const { title, body } = blocksOf('docs/architecture.md').find(({ kind }) => kind === 'ts');
  const home = project({ [title]: body });
  symlinkSync(join(ROOT, 'lib'), home.path('lib'), 'junction');
  const { brief } = await import(pathToFileURL(home.path(title)).href);
  expect(await brief('one two', { config: { maxWords: 2 } })).toMatchObject({ pass: true });
  expect(await brief('one two three', { config: { maxWords: 2 } })).toMatchObject({ pass: false });
});

test.each([...PAGES, 'CHANGELOG.md'])(
  'the links of %s lead somewhere, and nothing in it fetches the pack by name',
  (page) => {
    for (const [, path, anchor] of textOf(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)) {
      const target = path ? join(dirname(page), path) : page;
      expect(existsSync(join(ROOT, target)), target).toBe(true);
      if (!anchor) continue;
      const headings = [...textOf(target).matchAll(/^#+ (.*)/gm)].map(([, words]) =>
        words
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
      expect(headings, target).toContain(anchor);
    }
    expect(textOf(page)).not.toMatch(/npx (?!--no-install)|npm (i|install)\b.* promptfoo-avalai(\s|$)/);
  },
);
