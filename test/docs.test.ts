import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { sandbox } from './support/gateway.ts';
import { project, ROOT } from './support/project.ts';

const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : [])),
];
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');

/** `sh` blocks are run. `shell` blocks, which install or spend money, are only shown. */
const blocksOf = (page) =>
  [...textOf(page).matchAll(/^(?:`([^`\n]+)`:\n\n)?```(\w+)(?: exits="([^"]+)")?\n(.*?)^```$/gms)].map(
    ([, title, kind, exits = '', body]) => ({ kind, title, exits: exits.split(' '), body }),
  );

async function run(home, line, code) {
  // The page's project has a sandbox already.
  const [, command, file] = /^(?:npx --no-install )?(?:avalai-eval sandbox -- )?(.*?)(?: > (\S+))?$/.exec(line);
  const [program, ...args] = command.split(/ +/);
  const start = {
    'avalai-eval': home.cli,
    promptfoo: home.promptfoo,
    node: (rest) => home.start(process.execPath, rest),
  }[program];
  const result = await start(args);
  expect(result.code, `${line}\n${result.all}`).toBe(Number(code ?? 0));
  if (file) home.write(file, result.stdout);
}

test.each(PAGES.filter((page) => blocksOf(page).some(({ kind }) => kind === 'sh')))(
  'the examples of %s run',
  async (page) => {
    const home = project({}, await sandbox());
    symlinkSync(join(ROOT, 'node_modules/openai'), home.path('node_modules/openai'), 'junction');
    for (const { kind, title, exits, body } of blocksOf(page)) {
      if (title) home.write(title, body);
      if (kind === 'sh')
        for (const [index, line] of body.trim().split('\n').entries()) await run(home, line, exits[index]);
    }
  },
);

test('the README shows what the demo prints', async () => {
  const home = project();
  symlinkSync(join(ROOT, 'configs'), home.path('configs'), 'junction');
  symlinkSync(join(ROOT, 'datasets'), home.path('datasets'), 'junction');
  const { code, all } = await home.start(process.execPath, [join(ROOT, 'dist/scripts/demo.js')]);
  const plain = (text) => text.replace(/\p{Cf}/gu, '').replace(/ +/g, ' ');
  const shown = blocksOf('README.md').find(({ kind }) => kind === 'text').body;
  expect(code).toBe(0);
  for (const piece of plain(shown).split(/\n|…/)) expect(plain(all)).toContain(piece.trim());
});

test('the assertion that the architecture page writes works', async () => {
  const { title, body } = blocksOf('docs/architecture.md').find(({ kind }) => kind === 'ts');
  const home = project({ [title]: body });
  symlinkSync(join(ROOT, 'lib'), home.path('lib'), 'junction');
  const { brief } = await import(pathToFileURL(home.path(title)).href);
  expect(await brief('one two', { config: { maxWords: 2 } })).toMatchObject({ pass: true });
  expect(await brief('one two three', { config: { maxWords: 2 } })).toMatchObject({ pass: false });
});

test.each(PAGES)('the links of %s lead somewhere, and nothing in it fetches the pack by name', (page) => {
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
});
