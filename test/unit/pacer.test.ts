import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Pacer } from '../../lib/gateway/pacer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);
const requests = (remaining, resetMs = 60_000) => [{ bucket: 'requests', remaining, resetMs }];

/** A pacer with callers queued on it. `sent` gains each caller's ticket when it is let through. */
async function queued(callers, tokens = 1) {
  const announced = [];
  const pacer = new Pacer((ms) => announced.push(ms));
  const sent = [];
  const ask = (size = tokens, signal = new AbortController().signal) =>
    pacer.acquire(size, signal).then((ticket) => sent.push(ticket));
  for (let caller = 0; caller < callers; caller++) ask();
  await pass();
  const settle = (index, readings, pauseMs?) => {
    pacer.settle(sent[index], readings, pauseMs);
    return pass();
  };
  /** How many had been sent just before the time has passed, and how many then. */
  const around = async (ms) => {
    await pass(ms - 1);
    const before = sent.length;
    await pass(1);
    return [before, sent.length];
  };
  return { sent, announced, ask, settle, around };
}

test('one probe goes first, and a reply with no limits lets the rest go', async () => {
  const { sent, settle } = await queued(5);
  expect(sent).toHaveLength(1);
  await settle(0, []);
  expect(sent).toHaveLength(5);
});

test('a probe that hangs holds the next one back for 15 s only', async () => {
  expect(await (await queued(5)).around(15_000)).toEqual([1, 2]);
});

test('it spends what is left, waits for the reset, and then trusts only a new probe', async () => {
  const { sent, settle, around, announced } = await queued(9);
  await settle(0, requests(2));
  expect(sent).toHaveLength(3);
  await settle(1, requests(1));
  await settle(2, requests(0));
  expect(await around(60_000)).toEqual([3, 4]);
  expect(announced).toEqual([60_000]);
  await settle(3, requests(4));
  expect(sent).toHaveLength(8);
});

test.each(['tokens', 'project-tokens'])('the %s of calls in flight count against the budget', async (bucket) => {
  const { settle, around } = await queued(5, 400);
  await settle(0, [{ bucket, remaining: 1000, resetMs: 2000 }]);
  expect(await around(2000)).toEqual([3, 4]);
});

test('a call larger than the whole budget goes at the reset, and a small one does not overtake it', async () => {
  const { sent, ask, settle, around } = await queued(1);
  await settle(0, [{ bucket: 'tokens', remaining: 100, resetMs: 2000 }]);
  ask(5000);
  ask(1);
  expect(await around(2000)).toEqual([1, 2]);
  expect(sent[1].tokens).toBe(5000);
});

test('a late reply cannot raise the budget that a newer one lowered', async () => {
  const { sent, settle } = await queued(6);
  await settle(0, requests(2));
  await pass(10);
  await settle(2, requests(0));
  await settle(1, requests(1));
  expect(sent).toHaveLength(3);
});

test.each([
  ['a far reset', requests(0, 360_000)],
  ['a budget that seems unspent', requests(50)],
])('the pause of a refusal outranks %s, and is short enough to go unannounced', async (_, readings) => {
  const { settle, around, announced } = await queued(4);
  await settle(0, readings, 1000);
  expect([await around(1000), announced]).toEqual([[1, 2], []]);
});

test('with no headers, a refusal sets the pace to the rate that was served', async () => {
  const { ask, settle, around } = await queued(5);
  for (const index of [0, 1, 2, 3]) await settle(index, []);
  await settle(4, [], 8000);
  for (let caller = 0; caller < 3; caller++) ask();
  expect([await around(8000), await around(2000), await around(2000)]).toEqual([
    [5, 6],
    [6, 7],
    [7, 8],
  ]);
});

test('a reset too far for one timer is still waited for', async () => {
  const { sent, settle, announced } = await queued(2);
  await settle(0, requests(0, 2 ** 32));
  const before = Date.now();
  await vi.advanceTimersToNextTimerAsync();
  expect([sent.length, Date.now() - before, announced.length]).toEqual([1, 60_000, 1]);
});

test('a caller that is stopped takes no ticket and leaves no timer', async () => {
  const { sent, ask, settle } = await queued(1);
  await settle(0, requests(0));
  const stop = new AbortController();
  const waiting = ask(1, stop.signal);
  stop.abort('stopped');
  await expect(waiting).rejects.toBe('stopped');
  await expect(ask(1, stop.signal)).rejects.toBe('stopped');
  expect([sent.length, vi.getTimerCount()]).toEqual([1, 0]);
});
