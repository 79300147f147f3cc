import { appendFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sentences } from './sentences.mjs';
import { MAIN, measure, scratch, table } from './tools.mjs';

const sentence = sentences(20_261_225);
const rows = [];

const [dataset, log] = [join(scratch, 'rows.jsonl'), join(scratch, 'log.jsonl')];
const template = sentence(12);
for (const [kind, text] of Object.entries({ varied: () => sentence(12), 'all alike': (id) => `${template} ${id}` })) {
  for (const count of [10_000, 100_000]) {
    writeFileSync(
      dataset,
      Array.from({ length: count }, (_, id) => JSON.stringify({ id, text: text(id), label: 'x' })).join('\n'),
    );
    const { seconds, mb } = await measure([MAIN, 'lint', dataset]);
    rows.push([`lint, ${count} rows, ${kind}`, `${seconds.toFixed(1)} s`, `${Math.round(mb)} MB`]);
  }
}

const record = (_, index) => {
  const choice = {
    finish_reason: index % 20 === 0 ? 'length' : 'stop',
    message: { role: 'assistant', content: sentence(60) },
  };
  return `${JSON.stringify({ request: { model: 'm', messages: [{ role: 'user', content: sentence(120) }] }, response: { choices: [choice] } })}\n`;
};
writeFileSync(log, '');
while (statSync(log).size < 1e9) appendFileSync(log, Array.from({ length: 2000 }, record).join(''));
const { seconds, mb } = await measure([MAIN, 'mine', log, '--into', 'mined.jsonl']);
// With no call allowed, it reads the log, draws its sample and stops.
const sampled = await measure([MAIN, 'backtest', log, '--model', 'other', '--max-calls', '0'], { codes: [3] });
rmSync(log);
table('Datasets', [
  ['', 'time', 'peak memory'],
  ...rows,
  ['mine, 1 GB log, one record in 20 a failure', `${seconds.toFixed(1)} s`, `${Math.round(mb)} MB`],
  ['backtest, reading that log', `${sampled.seconds.toFixed(1)} s`, `${Math.round(sampled.mb)} MB`],
]);
