import { pathToFileURL } from 'node:url';
import { test } from 'vitest';
import { sandbox } from '../support/gateway.ts';
import { expectInstalled, npm } from '../support/installed.ts';
import { project, ROOT } from '../support/project.ts';

// It installs Promptfoo twice, which takes minutes. The git URL installs what is committed.
test('a git URL works in an empty ES module project', { timeout: 1_200_000 }, async () => {
  const home = project(
    { 'app/package.json': { name: 'app', type: 'module' } },
    { ...(await sandbox()), linked: false },
  );
  const source = `git+${pathToFileURL(ROOT).href}`;
  await npm(home.path('app'), 'install', '--save-dev', '--prefer-offline', '--no-audit', 'promptfoo@0.126', source);
  await expectInstalled(home);
});
