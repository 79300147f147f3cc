// The variables that a baseline runs with in its own checkout.

import { execFile } from 'node:child_process';
import { existsSync, lstatSync, readFileSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseEnv, promisify } from 'node:util';
import { dotEnvNames } from '../core/dotenv.ts';
import { fingerprint } from '../core/hash.ts';
import { asObject, asStrings, mapValues, tryJson, withoutUndefined } from '../core/json.ts';
import { isInside, pathFrom, realOrSame, type Trees } from '../core/paths.ts';
import type { Change } from '../model/change.ts';
import { outsideGitHooks } from './git.ts';

/** The account serves both sides, even where each has a `.env` of its own. */
const ACCOUNT_VARIABLES = ['AVALAI_API_KEY', 'AVALAI_BASE_URL'];
/** These name the user's own folders, even where those lie in the project. */
const NOT_THE_PROJECT = /^(HOME|TMPDIR|TE?MP|XDG_\w+|PROMPTFOO_(CONFIG_DIR|CACHE_PATH))$/;
/** Code is found by these, so they never lead the baseline to the working tree, even to a build that it lacks. */
const FINDS_CODE = /^(PATH|\w*(PYTHON|NODE_|CLASS|GEM_|GO)PATH|VIRTUAL_ENV|UV_PROJECT_ENVIRONMENT|RUBYLIB|PERL5LIB)$/;
const PYTHON_PROJECT = /(^|\/)(pyproject\.toml|setup\.py)$/;
const VENVS = ['.venv', 'venv'];
/**
 * Prints where Python finds its packages, and the folders that it has installed copies of. Setuptools keeps the
 * packages of `pip install -e` in a table of its own.
 */
const DESCRIBE_PYTHON = `import json, os, sys
from importlib.metadata import distributions
tables = [getattr(m, 'MAPPING', {}) for n, m in list(sys.modules.items()) if n.startswith('__editable__')]
origins = [json.loads(d.read_text('direct_url.json') or '{}') for d in distributions()]
print(json.dumps({
  'path': sys.path + [os.path.dirname(p) for table in tables for p in table.values()],
  'copies': [o['url'] for o in origins if 'dir_info' in o and not o['dir_info'].get('editable')],
}))`;

export interface BaselineEnvironment {
  env: NodeJS.ProcessEnv;
  /** The variables whose change in a `.env` the shell hides from both sides. */
  overridden: Change[];
  /** The working tree's folders of which Python has a copy installed, by their path from the top. */
  installedCopies: string[];
}

/** Our `.env` serves the baseline too, unless the file is itself part of the change. */
function withItsDotEnv(cwd: string, oursIsTracked: boolean): NodeJS.ProcessEnv {
  const path = join(cwd, '.env');
  const isOwn = lstatSync(path, { throwIfNoEntry: false })?.isFile();
  if (!isOwn && !oursIsTracked) return process.env;
  const theirs = isOwn ? parseEnv(readFileSync(path, 'utf8')) : {};
  const dropped = dotEnvNames().filter((name) => !ACCOUNT_VARIABLES.includes(name) || theirs[name]);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !dropped.includes(name)));
}

/** The baseline's own version of a path that leads into the working tree. */
function pathInBaseline(path: string, { home, root }: Trees, findsCode = false): string | undefined {
  const real = isAbsolute(path) ? realOrSame(path) : undefined;
  if (real === undefined || !isInside(home, real) || (isInside(home, root) && isInside(root, real))) return undefined;
  const inside = relative(home, real);
  // A hidden folder on a path holds a tool, such as Node itself.
  const mustMove = findsCode && !/^\.(?!venv)/.test(inside);
  return [join(root, inside)].find((moved) => mustMove || existsSync(moved));
}

