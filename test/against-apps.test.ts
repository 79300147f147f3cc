// `check --against REF` and `--baseline OTHER/suite.yaml`: each side runs its own code, on its own dependencies.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { sandboxEnvironment } from '../dist/lib/sandbox/environment.js';
import { jsonl, ROOT } from './support/project.ts';
import { desk, HOURS, REFUND, repository } from './support/repository.ts';

const BROKEN = ['block case refund'];
const hasPython = !spawnSync('python3', ['--version']).error;
const PYTHON = { PROMPTFOO_PYTHON: 'python3' };

/** An app whose tone is the value of `tone`. It gets the refund wrong when that is rude. */
const app = (tone, imports = "import { readFileSync } from 'node:fs';") => `${imports}
export default class {
  id() { return 'app'; }
  async callApi(prompt) { return { output: /rude/.test(${tone}) && /refund/.test(prompt) ? 'no' : 'yes' }; }
}`;
const pythonApp = (tone, imports = '') => `${imports}
def call_api(prompt, options, context):
    return {"output": "no" if "rude" in ${tone} and "refund" in prompt else "yes"}
`;
const READER = app("readFileSync('src/system.txt', 'utf8')");
const ofApp = (source) => ({ 'suite.yaml': desk({ providers: ['file://app.mjs'] }), 'app.mjs': source });

describe('an app that reads src/system.txt from the working folder', () => {
  test.skipIf(!hasPython)('is blocked, in JavaScript, in Python and as a command', async () => {
    const providers = [
      { id: 'file://app.mjs', label: 'js' },
      { id: 'file://app.py', label: 'python' },
      { id: 'exec: sh app.sh', label: 'exec' },
      { id: 'file://by-variable.mjs', label: 'variable' },
    ];
    const { user, verdictOf, leftovers } = await repository({
      'suite.yaml': desk({ providers }),
      'src/system.txt': 'Be kind.',
      'app.mjs': READER,
      'app.py': pythonApp('open("src/system.txt").read()'),
      'app.sh': 'if grep -q rude src/system.txt && echo "$1" | grep -q refund; then echo no; else echo yes; fi',
      'by-variable.mjs': app("readFileSync(process.env.GITHUB_WORKSPACE + '/src/system.txt', 'utf8')"),
    });
    user.write('src/system.txt', 'Be rude.');
    const env = { ...PYTHON, GITHUB_WORKSPACE: user.path() };
    const { findings, changes, said } = await verdictOf(['suite.yaml', '--against', 'main'], { env });
    expect(findings.map(({ effect, column, cases }) => `${effect} ${column} ${cases}`).sort()).toEqual(
      providers.map(({ label }) => `block ${label} refund`).sort(),
    );
    expect(changes).toMatchObject([{ kind: 'file', name: 'src/system.txt', before: 'Be kind.', after: 'Be rude.' }]);
    expect(said).not.toContain('Nothing differs');
    expect(leftovers()).toEqual([]);
  });

  test('is blocked against a suite in another checkout, beside this one or inside it', async () => {
    const { user, outside, git, verdictOf, base } = await repository({
      ...ofApp(READER),
      'src/system.txt': 'Be kind.',
    });
    git('clone', '--branch=main', '.', outside.path('other'));
    symlinkSync(user.path('node_modules'), outside.path('other/node_modules'));
    git('worktree', 'add', 'inner', 'main');
    user.write('src/system.txt', 'Be rude.');
    for (const other of [outside.path('other/suite.yaml'), 'inner/suite.yaml'])
      expect(await verdictOf(['suite.yaml', '--baseline', other])).toMatchObject({
        found: BROKEN,
        changes: [{ name: 'src/system.txt' }],
        suites: [{ commits: { baseline: base } }],
      });
  });

  test('cannot be resumed once that file has changed', async () => {
    const { user, against } = await repository({ ...ofApp(READER), 'src/system.txt': 'Be kind.' });
    expect((await against('--max-calls', '4')).found).toContain('inconclusive incomplete');
    expect((await against('--resume')).verdict).toBe('pass');
    user.write('src/system.txt', 'Be rude.');
    expect((await against('--resume')).found).toEqual([expect.stringContaining('stale')]);
  });
});

