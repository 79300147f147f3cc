// Installs the pinned clients: Python's in .tools/clients-python, and Node's in this folder.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';

const VENV = join(import.meta.dirname, '../../.tools/clients-python');
export const PYTHON = join(VENV, 'bin/python');

const run = (program, ...args) => execFileSync(program, args, { cwd: import.meta.dirname, stdio: ['ignore', 2, 2] });

export function installPython() {
  if (!existsSync(PYTHON)) run('python3', '-m', 'venv', VENV);
  run(PYTHON, '-m', 'pip', 'install', '--quiet', '--disable-pip-version-check', '--no-deps', '-r', 'requirements.txt');
}

export default function install() {
  installPython();
  run('npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund');
}
