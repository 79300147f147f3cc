// The host's line to the command that started it.
import { on } from 'node:events';
import { takeLock } from '../../../core/lock.ts';
import { type Order, type Report, START_VARIABLE, type Start } from '../protocol.ts';

export const start: Start = JSON.parse(process.env[START_VARIABLE] ?? '');

const interruption = new AbortController();
/** Aborted when the command is told to stop, or is gone. */
export const interrupted: AbortSignal = interruption.signal;

const received: AsyncIterable<Order[]> = on(process, 'message', { close: ['disconnect'] });
process.on('disconnect', () => interruption.abort());
process.on('message', (order) => order === 'interrupt' && interruption.abort());
if (start.lock) takeLock(start.lock, { shared: true });

export async function* orders(): AsyncGenerator<Order> {
  for await (const [order = 'close'] of process.connected ? received : []) {
    if (order === 'close') break;
    yield order;
  }
  process.channel?.unref();
}

export function report(message: Report): void {
  // The callback takes the error of a command that was killed a moment ago.
  process.send?.(message, undefined, undefined, () => {});
}
