// `record`, and then `backtest`, on the real model. The traffic is each ticket with several greetings and endings.
import { MAIN, table } from '../tools.mjs';
import { project } from './project.mjs';
import { withServer } from './server.mjs';
import { CASES, CHANGES, MAIN_VERSION, messagesOf } from './task.mjs';

const AROUND = [
  ['', ''],
  ['Hi. ', ''],
  ['Hello, ', ''],
  ['', ' Thanks.'],
  ['', ' Please help.'],
  ['Urgent: ', ''],
  ['Hi. ', ' Thanks.'],
  ['', ' Any news?'],
  ['Sorry, ', ''],
  ['Hello, ', ' Please help.'],
];
const tickets = CASES.flatMap((row) => AROUND.map(([before, after]) => before + (row.item ?? row).ticket + after));
const { model, temperature, max_output_tokens } = MAIN_VERSION.config;
const requests = tickets.map((ticket) => ({
  model,
  temperature,
  max_tokens: max_output_tokens,
  messages: messagesOf(MAIN_VERSION, ticket),
}));
const PROGRAM = `import requests from './requests.json' with { type: 'json' };
const headers = { authorization: 'Bearer ' + process.env.OPENAI_API_KEY, 'content-type': 'application/json' };
for (const request of requests)
  await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body: JSON.stringify(request) })).text();`;
const PROMPT = ['--prompt', 'prompt.md', '--against', 'main'];
const RUNS = {
  Nothing: [MAIN_VERSION.instructions, '--model', model],
  'Two words reworded': [CHANGES['Reworded prompt'].instructions, ...PROMPT],
  'A harmful sentence added': [`${MAIN_VERSION.instructions} Bills and charges are Account.`, ...PROMPT],
};

await withServer(
  async (url) => {
    const user = project(url, {
      'app.mjs': PROGRAM,
      'requests.json': requests,
      'prompt.md': MAIN_VERSION.instructions,
    });
    await user.node(MAIN, 'record', '-o', 'calls.jsonl', '--', process.execPath, 'app.mjs');
    const rows = [];
    for (const [name, [prompt, ...flags]] of Object.entries(RUNS)) {
      user.write({ 'prompt.md': prompt });
      const { stdout, stderr } = await user.node(MAIN, 'backtest', 'calls.jsonl', '--json', ...flags);
      if (!stdout) throw new Error(stderr);
      const { verdict, spend, aspects, changes } = JSON.parse(stdout);
      const { selfAgreement, agreement } = aspects.find((aspect) => aspect.name === 'label');
      const largest = changes[0] ? `${changes[0].from} → ${changes[0].to}, ${changes[0].count}` : '';
      rows.push([name, verdict, spend.calls, selfAgreement.toFixed(2), agreement.toFixed(2), largest]);
    }
    table(`backtest on ${requests.length} recorded requests`, [
      ['', 'verdict', 'calls', 'production agrees', 'candidate agrees', 'largest group'],
      ...rows,
    ]);
  },
  { models: [model] },
);
