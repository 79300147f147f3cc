// Makes this process as good as a new one for each command and each host. The user's code and the host are loaded
// afresh. The rest of the pack and node_modules are loaded once, since loading them is nearly all of a launch.
import { createRequire, registerHooks } from 'node:module';

const here = (name) => new URL(name, import.meta.url).href;
export const DIST = here('../../../dist/');
const FAKES = {
  [`${DIST}lib/promptfoo/runner/launch.js`]: here('fake-launch.mjs'),
  [`${DIST}lib/promptfoo/runner/host/parent.js`]: here('fake-parent.mjs'),
};
/** Imports that are faked for one module alone. */
const FAKE_IMPORTS = {
  [`${DIST}lib/checkout/git.js`]: { 'node:child_process': here('fake-git-process.mjs') },
  [`${DIST}lib/core/scratch.js`]: { 'node:child_process': here('fake-sweeper.mjs') },
  [`${DIST}lib/promptfoo/runner/host/evaluate.js`]: { promptfoo: here('fake-library.mjs') },
};

/** The number of the copy that is running, while one is. */
export const current = { copy: undefined };
let copies = 0;

export function newCopy() {
  const { cache } = createRequire(import.meta.url);
  for (const path of Object.keys(cache)) if (!path.includes('node_modules')) delete cache[path];
  return ++copies;
}

/** What the shared modules remember for as long as a process lives, and the code that makes each forget it. */
const FORGETTING = {
  'core/announce': 'said.clear()',
  'core/document': 'loaded.clear()',
  'core/dotenv': 'added = []',
  'core/process/leftovers': 'watchdog?.end(); watchdog = undefined; left.clear()',
  'core/scratch': 'swept = undefined',
  'gateway/key-state': 'states.clear()',
};
export const atCommandEnd = [];

const isShared = (url) =>
  !url.startsWith('file:') ||
  url.includes('/node_modules/') ||
  url.startsWith(here('./')) ||
  (url.startsWith(DIST) && !url.startsWith(`${DIST}lib/promptfoo/runner/host/`));
const resolvedInPack = new Map();

function resolveOnce(specifier, context, nextResolve) {
  if (!context.parentURL?.startsWith(DIST)) return nextResolve(specifier, context);
  const key = `${context.parentURL.split('?')[0]} ${specifier}`;
  if (!resolvedInPack.has(key)) resolvedInPack.set(key, nextResolve(specifier, context));
  return { ...resolvedInPack.get(key), shortCircuit: true };
}

registerHooks({
  resolve(specifier, context, nextResolve) {
    // Promptfoo loads this to compile TypeScript, which Node does by itself, and faster.
    if (/^tsx(\/|$)/.test(specifier)) return { url: 'data:text/javascript,', shortCircuit: true };
    // As in lib/promptfoo/runner/preload.ts.
    if (specifier === 'source-map-support')
      return { url: 'data:text/javascript,export function install() {}', shortCircuit: true };
    const fake = FAKE_IMPORTS[context.parentURL?.split('?')[0]]?.[specifier];
    if (fake) return { url: fake, shortCircuit: true };
    const resolved = resolveOnce(specifier, context, nextResolve);
    const { url } = resolved;
    const copy = /[?&]copy=(\d+)/.exec(context.parentURL ?? '')?.[1] ?? current.copy;
    if (copy === undefined || url.includes('copy=')) return resolved;
    if (isShared(url)) return { ...resolved, url: FAKES[url] ?? url };
    return { ...resolved, url: `${FAKES[url] ?? url}${url.includes('?') ? '&' : '?'}copy=${copy}` };
  },
  load(url, context, nextLoad) {
    const loaded = nextLoad(url, context);
    const forget = url.startsWith(DIST) && FORGETTING[url.slice(`${DIST}lib/`.length, -'.js'.length)];
    if (!forget) return loaded;
    const added = `import { atCommandEnd } from '${import.meta.url}'; atCommandEnd.push(() => { ${forget} });`;
    return { ...loaded, source: `${loaded.source}\n${added}` };
  },
});
