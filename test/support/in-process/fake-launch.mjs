// Stands in for lib/promptfoo/runner/launch.ts. The pack's own hook and host run, in the test's process.
import { EventEmitter, on, once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { unreadable } from '../../../dist/lib/core/files.js';
import { evalSuite, readSuite } from './library.mjs';
import { lines } from './lines.mjs';
import { newCopy } from './modules.mjs';
import { inPlace } from './place.mjs';

const asSent = (message) => JSON.parse(JSON.stringify(message));
/** A process has one folder, so the two hosts of a check take turns. */
let turns = Promise.resolve();

export function startEval(suite, { cwd, env, start }) {
  if (!existsSync(resolve(cwd, suite))) throw unreadable(suite, { code: 'ENOENT' });
  const place = { cwd, env: { ...env }, copy: newCopy() };
  const [child, inbox, interruption] = [new EventEmitter(), new EventEmitter(), new AbortController()];
  const received = on(inbox, 'order');
  lines.set(String(place.copy), {
    start: asSent(start),
    interrupted: interruption.signal,
    async *orders() {
      for await (const [order] of received) {
        if (order === 'close') return;
        yield order;
      }
    },
    report(message) {
      if (!message.spent) inbox.emit('idle');
      turns.then(() => child.emit('message', asSent(message)));
    },
  });

  const ended = Promise.withResolvers();
  let isStarted = false;
  async function run() {
    const hook = `file://${import.meta.dirname}/fake-hook.mjs:first`;
    const said = await readSuite(suite)
      .then((config) => {
        lines.get(String(place.copy)).config = config;
        return evalSuite(suite, { hook });
      })
      .then(
        () => undefined,
        (error) => error.message,
      );
    child.connected = false;
    inbox.emit('idle');
    turns.then(() => child.emit('close')).then(() => ended.resolve(said));
  }
  child.connected = true;
  child.send = (order) => {
    if (order === 'interrupt') return interruption.abort();
    turns = turns.then(() =>
      inPlace(place, () => {
        if (!child.connected) return undefined;
        if (!isStarted) run();
        isStarted = true;
        inbox.emit('order', asSent(order));
        return once(inbox, 'idle');
      }),
    );
  };
  return { child, ended: ended.promise };
}
