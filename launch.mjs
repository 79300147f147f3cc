// Runs the npm scripts of a clone: finds a new enough Node, installs and builds what is missing, then starts the tool.
// It must run on an old Node with nothing installed. It speaks on standard error only: standard output may be results.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = dirname(fileURLToPath(import.meta.url));
const at = (...parts) => join(root, ...parts);
const windows = process.platform === 'win32';
const SOURCES = ['index.ts', 'bundle.mjs', 'tsconfig.json', 'assertions', 'lib', 'providers', 'scripts'];
const TOOLS = {
  build: undefined,
  'avalai-eval': 'dist/scripts/main.js',
  demo: 'dist/scripts/demo.js',
  bench: 'bench/main.mjs',
  promptfoo: 'node_modules/promptfoo/dist/src/entrypoint.js',
  vitest: 'node_modules/vitest/vitest.mjs',
  biome: 'node_modules/@biomejs/biome/bin/biome',
  tsc: 'node_modules/typescript/bin/tsc',
};

function step(what, program, args) {
  console.error(what);
  if (spawnSync(program, args, { cwd: root, stdio: ['ignore', 2, 2] }).status === 0) return;
  console.error(`That failed. Fix it and try again, or install Node 24 and run "npm ci".`);
  process.exit(2);
}

function npm(what, node, args) {
  const script = process.env.npm_execpath;
  step(what, ...(script?.includes('npm-cli') ? [node, [script, ...args]] : ['npm', args]));
}

function findNode() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 22)) return process.execPath;
  const places = windows ? ['node.exe', 'node_modules/node/bin/node.exe'] : ['bin/node', 'node_modules/node/bin/node'];
  const own = () => places.map((place) => at('.node', place)).find(existsSync);
  if (own()) return own();
  const why = `Node ${process.versions.node} is too old for Promptfoo, which needs 22.22. Putting Node 24 in .node/`;
  rmSync(at('.node'), { recursive: true, force: true });
  if (spawnSync('micromamba', ['--version']).status === 0) {
    step(`${why}, from conda-forge.`, 'micromamba', [
      'create',
      '-y',
      '-q',
      '-p',
      at('.node'),
      '-c',
      'conda-forge',
      'nodejs=24',
    ]);
  } else {
    npm(`${why}, from npm.`, process.execPath, ['install', '--prefix', at('.node'), '--no-save', 'node@24']);
  }
  if (own()) return own();
  console.error('That left no Node in .node/, as happens when install scripts are off. Install Node 24 yourself.');
  process.exit(2);
}

function changedAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? readdirSync(path).map((name) => changedAt(join(path, name))) : [];
  return Math.max(stats?.mtimeMs ?? 0, ...inside);
}

const [tool, ...args] = process.argv.slice(2);
const node = findNode();
process.env.PATH = dirname(node) + delimiter + process.env.PATH;

// As npm's own "prepare" step, the build comes after an install that is still going on.
const installing = process.env.npm_lifecycle_event === 'prepare' && existsSync(at(TOOLS.tsc));
if (!installing && changedAt(at('node_modules/.package-lock.json')) < changedAt(at('package-lock.json')) - 5000) {
  npm('Installing the dependencies.', node, ['ci', '--include=dev', '--no-audit', '--no-fund']);
}
if (changedAt(at('dist/.built')) < Math.max(...SOURCES.map((source) => changedAt(at(source))))) {
  rmSync(at('dist'), { recursive: true, force: true });
  step('Bundling the pages.', node, [at('bundle.mjs')]);
  step('Building.', node, [at(TOOLS.tsc)]);
  writeFileSync(at('dist/.built'), '');
}
if (TOOLS[tool]) {
  // Ctrl-C reaches the tool by itself, and its exit code must be the one that is seen.
  process.on('SIGINT', () => {});
  process.exitCode = spawnSync(node, [at(TOOLS[tool]), ...args], { stdio: 'inherit' }).status ?? 2;
}
