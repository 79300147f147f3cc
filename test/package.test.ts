import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { sandbox } from './support/gateway.ts';
import { project, ROOT } from './support/project.ts';

const npm = async (cwd, ...args) => (await promisify(execFile)('npm', args, { cwd, maxBuffer: 2 ** 26 })).stdout;
const pack = async (folder) =>
  JSON.parse(await npm(ROOT, 'pack', '--json', '--ignore-scripts', '--pack-destination', folder))[0];
const SUITE = 'configs/support-tickets.yaml';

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

// Each installs Promptfoo anew, which takes minutes. The git URL installs what is committed.
describe.skipIf(!process.env.CI)('installed into an empty project', { timeout: 1_200_000 }, () => {
  test.each([
    ['a tarball', 'commonjs', async (folder) => `./${(await pack(folder)).filename}`],
    ['a git URL', 'module', () => `git+${pathToFileURL(ROOT).href}`],
  ])('from %s, of type %s', async (_, type, source) => {
    const home = project({ 'app/package.json': { name: 'app', type } }, { ...(await sandbox()), linked: false });
    const app = home.path('app');
    await npm(app, 'install', '--save-dev', '--prefer-offline', '--no-audit', 'promptfoo@0.126', await source(app));
    const npx = (...args) => home.start('npx', ['--no-install', ...args], { cwd: app });

    expect((await npx('avalai-eval', 'init')).code).toBe(0);
    expect((await npx('promptfoo', 'eval', '-c', SUITE, '-o', 'run.json')).code).toBe(100);
    expect(JSON.parse(home.read('app/run.json')).results.stats).toMatchObject({ errors: 0 });

    const fromElsewhere = await home.start(home.path('app/node_modules/.bin/avalai-eval'), [
      'check',
      '-c',
      `app/${SUITE}`,
      '--tag',
      'smoke',
      '--json',
    ]);
    expect(fromElsewhere.code, fromElsewhere.all).toBe(1);
    expect(fromElsewhere.json().cases[0]).toMatchObject({ id: 'hw-015', evidence: 'confirmed' });
  });
});