async function describePythons(
  tracked: readonly string[],
  { home }: Trees,
): Promise<{ path: string[]; copies: string[] }> {
  const projects = tracked.filter((path) => PYTHON_PROJECT.test(path)).map(dirname);
  const inVenvs = ['.', ...projects].flatMap((folder) =>
    VENVS.map((venv) => join(home, folder, venv, 'bin', 'python')).filter((path) => existsSync(path)),
  );
  const pythons = tracked.some((path) => path.endsWith('.py'))
    ? [process.env.PROMPTFOO_PYTHON ?? 'python', 'python3', ...inVenvs]
    : [];
  const answers = await Promise.all(
    [...new Set(pythons)].map((python) =>
      promisify(execFile)(python, ['-B', '-c', DESCRIBE_PYTHON]).then(
        ({ stdout }) => asObject(tryJson(stdout)),
        () => asObject({}),
      ),
    ),
  );
  return {
    path: answers
      .flatMap(({ path }) => asStrings(path))
      .filter((path) => !/site-packages|[\\/]lib[\\/]python\d/.test(path)),
    copies: answers
      .flatMap(({ copies }) => asStrings(copies))
      .flatMap((url) => (url.startsWith('file:') ? realOrSame(fileURLToPath(url)) : [])),
  };
}

function readDotEnv(path: string): NodeJS.Dict<string> {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? parseEnv(readFileSync(path, 'utf8')) : {};
}

/**
 * A shell's variable wins over a `.env`. Where the shell has the branch's new value, it came from that file, and the
 * baseline gets its own. Any other value hides the change from both sides.
 */
function undoExports(files: readonly string[], trees: Trees): { own: NodeJS.ProcessEnv; overridden: Change[] } {
  const own: NodeJS.ProcessEnv = {};
  const overridden: Change[] = [];
  for (const file of files) {
    const [before = {}, after = {}] = [trees.root, trees.home].map((tree) => readDotEnv(join(tree, file)));
    for (const name of Object.keys({ ...before, ...after })) {
      const isExported = name in process.env && !dotEnvNames().includes(name) && !ACCOUNT_VARIABLES.includes(name);
      if (!isExported || before[name] === after[name]) continue;
      if (process.env[name] === after[name]) own[name] = before[name];
      else
        overridden.push({
          kind: 'file',
          name: `${file} ${name}`,
          before: fingerprint(before[name]),
          after: fingerprint(after[name]),
        });
    }
  }
  return { own, overridden };
}

function movePaths(name: string, value: string | undefined, trees: Trees): string | undefined {
  // A URL has the colon that parts a list of paths, and is no such list.
  if (value === undefined || NOT_THE_PROJECT.test(name) || value.includes('://')) return value;
  const move = (path: string): string => pathInBaseline(path, trees, FINDS_CODE.test(name)) ?? path;
  if (name === 'NODE_OPTIONS') return value.replace(/(?<=[\s="])\/[^\s"]+/g, move);
  return value.split(delimiter).map(move).join(delimiter);
}

/** Paths such as PWD, PYTHONPATH or GITHUB_WORKSPACE would lead the baseline to the candidate's files, so they move. */
export async function baselineEnvironment(
  cwd: string,
  trees: Trees,
  tracked: readonly string[],
): Promise<BaselineEnvironment> {
  const ownDotEnv = pathFrom(trees.root, join(cwd, '.env'));
  const dotEnvs = tracked.filter((path) => basename(path) === '.env');
  const { own, overridden } = undoExports(
    [...new Set([...dotEnvs, ...(existsSync(join(cwd, '.env')) ? [ownDotEnv] : [])])],
    trees,
  );
  const given = { ...outsideGitHooks(withItsDotEnv(cwd, dotEnvs.includes(ownDotEnv))), ...own };
  const env = withoutUndefined(mapValues(given, (value, name) => movePaths(name, value, trees)));
  const python = await describePythons(tracked, trees);
  // After `pip install -e`, Python imports the working tree from any folder, unless PYTHONPATH names another first.
  const editable = [...new Set(python.path.flatMap((path) => pathInBaseline(path, trees) ?? []))];
  if (editable.length > 0) env.PYTHONPATH = [env.PYTHONPATH || [], editable].flat().join(delimiter);
  // `uv run` would install the baseline's project into the environment that it shares with the working tree.
  if ([cwd, trees.root].some((folder) => lstatSync(join(folder, '.venv'), { throwIfNoEntry: false })?.isSymbolicLink()))
    env.UV_NO_SYNC = '1';
  const installedCopies = python.copies
    .filter((path) => isInside(trees.home, path))
    .map((path) => pathFrom(trees.home, path));
  return { env: { ...env, PWD: cwd }, overridden, installedCopies };
}
