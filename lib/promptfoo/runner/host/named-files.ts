import { globSync, readFileSync, statSync } from 'node:fs';
import { dirname, extname, join, relative, resolve } from 'node:path';
import { companionPath } from '../../../core/files.ts';
import { fingerprint } from '../../../core/hash.ts';
import { asObject, asString, tryJson } from '../../../core/json.ts';
import { withoutSecrets } from '../../../core/secrets.ts';

/** A longer file is known by its fingerprint, and a report does not show how it changed. */
const MAX_SHOWN_BYTES = 20_000;
/** No path is longer than this, and a longer text is not worth looking for on disk. */
const MAX_PATH = 300;

/** A key lives in a .env file, and nothing of such a file may be stored. */
const DOT_ENV = /(^|\/)\.env/;
const CODE = /^\.([cm]?[jt]sx?|py|rb|go|sh)$/;
const JS_IMPORT = /(?:from|import|require)\s*\(?\s*['"](\.{1,2}\/[^'"]+)['"]/g;
const PYTHON_IMPORT = /^\s*(?:from\s+([\w.]+)\s+import\s+\(?\s*(\w*)|import\s+([\w.]+))/gm;

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function isCode(path: string): boolean {
  return CODE.test(extname(path));
}

/** The files that a text may name: as itself, after `file://` or `python:`, or as a word of a command. */
export function filesNamedBy(text: string, folder: string): string[] {
  if (text.length > MAX_PATH) return [];
  const bare = text.replace(/^(file:\/\/|(exec|python|ruby|golang):\s*)/, '');
  const paths = [bare, ...(text.startsWith('exec:') ? bare.split(/\s+/) : [])].map((path) =>
    path.replace(/(\.\w+):[\w.]+$/, '$1'),
  );
  const found = text.startsWith('file://') && text.includes('*') ? globSync(bare, { cwd: folder }) : paths;
  return found
    .filter((path) => /\.\w+$|\//.test(path) && !DOT_ENV.test(path))
    .flatMap((path) => [resolve(folder, path), resolve(path)].find(isFile) ?? []);
}

/**
 * The files that the words of a command name: as a path, as a Python module (`-m shop.main`, `shop.main:app`), or
 * through a script in package.json.
 */
export function filesOfCommand(words: readonly string[], folder: string): string[] {
  const named = (word: string): string[] => {
    const module = join(...(word.split(':')[0] ?? '').split('.'));
    return [word, `${module}.py`, join(module, '__main__.py')].map((path) => resolve(folder, path)).filter(isFile);
  };
  const [program = '', ...args] = words;
  const manifest = /^(npm|pnpm|yarn|bun)$/.test(program) ? named('package.json') : [];
  const scripts = asObject(asObject(manifest[0] && tryJson(readFileSync(manifest[0], 'utf8'))).scripts);
  const scripted = args.flatMap((word) => asString(scripts[word])?.split(/\s+/) ?? []);
  // An interpreter is large, and is no part of the change.
  const own = /(^|\/)(python[\d.]*|node|ruby|php|java|deno|bun|sh|bash)(\.exe)?$/.test(program) ? [] : [program];
  return [...manifest, ...[...own, ...args, ...scripted].filter((word) => !DOT_ENV.test(word)).flatMap(named)];
}

/** `roots` are the folders that a program runs in, from which Python may also import. */
function readImports(path: string, roots: readonly string[]): string[] {
  const source = readFileSync(path, 'utf8');
  if (extname(path) === '.py') {
    const modules = [...source.matchAll(PYTHON_IMPORT)].flatMap(
      ([, from, name, whole]) => whole ?? [`${from}`, `${from}.${name}`],
    );
    const stems = [dirname(path), ...roots].flatMap((root) =>
      modules.map((module) => join(root, ...module.split('.'))),
    );
    return stems.flatMap((stem) => [`${stem}.py`, join(stem, '__init__.py')]).filter(isFile);
  }
  return [...source.matchAll(JS_IMPORT)].flatMap(([, name = '']) => {
    const stem = resolve(dirname(path), name);
    const endings = ['.js', '.ts', '.mjs', '.cjs', '.json', '/index.js', '/index.ts'];
    return [stem, stem.replace(/js$/, 'ts'), ...endings.map((ending) => stem + ending)].find(isFile) ?? [];
  });
}

/** A file as it may be stored and shown. */
export function shownText(path: string): string {
  const bytes = readFileSync(path);
  const isShown = bytes.length <= MAX_SHOWN_BYTES && !bytes.includes(0);
  return isShown ? withoutSecrets(bytes.toString()) : `${bytes.length} bytes, ${fingerprint(bytes.toString('latin1'))}`;
}

/** These files, the local code that they import, and a rubric's calibration: each by its path from `folder`. */
export function readContents(
  named: Iterable<string>,
  folder: string,
  roots: readonly string[] = [],
): Record<string, string> {
  const files = new Set(named);
  for (const path of files) {
    const more = isCode(path) ? readImports(path, roots) : [companionPath(path, 'calibration.json')].filter(isFile);
    for (const other of more) if (!other.includes('node_modules')) files.add(other);
  }
  return Object.fromEntries([...files].map((path) => [relative(folder, path), shownText(path)]));
}
