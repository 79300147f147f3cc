// Gives each command and each host its own copy of the pack and of the user's code, as a new process would have.
// Only node_modules is shared, and loading that is nearly all of a launch.
import { createRequire, registerHooks } from 'node:module';

const here = (name) => new URL(name, import.meta.url).href;
export const DIST = here('../../../dist/');
const FAKES = {
  [`${DIST}lib/promptfoo/runner/launch.js`]: here('fake-launch.mjs'),
  [`${DIST}lib/promptfoo/runner/host/parent.js`]: here('fake-parent.mjs'),
};

/** The number of the copy that is running, while one is. */
export const current = { copy: undefined };
let copies = 0;

export function newCopy() {
  const { cache } = createRequire(import.meta.url);
  for (const path of Object.keys(cache)) if (!path.includes('node_modules')) delete cache[path];
  return ++copies;
}

/** These modules of the pack keep nothing from one run that could show in the next. */
const STATELESS =
  /\/dist\/lib\/(text|stats|model|wire|trajectory|gate|report|core(?!\/(announce|document|dotenv|lock)))\//;
const isShared = (url) =>
  !url.startsWith('file:') || url.includes('/node_modules/') || url.startsWith(here('./')) || STATELESS.test(url);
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
    if (specifier === 'node:child_process' && context.parentURL?.startsWith(`${DIST}lib/checkout/git.js?`))
      return { url: here('fake-child-process.mjs'), shortCircuit: true };
    if (specifier === 'promptfoo' && context.parentURL?.startsWith(`${DIST}lib/promptfoo/runner/host/evaluate.js?`))
      return { url: here('fake-library.mjs'), shortCircuit: true };
    const resolved = resolveOnce(specifier, context, nextResolve);
    const { url } = resolved;
    const copy = /[?&]copy=(\d+)/.exec(context.parentURL ?? '')?.[1] ?? current.copy;
    if (copy === undefined || isShared(url) || url.includes('copy=')) return resolved;
    return { ...resolved, url: `${FAKES[url] ?? url}${url.includes('?') ? '&' : '?'}copy=${copy}` };
  },
});
