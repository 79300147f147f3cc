// `npm run demo`: the main job on the sandbox. The candidate is meant to be blocked, so that is this script's success.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { print } from '../lib/cli/output.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';

const CHECK = ['check', '-c', 'configs/support-tickets.yaml'];

const env = { ...process.env, AVALAI_PRODUCTION_MODEL: 'gpt-5.5', AVALAI_CANDIDATE_MODEL: 'gpt-5.4' };
const { status } = spawnSync(
  process.execPath,
  [join(import.meta.dirname, 'main.js'), 'sandbox', '--', 'avalai-eval', ...CHECK],
  { stdio: 'inherit', env },
);
if (status === EXIT_CODES.block) {
  print(
    '',
    'The simulated candidate has the higher total, and is blocked all the same. The same suite on real models:',
    `  AVALAI_API_KEY=<your key> npm run avalai-eval -- ${CHECK.join(' ')}`,
  );
} else {
  print('', `The demo expected the verdict "block", and the check exited with ${status}.`);
  process.exitCode = 1;
}