test('in a subfolder of a monorepo, the baseline gets its own workspace code', async () => {
  const bin = (tone) => `#!/bin/sh\necho ${tone}\n`;
  const providers = ['imported', 'run'].map((label) => ({ id: `file://${label}.mjs`, label }));
  const { user, git, commit, verdictOf } = await repository({
    'package.json': { workspaces: ['apps/*', 'packages/*'] },
    'packages/tone/package.json': { name: '@desk/tone', version: '1.0.0', main: 'index.mjs', bin: { tone: 'bin.sh' } },
    'packages/tone/index.mjs': "export default 'kind';",
    'packages/tone/bin.sh': bin('kind'),
    'apps/desk/evals/suite.yaml': desk({ prompts: ['Q: {{item.q}} ?'], providers }),
    'apps/desk/evals/imported.mjs': app('tone', "import tone from '@desk/tone';"),
    'apps/desk/evals/run.mjs': app("execSync('tone')", "import { execSync } from 'node:child_process';"),
    'apps/desk/evals/rows.jsonl': jsonl([REFUND, HOURS]),
  });
  npm(user.path(), 'install');
  linkPack(user);
  commit({ 'apps/desk/evals/cases.ts': user.read('cases.ts') });
  git('branch', '--force', 'main');
  user.write('packages/tone/index.mjs', "export default 'rude';");
  user.write('packages/tone/bin.sh', bin('rude'));
  const options = {
    cwd: user.path('apps/desk'),
    env: { PATH: `${user.path('node_modules/.bin')}:${process.env.PATH}` },
  };
  const verdict = await verdictOf(['evals/suite.yaml', '--against', 'main'], options);
  expect(verdict).toMatchObject({ found: [...BROKEN, ...BROKEN], suites: [{ path: 'apps/desk/evals/suite.yaml' }] });
  expect(verdict.stderr).not.toContain('npm ci');

  git('worktree', 'add', 'inner', 'main');
  const { found } = await verdictOf(
    ['evals/suite.yaml', '--baseline', '../../inner/apps/desk/evals/suite.yaml'],
    options,
  );
  expect(found).toEqual([expect.stringMatching(/your working tree's @desk\/tone. Run "npm ci" there/)]);
});

test.skipIf(!hasPython)('a Python package that is installed as editable is imported from each side', async () => {
  const { user, verdictOf } = await repository({
    '.gitignore': 'node_modules\n.venv\n',
    'suite.yaml': desk({ providers: ['file://app.py'] }),
    'app.py': pythonApp('desk.TONE', 'import desk'),
    'pyproject.toml': '[project]\nname = "desk"\n',
    'src/desk/__init__.py': 'TONE = "kind"',
  });
  execFileSync('python3', ['-m', 'venv', '--without-pip', user.path('.venv')]);
  // This is all that `pip install -e .` does for such a project.
  user.write(`.venv/lib/${readdirSync(user.path('.venv/lib'))[0]}/site-packages/desk.pth`, user.path('src'));
  user.write('src/desk/__init__.py', 'TONE = "very rude"');
  const env = { PROMPTFOO_PYTHON: user.path('.venv/bin/python') };
  expect((await verdictOf(['suite.yaml', '--against', 'main'], { env })).found).toEqual(BROKEN);
});

const npm = (cwd, ...args) => execFileSync('npm', [...args, '--offline', '--no-audit', '--no-fund'], { cwd });

/** npm removes a package that package.json does not name. */
function linkPack(user) {
  if (!existsSync(user.path('node_modules/promptfoo-avalai')))
    symlinkSync(ROOT, user.path('node_modules/promptfoo-avalai'));
}

describe('a changed dependency', () => {
  async function upgraded({ ignored = '' } = {}) {
    const repo = await repository({
      ...ofApp(app('tone', "import tone from 'tone';")),
      '.gitignore': `node_modules\neval-results\n.promptfoo\n${ignored}`,
      'package.json': { name: 'desk' },
    });
    const { user, outside, git, commit } = repo;
    const install = (version, tone) => {
      outside.write('tone/package.json', { name: 'tone', version, main: 'index.mjs' });
      outside.write('tone/index.mjs', `export default '${tone}'; // ${crypto.randomUUID()}`);
      npm(outside.path('tone'), 'pack', '--pack-destination', user.path());
      npm(user.path(), 'install', `./tone-${version}.tgz`, '--cache', outside.path('cache'));
      linkPack(user);
      commit();
    };
    install('1.0.0', 'kind');
    git('branch', '--force', 'main');
    install('2.0.0', 'rude');
    // The sandbox preloads a file from node_modules in this way, and npm must still find it.
    const preload = pathToFileURL(user.write('node_modules/.preload.mjs', ''));
    const NODE_OPTIONS = `--import=${preload} ${sandboxEnvironment(repo.url).NODE_OPTIONS}`;
    const env = { NODE_OPTIONS, npm_config_offline: 'true', npm_config_cache: outside.path('empty-cache') };
    return { ...repo, against: (...flags) => repo.verdictOf(['suite.yaml', '--against', 'main', ...flags], { env }) };
  }

  test("is installed for the baseline alone, and only for a suite that runs code of the user's", async () => {
    const { user, against, leftovers } = await upgraded();
    expect(await against()).toMatchObject({ found: BROKEN, said: expect.stringContaining('which npm ci installed') });
    expect(user.read('node_modules/tone/index.mjs')).toContain('rude');
    expect(leftovers()).toEqual([]);

    user.write('suite.yaml', desk());
    expect(await against()).toMatchObject({ found: [], said: expect.stringContaining('runs no code of yours') });
  });

  test('is a finding until approved when the baseline cannot be installed', async () => {
    const { user, against, approve } = await upgraded({ ignored: '*.tgz' });
    rmSync(user.path('tone-1.0.0.tgz'));
    const { found, stderr } = await against();
    expect(found).toContain('inconclusive dependencies');
    expect(stderr).toMatch(/npm ci failed for the baseline: .*tone-1.0.0.tgz/);
    expect((await against('--approvals', approve())).found).toEqual([]);
  });

  test('is a finding when no lock file is committed', async () => {
    const { against } = await upgraded({ ignored: 'package-lock.json' });
    expect(await against()).toMatchObject({
      found: ['inconclusive dependencies'],
      why: expect.stringMatching(/^package.json changed/),
    });
  });
});
