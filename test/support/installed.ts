import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';

export const SUITE = 'configs/support-tickets.yaml';

export async function npm(cwd, ...args) {
  const env = { ...process.env, NODE_EXTRA_CA_CERTS: process.env.AVALAI_EVAL_TEST_CERTIFICATES };
  return (await promisify(execFile)('npm', args, { cwd, env, maxBuffer: 2 ** 26 })).stdout;
}

/** A new user's first steps, in a project whose folder `app` has the pack installed. */
export async function expectInstalled(home) {
  const npx = (...args) => home.start('npx', ['--no-install', ...args], { cwd: home.path('app') });
  expect((await npx('avalai-eval', 'init')).code).toBe(0);
  expect((await npx('promptfoo', 'eval', '-c', SUITE, '-o', 'run.json')).code).toBe(100);
  expect(JSON.parse(home.read('app/run.json')).results.stats).toMatchObject({ errors: 0 });

  const args = ['check', '-c', `app/${SUITE}`, '--tag', 'smoke', '--json'];
  const fromElsewhere = await home.start(home.path('app/node_modules/.bin/avalai-eval'), args);
  expect(fromElsewhere.code, fromElsewhere.all).toBe(1);
  expect(fromElsewhere.json().cases[0]).toMatchObject({ id: 'hw-015', evidence: 'confirmed' });
}
