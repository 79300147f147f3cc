// A linter rule that matches nothing is silent, so each one is shown a bad import and its nearest good one.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project, ROOT } from './support/project.ts';

const value = (from) => `import { x } from '${from}';`;
const type = (from) => `import type { X, Y } from '${from}';`;
const dynamic = (from) => `await import('${from}');`;

const [ENTRY, SDK, SANDBOX] = ['Entry folders', 'the SDK', 'the sandbox'];
const [PURE, LAYOUT, TYPES, ROW] = ['is pure', 'runs up the layout', 'types alone', 'sees a row'];
const PURE_FOLDERS = ['model', 'stats', 'text', 'wire', 'trajectory', 'gate', 'report'];

/** A file, a line in it, and words from the message that refuses it, if one should. */
const IMPORTS = [
  ['lib/commands/a.ts', value('../../scripts/gate.ts'), ENTRY],
  ['lib/commands/a.ts', type('../../providers/chat.ts'), ENTRY],
  ['lib/commands/a.ts', value('../../index.ts'), ENTRY],
  ['lib/commands/a.ts', value('promptfoo-avalai'), ENTRY],
  ['scripts/a.ts', dynamic('../assertions/text.ts'), ENTRY],
  ['providers/a.ts', value('./chat.ts'), ENTRY],
  ['index.ts', "export { Chat } from './providers/chat.ts';"],
  ['lib/gate/a.ts', value('./drawing/index.ts')],
  ['lib/promptfoo/runner/host/a.ts', value('./providers.ts')],

  ['lib/judge/a.ts', value('openai'), SDK],
  ['providers/a.ts', type('openai/resources'), SDK],
  ['lib/gateway/agent/a.ts', value('openai')],
  ['lib/model/shapes/a.ts', value('./openai.ts')],

  ['lib/gateway/a.ts', value('../sandbox/server.ts'), SANDBOX],
  ['assertions/a.ts', value('../lib/sandbox/server.ts'), SANDBOX],
  ['scripts/a.ts', value('../lib/sandbox/server.ts')],

  ...PURE_FOLDERS.map((folder) => [`lib/${folder}/a.ts`, value('node:fs'), PURE]),
  ['lib/gate/a.ts', value('fs/promises'), PURE],
  ['lib/gate/a.ts', dynamic('node:child_process'), PURE],
  ['lib/gate/a.ts', value('../core/document.ts'), PURE],
  ['lib/report/html/a.ts', type('../../gateway/client.ts'), PURE],
  ['lib/report/a.ts', type('../promptfoo/results/read.ts'), PURE],
  ['lib/report/a.ts', value('../store/columns.ts'), PURE],
  ['lib/report/a.ts', value('../account/doctor.ts'), PURE],
  ['lib/report/a.ts', type('../account/checkup.ts')],
  ['lib/gate/a.ts', value('../model/check.ts')],
  ['lib/gate/a.ts', value('../core/json.ts')],
  ['lib/commands/a.ts', value('node:fs')],

  ['lib/gate/policy/a.ts', value('../../report/totals.ts'), LAYOUT],
  ['lib/model/a.ts', type('../report/json.ts'), LAYOUT],
  ['lib/gateway/a.ts', dynamic('../judge/rubric.ts'), LAYOUT],
  ['lib/core/a.ts', value('../model/trial.ts'), LAYOUT],
  ['lib/core/a.ts', value('../text/display.ts')],
  ['lib/judge/a.ts', value('../gateway/ask.ts')],
  ['lib/commands/a.ts', value('../report/json.ts')],

  ['providers/a.ts', value('promptfoo'), TYPES],
  ['providers/a.ts', "import { type X } from 'promptfoo';", TYPES],
  ['index.ts', "export * from 'promptfoo';", TYPES],
  ['lib/promptfoo/runner/host/a.ts', dynamic('promptfoo'), TYPES],
  ['providers/a.ts', type('promptfoo')],
  ['lib/promptfoo/runner/host/evaluate.ts', dynamic('promptfoo')],
  ['lib/promptfoo/plugin/library.ts', dynamic('promptfoo')],

  ['lib/commands/a.ts', value('../promptfoo/results/decode.ts'), ROW],
  ['scripts/a.ts', type('../lib/promptfoo/results/rows.ts'), ROW],
  ['lib/store/journal.ts', value('../promptfoo/results/rows.ts'), ROW],
  ['lib/store/journal.ts', value('../promptfoo/results/decode.ts')],
  ['lib/store/journal.ts', type('../promptfoo/results/stamp.ts')],
  ['lib/review/a.ts', value('../promptfoo/results/read.ts')],
  ['lib/promptfoo/runner/a.ts', value('../results/rows.ts')],
];

test('the linter refuses each import that breaks the layout, and no other', async () => {
  const home = project({}, { linked: false });
  for (const name of ['biome.json', 'lint']) cpSync(join(ROOT, name), home.path(name), { recursive: true });
  const files = Map.groupBy(IMPORTS, ([file]) => file);
  for (const [file, imports] of files) home.write(file, imports.map(([, line]) => `${line}\n`).join(''));
  const biome = join(ROOT, 'node_modules/@biomejs/biome/bin/biome');
  const options = ['--only=plugin', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none'];
  const { stdout } = await home.start(process.execPath, [biome, 'lint', ...options]);
  for (const [file, imports] of files)
    for (const [index, [, line, words]] of imports.entries()) {
      const said = stdout.split('\n').filter((each) => each.includes(`/${file},line=${index + 1},`));
      expect.soft(said, `${file}: ${line}`).toEqual(words ? [expect.stringContaining(words)] : []);
    }
});
