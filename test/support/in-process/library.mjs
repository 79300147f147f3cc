// `promptfoo eval`, through Promptfoo's library in place of its command line.
import { existsSync, mkdtempSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseEnv } from 'node:util';
import { load } from 'js-yaml';

/** The library opens one database for the whole process. */
const home = mkdtempSync(join(process.env.AVALAI_EVAL_TEST_SCRATCH, 'promptfoo-'));

export async function readSuite(path) {
  return /\.[cm]?[jt]s$/.test(path) ? (await import(pathToFileURL(path))).default : load(readFileSync(path, 'utf8'));
}

export async function evalSuite(path, { hook, outputPath, repeat }) {
  Object.assign(process.env, { PROMPTFOO_CONFIG_DIR: home, LOG_LEVEL: 'error' });
  const { evaluate } = await import('promptfoo');
  if (existsSync('.env'))
    for (const [name, value] of Object.entries(parseEnv(readFileSync('.env', 'utf8')))) process.env[name] ??= value;
  const config = await readSuite(path);
  const extensions = [...(hook ? [hook] : []), ...(config.extensions ?? [])];
  const basePath = dirname(resolve(path));
  // Only the command line reads the file of a prompt that has a label.
  const prompts = [config.prompts]
    .flat()
    .map((prompt) =>
      prompt.id?.startsWith('file://')
        ? { ...prompt, raw: readFileSync(resolve(basePath, prompt.id.slice('file://'.length)), 'utf8').trim() }
        : prompt,
    );
  return evaluate(
    { ...config, prompts, basePath, extensions, outputPath },
    { ...config.evaluateOptions, repeat, cache: false },
  );
}
