// What a trial's own state costs, and that many trials leave nothing behind.
import { randomBytes } from 'node:crypto';
import { globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import '../dist/lib/sandbox/loopback-only.js';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Chat } from '../dist/index.js';
import { TrialStates } from '../dist/lib/promptfoo/plugin/trial-state.js';
import { withGateway } from './scripted.mjs';
import { ROOT, scratch, table } from './tools.mjs';

const TRIALS = 1000;
const copies = join(scratch, 'copies');
mkdirSync(copies);
const { TMPDIR } = process.env;
process.env.TMPDIR = copies;

function writeFixture(megabytes, files) {
  const folder = join(scratch, `fixture-${megabytes}-${files}`);
  mkdirSync(folder);
  for (let file = 0; file < files; file++)
    writeFileSync(join(folder, `${file}`), randomBytes(Math.floor((megabytes * 2 ** 20) / files)));
  return folder;
}

const rows = [];
for (const [megabytes, files] of [
  [1, 1],
  [1, 100],
  [100, 1],
  [100, 1000],
]) {
  const states = new TrialStates({ fixture: writeFixture(megabytes, files) }, scratch);
  const times = [];
  while (times.length < 41) {
    const started = performance.now();
    await states.rehearse(async () => {});
    times.push(performance.now() - started);
  }
  times.sort((a, b) => a - b);
  rows.push([megabytes, files, times[20].toFixed(1), times[38].toFixed(1)]);
}
table('To copy a fixture, check the original and remove the copy, 41 times', [
  ['MB', 'files', 'median ms', '95th percentile'],
  ...rows,
]);

setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');
const children = () =>
  globSync(`/proc/${process.pid}/task/*/children`).flatMap((path) => readFileSync(path, 'utf8').match(/\d+/g) ?? [])
    .length;
const progress = await withGateway(
  () => 'pass',
  0,
  async (apiBaseUrl) => {
    const config = {
      model: 'old',
      apiBaseUrl,
      fixture: join(scratch, 'fixture-1-1'),
      inspect: ['ls', '$AVALAI_EVAL_FIXTURE'],
      mcp: { server: { path: join(ROOT, 'test/apps/mcp-server.mjs') } },
    };
    process.env.AVALAI_API_KEY = 'aa-a-key-for-the-benchmark';
    const provider = new Chat({ config });
    const [seen, before, started] = [[], children(), performance.now()];
    for (let done = 4; done <= TRIALS; done += 4) {
      const failed = (await Promise.all([0, 1, 2, 3].map(() => provider.callApi('0')))).find(({ error }) => error);
      if (failed) throw new Error(failed.error);
      if (done % 200 > 0) continue;
      collect();
      const { heapUsed, rss } = process.memoryUsage();
      const seconds = (performance.now() - started) / 1000;
      seen.push([
        done,
        children() - before,
        readdirSync(copies).length,
        ...[heapUsed / 2 ** 20, rss / 2 ** 20, seconds].map(Math.round),
      ]);
    }
    return seen;
  },
);
table('Trials with a fixture of 1 MB, an MCP server and inspect, four at a time', [
  ['trials', 'processes left', 'folders left', 'heap MB', 'memory MB', 'seconds'],
  ...progress,
]);
if (TMPDIR) process.env.TMPDIR = TMPDIR;
else delete process.env.TMPDIR;
