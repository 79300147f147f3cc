// The tests of check, rank, monitor, backtest and init run the commands that those print. These are the rest.
import { chmodSync, globSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { ownCommand } from '../lib/core/own-command.ts';
import { chatBody } from './support/gateway.ts';
import { commandsIn, runPrinted } from './support/printed.ts';
import { jsonl, project, ROOT, readJsonl } from './support/project.ts';

const DATASET = "my team's داده.jsonl";
const COMPLAINT = {
  request: { messages: [{ role: 'user', content: 'hi' }] },
  response: chatBody('no'),
  feedback: 'down',
};

test('a command that follows one in the sandbox stays there, and runs in a shell that has no avalai-eval', async () => {
  const home = project({ 'calls.jsonl': jsonl([COMPLAINT]), 'package.json': {} });
  mkdirSync(home.path('node_modules/.bin'));
  chmodSync(join(ROOT, 'dist/scripts/main.js'), 0o755);
  symlinkSync(join(ROOT, 'dist/scripts/main.js'), home.path('node_modules/.bin/avalai-eval'));
  const mined = await home.cli([
    'sandbox',
    '--seed',
    '2',
    '--',
    'avalai-eval',
    'mine',
    'calls.jsonl',
    '--into',
    DATASET,
  ]);
  const [toExport] = commandsIn(mined.all);
  expect(toExport).toMatch(/^npx --no-install avalai-eval sandbox --seed 2 -- avalai-eval review export /);

  const exported = await home.start('sh', ['-c', toExport], { env: { npm_config_offline: 'true' } });
  expect(exported.code, exported.all).toBe(0);
  home.write('review.csv', home.read('review.csv').replace(/,,,("[^"]*"\s*)$/, ',fail,,$1'));
  expect((await runPrinted(home, commandsIn(exported.stdout)[0])).code).toBe(0);
  expect(readJsonl(home.path(DATASET))).toMatchObject([{ human_rating: 'fail' }]);
});

test('the steps that init prints for real models leave the sandbox', async () => {
  const { stdout } = await project().cli(['init'], { env: { AVALAI_EVAL_SANDBOX: '["sandbox"]' } });
  expect(commandsIn(stdout).map((command) => command.split(' ')[3])).toEqual(['sandbox', 'check']);
});

test('in a clone, a printed command goes through the script that finds a new enough Node', () => {
  vi.stubEnv('npm_package_name', 'promptfoo-avalai');
  vi.stubEnv('npm_lifecycle_event', 'demo');
  expect(ownCommand('check').join(' ')).toBe('npm run --silent avalai-eval -- check');
});

test('each command and flag that a message or an example names exists', async () => {
  const home = project();
  const helps = new Map([['', (await home.cli(['--help'])).stdout]]);
  const names = helps.get('').match(/(?<=^ {2})\w+(?= {2})/gm);
  for (const name of [...names, 'review page', 'review export', 'review import'])
    helps.set(name, (await home.cli([...name.split(' '), '--help'])).stdout);
  const sources = globSync('{lib,scripts,assertions}/**/*.ts', { cwd: ROOT }).map((file) =>
    readFileSync(join(ROOT, file), 'utf8'),
  );
  const mentions = [...sources, ...helps.values()].flatMap((text) => [
    ...text.matchAll(/(?<=["']|^ {2})avalai-eval (review (?:page|export|import)|[a-z]+)([^"'\n]*)/gm),
  ]);
  expect(mentions.length).toBeGreaterThan(50);
  for (const [mention, name, rest] of mentions)
    for (const flag of [name, ...(rest.split(' -- ')[0].match(/(?<= )-[\w-]+/g) ?? [])])
      expect(helps.get(name), mention).toContain(flag);
});
