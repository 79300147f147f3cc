// Large results files, made by multiplying a real row of the support-tickets suite.
import { closeSync, openSync, readFileSync, rmSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { startSandbox } from '../dist/lib/sandbox/server.js';
import { BUILDS } from './released.mjs';
import { MAIN, measure, PROMPTFOO, ROOT, scratch, table } from './tools.mjs';

const at = (name) => join(scratch, name);
const size = (name) => `${Math.round(statSync(at(name)).size / 1e6)} MB`;
const median = async (count, run) => {
  const results = [];
  while (results.length < count) results.push(await run());
  return results.sort((a, b) => a.cpu - b.cpu)[Math.floor(count / 2)];
};

const sandbox = await startSandbox();
const evaluate = (...args) =>
  measure([PROMPTFOO, 'eval', '-c', join(ROOT, 'configs/support-tickets.yaml'), '--no-cache', ...args], {
    url: sandbox.url,
    codes: [0, 100],
  });
await evaluate('-o', 'small.json');
const oneCase = await median(3, () => evaluate('--filter-first-n', '1'));
await sandbox.close();
const quick = { 'diff on 48 cases': ['diff', 'small.json'], '--help': ['--help'] };
const startUp = [['promptfoo eval, one case', `${oneCase.seconds.toFixed(2)} s`, '1']];
for (const [name, args] of Object.entries(quick)) {
  const { seconds } = await median(5, () => measure([MAIN, ...args]));
  startUp.push([name, `${seconds.toFixed(2)} s`, (seconds / oneCase.seconds).toFixed(2)]);
}
table('Start-up', startUp);

const { results } = JSON.parse(readFileSync(at('small.json'), 'utf8')).results;
const [passing, failing] = [true, false].map((success) =>
  results.find((row) => row.success === success && row.provider.label === 'candidate'),
);

function write(name, count, failEvery = 50, answerLength = 0) {
  const lines = name.endsWith('.jsonl');
  const file = openSync(at(name), 'w');
  if (!lines) writeSync(file, '{\n  "results": {\n    "version": 3,\n    "results": [\n');
  for (let index = 0; index < count; index++) {
    // A case is the same test in both files, or the gate would ask for an approval of the change.
    const row = structuredClone({ ...(index % failEvery === 0 ? failing : passing), testCase: passing.testCase });
    row.testIdx = index;
    row.response.output = `${row.response.output} ${index}`.padEnd(answerLength, ' and so on');
    row.response.metadata.request_ids = [crypto.randomUUID()];
    Object.assign(row.testCase.metadata, {
      case_id: `case-${index}`,
      case_version: String(1e15 + index),
      case_position: `${index + 1}/${count}`,
    });
    writeSync(
      file,
      lines
        ? `${JSON.stringify(row)}\n`
        : `${index > 0 ? ',\n' : ''}${JSON.stringify(row, null, 2).replace(/^/gm, '      ')}`,
    );
  }
  if (!lines) writeSync(file, '\n    ]\n  }\n}\n');
  closeSync(file);
}

const parseWhole = (name) => measure(['-e', `JSON.parse(require('node:fs').readFileSync('${name}', 'utf8'))`]);
const gates = [];
for (const count of [10_000, 100_000]) {
  write('a.json', count, 50, 4000);
  write('b.json', count, 100, 4000);
  for (const { name, main } of BUILDS) {
    // The peak depends on when garbage is collected, so one run may flatter it.
    const runs = [];
    while (runs.length < 5) runs.push(await measure([main, 'gate', 'a.json', 'b.json']));
    const sorted = (field) => runs.map((run) => run[field]).sort((a, b) => a - b);
    const [time, peaks] = [sorted('seconds')[2], sorted('mb').map(Math.round)];
    gates.push([
      `2 × ${count} rows`,
      `2 × ${size('a.json')}`,
      name,
      `${time.toFixed(1)} s`,
      `${peaks[0]} to ${peaks[4]} MB`,
    ]);
  }
}
table('gate on large files, with an answer of 4 kB in each row', [
  ['', 'size', 'build', 'median time', 'peak memory in five runs'],
  ...gates,
]);

const count = 45_000;
write('a.json', count);
write('a.jsonl', count);
const intoTrials = (dist) => (name) => {
  const reader = pathToFileURL(join(dist, 'lib/promptfoo/results/read.js'));
  return measure(['-e', `import('${reader}').then(({ decodeResults }) => decodeResults('${name}'))`]);
};
const READERS = [
  ['JSON.parse', 'a.json', parseWhole],
  ...BUILDS.flatMap(({ name, dist }) => [
    [`${name}, JSON`, 'a.json', intoTrials(dist)],
    [`${name}, JSONL`, 'a.jsonl', intoTrials(dist)],
  ]),
];
// In turns, so that a busy minute on the machine slows all alike.
const cpus = READERS.map(() => []);
for (let turn = 0; turn < 5; turn++)
  for (const [index, [, name, read]] of READERS.entries()) cpus[index].push((await read(name)).cpu);
const middles = cpus.map((times) => times.sort((a, b) => a - b)[2]);
const reading = READERS.map(([title, name], index) => [
  title,
  size(name),
  `${middles[index].toFixed(1)} s`,
  (middles[index] / middles[0]).toFixed(2),
]);
table(`CPU to read ${count} rows`, reading);
for (const name of ['a.json', 'b.json', 'a.jsonl']) rmSync(at(name));
