// Gives each trial a state of its own, and reads what the trial left there.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import type { ProviderResponse } from 'promptfoo';
import { InputError, messageOf } from '../../core/errors.ts';
import { suitePath } from '../../core/files.ts';
import { asObject, asString, type JsonObject, leaves, mapValues, withoutUndefined } from '../../core/json.ts';
import { isInside, realOrSame } from '../../core/paths.ts';
import { Child } from '../../core/process/child.ts';
import { type Launch, watchLeftover } from '../../core/process/leftovers.ts';
import { runToEnd } from '../../core/process/run.ts';
import { withFolder } from '../../core/scratch.ts';
import { withoutSecrets } from '../../core/secrets.ts';
import { parseAs } from '../../core/validate.ts';
import { FilesSchema } from '../../dataset/row.ts';
import { copyFixture, type Fixture, findWritten, readFixture, refuseStrayPath } from '../../gateway/agent/fixture.ts';
import { replaceKey } from '../../gateway/secrecy.ts';
import type { ConnectionOptions, StateOptions } from '../../wire/options.ts';
import { type Config, errorResponse, providerEnvironment, suiteEnvironment } from './provider-config.ts';

/** Long enough to make or read a database. `timeoutMs` takes its place. */
const DEFAULT_TIMEOUT_MS = 30_000;
const VARIABLE = /\$\{?(AVALAI_EVAL_(?:FIXTURE|SESSION))\b\}?/g;

type Words = readonly (string | number | boolean)[];
type Variables = Record<string, Words[number]>;

/** What one trial's programs are given. */
export interface TrialState {
  variables: { AVALAI_EVAL_SESSION?: string; AVALAI_EVAL_FIXTURE?: string; PORT?: string };
  /** A word of a command, with the variables filled in, and the trial's copy in place of the fixture. */
  place(word: string): string;
  /** Starts a program that has these variables, and no API key. */
  start(owner: string, words: Words, env?: Variables): Promise<Child>;
}

export class TrialStates {
  readonly #config: Config<StateOptions & ConnectionOptions>;
  readonly #folder: string;
  readonly #env: Variables;
  #fixture: Promise<Fixture> | undefined;

  /** The programs run in `folder`, with `env`. */
  constructor(config: Config<StateOptions & ConnectionOptions>, folder: string, env: Variables = {}) {
    this.#config = config;
    this.#folder = folder;
    this.#env = env;
    const { inspect, beforeTrial, afterTrial, mcp } = asObject(config);
    if (leaves([inspect, beforeTrial, afterTrial, mcp]).some((leaf) => this.hide(String(leaf)) !== String(leaf)))
      throw new InputError(
        "A provider's config holds the API key, and Promptfoo stores the config. Remove it: tools get no key.",
      );
  }

  /** Whether trials differ in what their programs see. */
  get isSeparate(): boolean {
    const { fixture, inspect, beforeTrial, afterTrial } = this.#config;
    return (fixture ?? inspect ?? beforeTrial ?? afterTrial) !== undefined;
  }

