// The user's programs that a suite's providers start, and a trial of starting them that calls no model.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ApiProvider } from 'promptfoo';
import { InputError, messageOf } from '../../../core/errors.ts';
import { suitePath } from '../../../core/files.ts';
import { fingerprint } from '../../../core/hash.ts';
import { asObject, asStrings, type JsonObject, withoutUndefined } from '../../../core/json.ts';
import { readFixture } from '../../../gateway/agent/fixture.ts';
import { listServers, serverWords } from '../../../gateway/agent/mcp.ts';
import { commandWords, programFolder } from '../../plugin/app-config.ts';
import type { LoadedSuite } from './evaluate.ts';
import { filesOfCommand, readContents } from './named-files.ts';
import { isApp, isOwnProvider, providerName } from './providers.ts';

/** So many files are named one by one, which is enough to see which of them changed. */
const FILES_LISTED = 200;

interface Rehearsable extends ApiProvider {
  rehearse?(): Promise<void>;
}

export interface CommandInFolder {
  words: string[];
  folder: string;
}

function withFolders(provider: ApiProvider, commands: readonly unknown[][]): CommandInFolder[] {
  const { config } = provider;
  const folders = new Set([isApp(provider) ? programFolder(config) : process.cwd(), suitePath(config.basePath, '.')]);
  return commands.flatMap((words) => [...folders].map((folder) => ({ words: words.map(String), folder })));
}

/** The user's programs that a provider starts to answer a case. */
export function programsUnderTest(provider: ApiProvider): CommandInFolder[] {
  const { config } = provider;
  if (isApp(provider)) return [{ words: commandWords(config), folder: programFolder(config) }];
  if (!isOwnProvider(provider)) return [];
  const handlers = asStrings([config?.toolHandlers]).map((path) => ['node', path.replace('file://', '')]);
  return withFolders(provider, [...listServers(config?.mcp).map(serverWords), ...handlers]);
}

/** The user's programs that a provider starts to set a state up, to read it and to clear it away. */
export function programsOfState(
  provider: ApiProvider,
  options = ['inspect', 'beforeTrial', 'afterTrial'],
): CommandInFolder[] {
  return isOwnProvider(provider)
    ? withFolders(provider, options.map((name) => provider.config?.[name]).filter(Boolean))
    : [];
}

async function describeFixture({ fixture, basePath }: JsonObject): Promise<string> {
  const { root, entries } = await readFixture(suitePath(basePath as string, String(fixture)), String(fixture));
  const lines: string[] = [];
  for (const { path, kind, target = '' } of entries.filter((entry) => entry.kind !== 'folder')) {
    const hash = createHash('sha256').update(target);
    if (kind === 'file') await pipeline(createReadStream(join(root, path)), hash, { end: false });
    lines.push(`${path} ${hash.digest('hex').slice(0, 8)}\n`);
  }
  const rest = lines.splice(FILES_LISTED);
  return lines.join('') + (rest.length > 0 ? `… ${fingerprint(rest, 8)}\n` : '');
}

/** A command with its own scripts. Those that the program under test also runs are a part of the change. */
function describeCommand(provider: ApiProvider, option: string): string {
  const home = suitePath(provider.config.basePath, '.');
  const read = (programs: readonly CommandInFolder[]): Record<string, string> =>
    readContents(
      programs.flatMap(({ words, folder }) => filesOfCommand(words, folder)),
      home,
      programs.map(({ folder }) => folder),
    );
  const tested = read(programsUnderTest(provider));
  const own = Object.entries(read(programsOfState(provider, [option]))).filter(([path]) => !(path in tested));
  return [provider.config[option].join(' '), ...own.map(([path, text]) => `${path} ${fingerprint(text, 8)}`)].join(
    '\n',
  );
}

/** Starts what each provider's trials need. Gives, for each, its options of state with the contents that they name. */
export async function rehearseProviders({ providers }: LoadedSuite): Promise<JsonObject[]> {
  const described: JsonObject[] = [];
  for (const provider of providers as Rehearsable[])
    try {
      const config = isOwnProvider(provider) ? asObject(provider.config) : {};
      if (isOwnProvider(provider)) await provider.rehearse?.();
      const [inspect, beforeTrial] = ['inspect', 'beforeTrial'].map(
        (name) => config[name] && describeCommand(provider, name),
      );
      described.push(
        withoutUndefined({ fixture: config.fixture && (await describeFixture(config)), inspect, beforeTrial }),
      );
    } catch (error) {
      throw new InputError(`The provider "${providerName(provider)}": ${messageOf(error)}`);
    }
  return described;
}
