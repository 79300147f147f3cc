// A tool loop on the official Node SDK, which is given no option. Its input is "ROUTE plain|stream QUESTION".
import { text } from 'node:stream/consumers';
import OpenAI from 'openai';

const [, route, mode, question] = /^(\w+) (\w+) (.*)/s.exec(await text(process.stdin));
const client = new OpenAI();
const model = 'gpt-5.5';
const tool = { name: 'find_order', parameters: { type: 'object', properties: { order: { type: 'integer' } } } };
const RESULT = '{"city":"Tabriz"}';

async function chat() {
  const messages = [{ role: 'user', content: question }];
  for (;;) {
    const request = { model, messages, tools: [{ type: 'function', function: tool }] };
    const { completions } = client.chat;
    const reply = await (mode === 'stream'
      ? completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : completions.create(request));
    const { content, tool_calls } = reply.choices[0].message;
    if (!tool_calls?.length) return content;
    messages.push({ role: 'assistant', tool_calls }, { role: 'tool', tool_call_id: tool_calls[0].id, content: RESULT });
  }
}

// The second request holds only the tool's result.
async function responses() {
  for (let next = { input: question }; ; ) {
    const request = { model, ...next, tools: [{ type: 'function', ...tool }] };
    const { id, output } = await (mode === 'stream'
      ? client.responses.stream(request).finalResponse()
      : client.responses.create(request));
    const call = output.find(({ type }) => type === 'function_call');
    if (!call) return output.at(-1).content[0].text;
    next = {
      previous_response_id: id,
      input: [{ type: 'function_call_output', call_id: call.call_id, output: RESULT }],
    };
  }
}

await client.embeddings.create({ model: 'text-embedding-3-small', input: question });
console.log(await { chat, responses }[route]());
