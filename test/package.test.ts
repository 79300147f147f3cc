import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from './support/gateway.ts';
import { expectInstalled, npm, SUITE } from './support/installed.ts';
import { project, ROOT } from './support/project.ts';

const pack = async (folder) =>
  JSON.parse(await npm(ROOT, 'pack', '--json', '--ignore-scripts', '--pack-destination', folder))[0];

test('the package holds compiled code, types and templates only', async () => {
  const paths = (await pack(project().path())).files.map(({ path }) => path);
  const allowed =
    /^(dist\/.*\.(js|d\.ts)|(configs|datasets|schemas)\/.*|package\.json|README\.md|CHANGELOG\.md|LICENSE)$/;
  expect(paths.filter((path) => !allowed.test(path))).toEqual([]);
  expect(paths).toEqual(
    expect.arrayContaining(['dist/index.d.ts', 'schemas/row.schema.json', 'configs/templates/gitlab.yml', SUITE]),
  );
});

test('the lock file names no registry', () => {
  expect(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).not.toContain('"resolved"');
});

// Promptfoo's own install takes minutes, so the checkout's copy is linked. test/clients installs it, from a git URL.
test('a tarball works in an empty CommonJS project', async () => {
  const home = project(
    { 'app/package.json': { name: 'app', type: 'commonjs' } },
    { ...(await sandbox()), linked: false },
  );
  const app = home.path('app');
  await npm(
    app,
    'install',
    '--save-dev',
    '--prefer-offline',
    '--no-audit',
    '--legacy-peer-deps',
    `./${(await pack(app)).filename}`,
  );
  symlinkSync(join(ROOT, 'node_modules/promptfoo'), join(app, 'node_modules/promptfoo'), 'junction');
  symlinkSync(join(ROOT, 'node_modules/.bin/promptfoo'), join(app, 'node_modules/.bin/promptfoo'));
  await expectInstalled(home);
});
