// The variables that a baseline runs with in its own checkout.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync, readFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { dotEnvNames } from '../core/dotenv.ts';
import { asStrings, mapValues, tryJson } from '../core/json.ts';
import { isInside, pathFrom, realOrSame, type Trees } from '../core/paths.ts';
import { outsideGitHooks } from './git.ts';

/** The account serves both sides, even where each has a `.env` of its own. */
const ACCOUNT_VARIABLES = ['AVALAI_API_KEY', 'AVALAI_BASE_URL'];
/** These name the user's own folders, even where those lie in the project. */
const NOT_THE_PROJECT = /^(HOME|TMPDIR|TE?MP|XDG_\w+|PROMPTFOO_(CONFIG_DIR|CACHE_PATH))$/;
const PYTHON_PROJECT = /(^|\/)(pyproject\.toml|setup\.py)$/;
const VENVS = ['.venv', 'venv'];
/** Where Python finds its packages. Setuptools keeps those of `pip install -e` in a table of its own. */
const PRINT_PYTHON_PATH = `import json, os, sys
tables = [getattr(m, 'MAPPING', {}) for n, m in list(sys.modules.items()) if n.startswith('__editable__')]
print(json.dumps(sys.path + [os.path.dirname(p) for table in tables for p in table.values()]))`;

/** Our `.env` serves the baseline too, unless the file is itself part of the change. */
function withItsDotEnv(cwd: string, oursIsTracked: boolean): NodeJS.ProcessEnv {
  const path = join(cwd, '.env');
  const isOwn = lstatSync(path, { throwIfNoEntry: false })?.isFile();
  if (!isOwn && !oursIsTracked) return process.env;
  const theirs = isOwn ? parseEnv(readFileSync(path, 'utf8')) : {};
  const dropped = dotEnvNames().filter((name) => !ACCOUNT_VARIABLES.includes(name) || theirs[name]);
  return Object.fromEntries(Object.entries(process.env).filter(([name]) => !dropped.includes(name)));
}

/** The baseline's own version of a path that leads into the working tree, if it has one. */
function pathInBaseline(path: string, { home, root }: Trees): string | undefined {
  const real = isAbsolute(path) ? realOrSame(path) : undefined;
  if (real === undefined || !isInside(home, real) || (isInside(home, root) && isInside(root, real))) return undefined;
  return [join(root, relative(home, real))].find((moved) => existsSync(moved));
}

/** After `pip install -e`, Python imports the working tree from any folder, unless PYTHONPATH names another first. */
async function editableFolders(projects: readonly string[], trees: Trees): Promise<string[]> {
  const inVenvs = ['.', ...projects].flatMap((folder) =>
    VENVS.map((venv) => join(trees.home, folder, venv, 'bin', 'python')).filter((path) => existsSync(path)),
  );
  const pythons = new Set([process.env.PROMPTFOO_PYTHON ?? 'python', 'python3', ...inVenvs]);
  const lists = await Promise.all(
    [...pythons].map((python) =>
      promisify(execFile)(python, ['-B', '-c', PRINT_PYTHON_PATH]).then(
        ({ stdout }) => asStrings(tryJson(stdout)),
        () => [],
      ),
    ),
  );
  const folders = lists.flat().filter((path) => !/site-packages|[\\/]lib[\\/]python\d/.test(path));
  return [...new Set(folders.flatMap((path) => pathInBaseline(path, trees) ?? []))];
}

/** Paths such as PWD, PYTHONPATH or GITHUB_WORKSPACE would lead the baseline to the candidate's files, so they move. */
export async function baselineEnvironment(
  cwd: string,
  trees: Trees,
  tracked: readonly string[],
): Promise<NodeJS.ProcessEnv> {
  const given = outsideGitHooks(withItsDotEnv(cwd, tracked.includes(pathFrom(trees.root, join(cwd, '.env')))));
  // A URL has the colon that parts a list of paths, and is no such list.
  const env = mapValues(given, (value, name) =>
    NOT_THE_PROJECT.test(name) || value?.includes('://')
      ? value
      : value
          ?.split(delimiter)
          .map((path) => pathInBaseline(path, trees) ?? path)
          .join(delimiter),
  );
  const projects = tracked.filter((path) => PYTHON_PROJECT.test(path)).map((path) => join(path, '..'));
  const editable = projects.length > 0 ? await editableFolders(projects, trees) : [];
  if (editable.length > 0) env.PYTHONPATH = [env.PYTHONPATH || [], editable].flat().join(delimiter);
  return { ...env, PWD: cwd };
}
