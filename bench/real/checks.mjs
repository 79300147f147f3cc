// `check --against main` on the real model, with each verdict held against the kept trials.
import { mean } from 'd3-array';
import { table } from '../tools.mjs';
import { project } from './project.mjs';
import { withServer } from './server.mjs';
import { CASES, CHANGES, filesOf, MAIN_VERSION, withConfig } from './task.mjs';
import { KEPT, reallyFell } from './truth.mjs';

const RUNS = { unchanged: 20, change: 3 };
const HARMFUL = CHANGES['Examples of one team cut'];
const greedy = (version) => withConfig(version, { temperature: 0 });
const seeded = (seed) => withConfig(MAIN_VERSION, { passthrough: { seed } });

/** Each row is the version on main, that on the branch, and how many checks to make. */
const ROWS = {
  ...Object.fromEntries(Object.entries(CHANGES).map(([name, version]) => [name, [MAIN_VERSION, version, RUNS.change]])),
  'Another seed, and nothing else': [seeded(1), seeded(2), 1],
  'Temperature 0, unchanged': [greedy(MAIN_VERSION), greedy(MAIN_VERSION), 1],
  'Temperature 0, examples cut': [greedy(MAIN_VERSION), greedy(HARMFUL), 1],
  Unchanged: [MAIN_VERSION, MAIN_VERSION, RUNS.unchanged],
};

function rowOf(name, verdicts) {
  const count = (decision) => verdicts.filter(({ verdict }) => verdict === decision).length;
  const named = verdicts.flatMap(({ cases }) =>
    cases.filter(({ change, evidence }) => change === 'worse' && evidence === 'confirmed'),
  );
  const changed = KEPT.changes[name];
  const placeOf = ({ id }) => CASES.findIndex(({ case_id }) => case_id === id);
  return [
    name,
    ...['pass', 'inconclusive', 'block'].map(count),
    named.length,
    changed ? named.filter((result) => reallyFell(changed, placeOf(result))).length : '',
    Math.round(mean(verdicts, ({ spend }) => spend.calls)),
  ];
}

await withServer(async (url) => {
  const rows = [];
  for (const [name, [before, after, runs]] of Object.entries(ROWS)) {
    const user = project(url, filesOf(before));
    user.write(filesOf(after));
    const verdicts = [];
    while (verdicts.length < runs) {
      const verdict = await user.check();
      console.error(`${name}: ${verdict.verdict}, ${verdict.spend.calls} calls. ${verdict.reasons.join(' ')}`);
      verdicts.push(verdict);
    }
    rows.push(rowOf(name, verdicts));
  }
  table('check --against main, on the real model', [
    ['', 'pass', 'inconclusive', 'block', 'cases named', 'that really fell', 'calls'],
    ...rows,
  ]);
});