  /** The text without the API key. */
  readonly hide = (text: string): string => {
    const name = this.#config.apiKeyEnvar ?? 'AVALAI_API_KEY';
    const keys = [suiteEnvironment(this.#config)?.[name], process.env[name], process.env.AVALAI_API_KEY];
    return keys.reduce((rest: string, key) => (key?.trim() ? replaceKey(rest, key.trim()) : rest), text);
  };

  refuseRow({ files }: JsonObject, vars: unknown): void {
    // In a flat row, `files` may be only a variable for the prompt.
    if (files === undefined || (this.#config.fixture === undefined && 'files' in asObject(asObject(vars).item))) return;
    if (this.#config.fixture === undefined)
      throw new InputError(
        'It has "files", and the provider has no "fixture" to write them into. Name a folder there.',
      );
    Object.keys(parseAs(FilesSchema, files, 'Its "files"')).forEach(refuseStrayPath);
  }

  /** Sets a trial up and clears it away, around work that calls no model. */
  rehearse(work: (state: TrialState) => Promise<void>): Promise<void> {
    return this.#withState({}, work);
  }

  /** A trial whose state is unknown is an error, with what it cost. */
  async inTrial(
    row: JsonObject,
    signal: AbortSignal | undefined,
    work: (state: TrialState) => Promise<ProviderResponse>,
  ): Promise<ProviderResponse> {
    let answered: ProviderResponse | undefined;
    try {
      return await this.#withState(row, async (state) => {
        answered = await work(state);
        const { inspect } = this.#config;
        if (!inspect || answered.error) return answered;
        const printed = withoutSecrets(this.hide(await this.#run('inspect', inspect, state, signal)));
        // The copy's path differs in every trial, and is no part of the state.
        const copy = state.variables.AVALAI_EVAL_FIXTURE;
        const transcript = { ...answered.metadata?.transcript, state: copy ? printed.replaceAll(copy, '.') : printed };
        return { ...answered, metadata: { ...answered.metadata, transcript } };
      });
    } catch (error) {
      if (!answered) throw error;
      const { cost, tokenUsage, metadata = {} } = answered;
      return answered.error ? answered : { ...errorResponse(error, metadata), cost, tokenUsage };
    }
  }

  async #withState<T>(row: JsonObject, work: (state: TrialState) => Promise<T>): Promise<T> {
    const { fixture: name, basePath } = this.#config;
    if (name === undefined) return this.#withHooks(this.#stateFor(), work);
    const read = (): Promise<Fixture> => readFixture(suitePath(basePath, name), name);
    this.#fixture ??= read();
    const fixture = await this.#fixture;
    const refuseWritten = async (): Promise<void> => {
      const written = findWritten(fixture, await read());
      if (written)
        throw new InputError(
          `${written} in the fixture "${name}" itself was changed during the run. Restore it, and have your tools work in the folder that AVALAI_EVAL_FIXTURE names.`,
        );
    };
    await refuseWritten();
    const result = await withFolder(async (copy) => {
      await copyFixture(fixture, asObject(row.files) as Record<string, string>, copy);
      return this.#withHooks(this.#stateFor({ root: fixture.root, copy }), work);
    });
    await refuseWritten();
    return result;
  }

  async #withHooks<T>(state: TrialState, work: (state: TrialState) => Promise<T>): Promise<T> {
    const { beforeTrial, afterTrial } = this.#config;
    const forget = afterTrial && watchLeftover(this.#launch(afterTrial, state));
    const finish = async (): Promise<void> => {
      if (afterTrial) await this.#run('afterTrial', afterTrial, state).finally(forget);
    };
    const start = async (): Promise<T> => {
      if (beforeTrial) await this.#run('beforeTrial', beforeTrial, state);
      return work(state);
    };
    const result = await start().catch(async (error) => {
      // The first fault is the cause of the second.
      await finish().catch(messageOf);
      throw error;
    });
    await finish();
    return result;
  }

  #stateFor(folders?: { root: string; copy: string }): TrialState {
    const variables = withoutUndefined({ AVALAI_EVAL_SESSION: randomUUID(), AVALAI_EVAL_FIXTURE: folders?.copy });
    const inCopy = (path: string): string | undefined => {
      if (!folders || path === '') return undefined;
      // From a folder inside the fixture every word would look like one of its files.
      const found = [this.#folder, this.#config.basePath ?? '.']
        .filter((base) => isAbsolute(path) || !isInside(folders.root, realOrSame(resolve(base))))
        .map((base) => resolve(realOrSame(resolve(base)), path))
        .flatMap((each) => [each, realOrSame(each)])
        .find((each) => isInside(folders.root, each));
      return found && join(folders.copy, relative(folders.root, found));
    };
    const place = (word: string): string => {
      // A word with spaces is a line for a shell, which fills the variables in by itself.
      const filled = /\s/.test(word)
        ? word
        : word.replace(VARIABLE, (all, name) => asString(asObject(variables)[name]) ?? all);
      const [, flag = '', path = ''] = /^(-[\w-]+=)?(.*)$/s.exec(filled) ?? [];
      return flag + (inCopy(path) ?? path);
    };
    const state: TrialState = {
      variables,
      place,
      start: (owner, words, env) => Child.start(owner, this.#launch(words, state, env), this.hide),
    };
    return state;
  }

  #launch(words: Words, { variables, place }: TrialState, own: Variables = {}): Launch {
    const besideSuite = (word: string): string => {
      const path = resolve(this.#config.basePath ?? '.', word);
      return /\w[./]\w/.test(word) && !existsSync(resolve(this.#folder, word)) && existsSync(path) ? path : word;
    };
    const inherited = Object.entries(providerEnvironment(this.#config)).filter(
      ([, value = '']) => this.hide(value) === value,
    );
    const given = mapValues({ ...this.#env, ...own }, (value) => place(String(value)));
    return {
      // The Node on the PATH may be an older one than that which runs Promptfoo.
      words: words.map((word, at) =>
        at === 0 && word === 'node' ? process.execPath : besideSuite(place(String(word))),
      ),
      cwd: place(this.#folder),
      env: { ...Object.fromEntries(inherited), ...given, ...variables },
    };
  }

  async #run(option: string, words: Words, state: TrialState, signal?: AbortSignal): Promise<string> {
    const child = await state.start(`"${option}"`, words);
    return runToEnd(`"${option}"`, child, this.#config.timeoutMs ?? DEFAULT_TIMEOUT_MS, signal);
  }
}
