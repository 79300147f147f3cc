// A service's process, from its start until it listens, and the way to call it.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Server, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiProvider } from 'promptfoo';
import { InputError, messageOf } from '../core/errors.ts';
import { suitePath } from '../core/files.ts';
import { mapValues } from '../core/json.ts';
import type { Child } from '../core/process/child.ts';
import { type AppConfig, servicePath } from '../promptfoo/plugin/app-config.ts';
import { loadProvider } from '../promptfoo/plugin/library.ts';
import { MAX_ANSWER_BYTES } from './program.ts';
import type { Recorder, RecorderAccess } from './recorder/recorder.ts';
import type { Tape } from './recorder/tape.ts';
import { startProgram } from './start.ts';

/** Enough for a framework to load on a busy runner. A longer `timeoutMs` gives a service that long. */
const START_MS = 30_000;
const POLL_MS = 25;

export interface Listener {
  child: Child;
  /** Promptfoo's HTTP provider, aimed at the service. */
  http: ApiProvider;
  /** How many of its answers were cut off for their size. */
  floods: number;
}

async function listening(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listening(server);
  await once(server.close(), 'close');
  return port;
}

/** A service that binds to `localhost` may be on either address. */
async function hostAt(port: number): Promise<string | undefined> {
  for (const host of ['127.0.0.1', '::1']) {
    const socket = connect(port, host);
    const isOpen = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    if (isOpen) return host;
  }
  return undefined;
}

/** Promptfoo would read an endless answer until memory ran out, so its requests pass through this. */
function floodGuard(port: number, host: string, onFlood: () => void): Server {
  return createServer({ noDelay: true }, (caller) => {
    const service = connect({ port, host, noDelay: true });
    let size = 0;
    caller.on('data', () => {
      size = 0;
    });
    service.on('data', ({ length }) => {
      size += length;
      if (size <= MAX_ANSWER_BYTES || service.destroyed) return;
      onFlood();
      for (const socket of [service, caller]) socket.resetAndDestroy();
    });
    for (const [from, to] of [
      [caller, service],
      [service, caller],
    ] as [Socket, Socket][])
      from
        .on('error', () => to.destroy())
        .unref()
        .pipe(to);
  }).unref();
}

async function httpProvider(config: AppConfig, port: number): Promise<ApiProvider> {
  const { url: _, ...given } = config.http ?? {};
  // This copy of Promptfoo does not know the suite's folder.
  const located = mapValues(given, (value) =>
    typeof value === 'string' && value.startsWith('file://') ? `file://${suitePath(config.basePath, value)}` : value,
  );
  const defaults = {
    method: given.body || given.multipart ? 'POST' : 'GET',
    validateStatus: (status: number) => status < 400,
  };
  try {
    return await loadProvider(`http://127.0.0.1:${port}${servicePath(config)}`, {
      ...defaults,
      ...located,
      maxRetries: 0,
    });
  } catch (error) {
    throw new InputError(`The config of the App provider: "http" is not valid. ${messageOf(error)}`);
  }
}

/** Returns words for what went wrong when the service never listens. `tape` takes the calls that it makes as it starts. */
export async function startListener(
  config: AppConfig,
  recorder: Recorder,
  access: RecorderAccess,
  tape: Tape,
): Promise<Listener | string> {
  const port = await freePort();
  const child = await startProgram(config, recorder, access, {
    variables: { PORT: String(port) },
    place: (word) => word,
  });
  // The service must not keep Promptfoo from exiting.
  child.process.unref();
  for (const pipe of [child.process.stdin, child.process.stdout.resume(), child.process.stderr])
    (pipe as Socket).unref();
  const limitMs = Math.max(START_MS, config.timeoutMs ?? 0);
  let host = await hostAt(port);
  for (; !host; host = await hostAt(port)) {
    if (child.hasExited) return child.report(`The service ${(await child.ended) ?? 'exited'} before it listened.`);
    if (tape.elapsedMs() > limitMs) {
      child.kill();
      return child.report(`The service did not listen within ${limitMs} ms. It must take its port from PORT.`);
    }
    await sleep(POLL_MS);
  }
  const guard = floodGuard(port, host, () => listener.floods++);
  void child.ended.then(() => guard.close());
  const http = await httpProvider(config, await listening(guard)).catch((error) => {
    child.kill();
    throw error;
  });
  const listener: Listener = { child, http, floods: 0 };
  return listener;
}
