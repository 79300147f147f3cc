// The shipped providers on each route that llama.cpp has, streamed and not, and `doctor`.
import { MAIN, PROMPTFOO, table } from '../tools.mjs';
import { project } from './project.mjs';
import { withServer } from './server.mjs';
import { MAIN_VERSION, ours } from './task.mjs';

const ORDER = { type: 'object', required: ['order'], properties: { order: { type: 'integer', minimum: 1 } } };

/** Each job's options, its row, and the `stop` that it should end with. */
const JOBS = {
  Persian: { q: 'Repeat this word and nothing else: سلام', assert: ours('text', { contains: 'سلام' }) },
  schema: {
    config: { response_format: { type: 'json_schema', json_schema: { name: 'order', schema: ORDER } } },
    q: 'Give {"order": 7} as JSON.',
    assert: { type: 'is-json', value: ORDER },
  },
  tool: {
    config: { tools: [{ name: 'find_order', description: 'Says where an order is.', parameters: ORDER }] },
    q: 'Where is order 7?',
    metadata: { tool_results: { find_order: [{ result: 'Tabriz' }] } },
    assert: ours('trajectory', { calls: [{ name: 'find_order', arguments: { order: 7 } }] }),
  },
  'second turn': {
    q: 'What is the capital of France?',
    metadata: { follow_ups: ['And of Italy?'] },
    assert: ours('text', { contains: 'Rome' }),
  },
  'cut reply': {
    config: { max_output_tokens: 3 },
    q: 'Write a long story.',
    assert: { type: 'regex', value: '\\w' },
    stop: 'truncated',
  },
};
const WAYS = ['Chat', 'Responses', 'Messages'].flatMap((route) =>
  [false, true].map((stream) => ({ name: stream ? `${route}, streamed` : route, route, stream })),
);

function suiteOf(jobs) {
  const providers = jobs.flatMap((job) =>
    WAYS.map(({ name, route, stream }) => ({
      id: `package:promptfoo-avalai:${route}`,
      label: `${job}: ${name}.`,
      config: { ...MAIN_VERSION.config, temperature: 0, max_output_tokens: 60, stream, ...JOBS[job].config },
    })),
  );
  const tests = jobs.map((job) => {
    const { q, metadata, assert } = JOBS[job];
    return { vars: { q }, metadata, assert: [assert], providers: WAYS.map(({ name }) => `${job}: ${name}.`) };
  });
  return { prompts: ['{{q}}'], providers, tests };
}

function outcomeOf({ success, response }, { stop = 'completed' }) {
  const { stop: ended, input_tokens, output_tokens } = response?.metadata ?? {};
  const isRight = success && ended === stop && input_tokens > 0 && output_tokens > 0;
  return `${isRight ? 'ok' : `FAILED, ${ended ?? 'error'},`} ${input_tokens}+${output_tokens}`;
}

await withServer(async (url) => {
  const jobs = Object.keys(JOBS);
  const user = project(url, { 'suite.json': suiteOf(jobs), 'doctor.json': suiteOf(['tool']) });
  await user.node(PROMPTFOO, 'eval', '-c', 'suite.json', '--no-cache', '-j', '1', '-o', 'run.json');
  const rows = new Map(user.read('run.json').results.results.map((row) => [row.provider.label, row]));
  table('Each route of llama.cpp, with tokens in + out', [
    ['', ...jobs],
    ...WAYS.map(({ name }) => [name, ...jobs.map((job) => outcomeOf(rows.get(`${job}: ${name}.`), JOBS[job]))]),
  ]);
  const { code, stdout } = await user.node(MAIN, 'doctor', '-c', 'doctor.json');
  console.log(`\ndoctor exits ${code}\n${stdout}`);
});
