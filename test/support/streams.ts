export const DONE = '[DONE]';
export const USAGE = { prompt_tokens: 20, completion_tokens: 5, total_tokens: 25 };

export const sse = (events) =>
  events.map((event) => `data: ${event === DONE ? DONE : JSON.stringify(event)}\n\n`).join('');

/** A reply for the scripted gateway. */
export const streamOf = (events) => ({ headers: { 'content-type': 'text/event-stream' }, body: sse(events) });

export const delta = (fields, finish_reason = null) => ({ choices: [{ index: 0, delta: fields, finish_reason }] });
export const chatEvents = (deltas) => [
  ...deltas.map((fields) => delta(fields)),
  delta({}, 'stop'),
  { choices: [], usage: USAGE },
  DONE,
];

export const said = (text) => ({ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] });
export const completed = (output) => ({
  type: 'response.completed',
  response: { status: 'completed', output, usage: { input_tokens: 20, output_tokens: 5 } },
});
