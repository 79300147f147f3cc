// A suite of numbered cases, and a gateway that answers each as a function says.
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { MAIN, measure, scratch } from './tools.mjs';

export function writeSuite(name, size, cwd = scratch) {
  const providers = [
    ['production', 'baseline'],
    ['candidate', 'candidate'],
  ].map(([label, model]) => ({ id: 'package:promptfoo-avalai:Chat', label, config: { model } }));
  const tests = Array.from({ length: size }, (_, index) => ({
    vars: { q: `${index}` },
    metadata: { case_id: `c${index}` },
  }));
  writeFileSync(
    join(cwd, name),
    JSON.stringify({
      prompts: ['{{q}}'],
      providers,
      defaultTest: { assert: [{ type: 'equals', value: 'pass' }] },
      tests,
    }),
  );
  return name;
}

/** `outcomeOf(side, index)` gives "pass" or "fail". */
export async function withGateway(outcomeOf, latencyMs, use) {
  const server = createServer(async (request, response) => {
    const { model, messages } = await json(request);
    const message = { role: 'assistant', content: outcomeOf(model, Number(messages[0].content)) };
    await sleep(latencyMs);
    response
      .setHeader('content-type', 'application/json')
      .end(JSON.stringify({ choices: [{ finish_reason: 'stop', message }] }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use(`http://127.0.0.1:${server.address().port}/v1`);
  } finally {
    server.close().closeAllConnections();
  }
}

export async function realCheck(suite, url, flags = [], { main = MAIN, cwd = scratch } = {}) {
  const { seconds } = await measure([main, 'check', suite, ...flags], { url, codes: [0, 1, 3], cwd });
  const read = (name) => JSON.parse(readFileSync(join(cwd, 'eval-results', name), 'utf8'));
  const rounds = Math.max(...read('results.json').results.results.map((row) => row.avalai_trial.round));
  return { ...read('verdict.json'), seconds, rounds, bytes: statSync(join(cwd, 'eval-results/results.json')).size };
}
