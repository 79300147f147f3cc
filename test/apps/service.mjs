// A service that puts each question to a model twice. Its argument says when it passes `traceparent` on.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const passes = { always: () => true, never: () => false, mostly: (question) => !question.includes('untraced') }[
  process.argv[2]
];

async function ask(content, headers) {
  const reply = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: 'POST',
    headers: { authorization: `Bearer ${process.env.OPENAI_API_KEY}`, ...headers },
    body: JSON.stringify({ model: process.argv[2], messages: [{ role: 'user', content }] }),
  });
  return (await reply.json()).choices[0].message.content;
}

let crowd = 0;
createServer(async (request, response) => {
  const { question, history } = await json(request);
  if (question.includes('crash')) throw new Error('The stock is empty');
  if (question.includes('crowd') && ++crowd === 3) throw new Error('Too many at once');
  if (question.includes('hang')) return;
  if (question.includes('flood')) return response.end('x'.repeat(5e6));
  if (question.includes('refuse')) return response.writeHead(500).end('Out of order');
  const headers = passes(question) ? { traceparent: request.headers.traceparent } : {};
  await ask(question, headers);
  const answer = await ask(question, headers);
  crowd = 0;
  response
    .setHeader('content-type', 'application/json')
    .end(JSON.stringify({ answer: `${answer} (${history.length})` }));
}).listen(process.env.PORT, '127.0.0.1');
