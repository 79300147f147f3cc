// The program that recorder.mjs runs. It makes each call directly and then through the recorder, so both meet one load.
import OpenAI from 'openai';

const [WARM_UP, PAIRS] = [30, 300];
const clients = { direct: new OpenAI({ baseURL: `http://127.0.0.1:${process.argv[2]}/v1` }), recorded: new OpenAI() };
const CALLS = {
  '1 kB prompt': { bytes: 1000 },
  '50 kB prompt': { bytes: 50_000 },
  '1 kB prompt, 50 events': { bytes: 1000, stream: true },
};

const timings = {};
for (const [name, { bytes, stream }] of Object.entries(CALLS)) {
  timings[name] = { direct: [], recorded: [] };
  const request = { model: 'm', stream, messages: [{ role: 'user', content: 'word '.repeat(bytes / 5) }] };
  for (let pair = -WARM_UP; pair < PAIRS; pair++)
    for (const [way, client] of Object.entries(clients)) {
      const started = performance.now();
      const reply = await client.chat.completions.create(request);
      if (stream) await Array.fromAsync(reply);
      if (pair >= 0) timings[name][way].push(performance.now() - started);
    }
}
await clients.direct.post('/timings', { body: timings });
console.log('done');
