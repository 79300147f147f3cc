// Runs a CI file's own commands as GitHub or GitLab would, each job in a fresh clone of a bare remote.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { load } from 'js-yaml';
import { gateway } from './gateway.ts';
import { isLaunched, project, ROOT } from './project.ts';
import { GIT_ENV, gitIn } from './repository.ts';

export const SUITE = 'support-tickets';
export const FILE = `configs/${SUITE}.yaml`;
export const GOOD = readFileSync(join(ROOT, FILE), 'utf8');
/** The simulated model answers only with the labels that the prompt offers. */
export const BAD = GOOD.replace('word: Hardware, Software or Other', 'word: Software or Other');

export const verdictOf = ({ runner }) => JSON.parse(runner.read('eval-results/verdict.json'));
export const historyOf = ({ runner }) => JSON.parse(runner.read('eval-results/history/history.json'));

const MERGED_AT = new Date().toISOString();
const NPM_ENV = { npm_config_offline: 'true', npm_config_ignore_scripts: 'true', npm_config_audit: 'false' };

/** Keeps the comments of pull request 7 in a file, serves the artifacts that are listed in another, and refuses the rest. */
const GH = `#!/usr/bin/env node
const { cpSync, readFileSync, writeFileSync } = require('node:fs');
const { ARTIFACTS, COMMENTS, GH_TOKEN, GH_REPO, MARKER } = process.env;
const comments = JSON.parse(readFileSync(COMMENTS, 'utf8'));
const call = process.argv.slice(2).join(' ');
const kept = JSON.parse(readFileSync(ARTIFACTS, 'utf8'));
const [, listed, filter] = /^api repos.us.app.actions.artifacts.name=(\\S+) --jq (.+)$/s.exec(call) ?? [];
const [, run, name, folder] = /^run download (\\d+) --name (\\S+) --dir (\\S+)$/.exec(call) ?? [];
if (listed) {
  const input = JSON.stringify({ artifacts: kept.filter((each) => each.name === listed) });
  require('node:child_process').execFileSync('jq', [filter], { input, stdio: ['pipe', 1, 2] });
}
if (run) cpSync(kept.find((each) => each.name === name && each.workflow_run.id == run).folder, folder, { recursive: true });
if (listed || run) process.exit();
const [, id, edit] = /^api --silent --method PATCH repos.us.app.issues.comments.(\\d+) --field body=@(.+)$/.exec(call) ?? [];
const [, created] = /^pr comment 7 --body-file (.+)$/.exec(call) ?? [];
if (GH_TOKEN !== 'can-write' || GH_REPO !== 'us/app') throw new Error('HTTP 403');
if (id) comments[id].body = readFileSync(edit, 'utf8');
else if (created) comments.push({ body: readFileSync(created, 'utf8') });
else if (!call.startsWith('api --paginate repos/us/app/issues/7/comments --jq ')) throw new Error(call);
else for (const [index, { body }] of comments.entries()) if (body.endsWith(MARKER)) console.log(String(index));
writeFileSync(COMMENTS, JSON.stringify(comments));
`;

/** Hands `npx --no-install avalai-eval …` to the test, which runs it in its own process. */
const NPX = `#!/usr/bin/env node
const body = JSON.stringify({ args: process.argv.slice(4), cwd: process.cwd(), env: process.env });
fetch(process.env.TEST_RUNNER, { method: 'POST', body }).then(async (reply) => {
  const { code, stdout, stderr } = await reply.json();
  process.stderr.write(stderr);
  process.stdout.write(stdout);
  process.exitCode = code;
});
`;

/** The little of GitHub's expression language that the templates use. An unknown name is an error. */
function evaluate(expression, context) {
  if (expression.includes(' || '))
    return expression.split(' || ').reduce((found, part) => found || evaluate(part, context), '');
  const valueOfTerm = (term) => {
    if (/^'\w+'$/.test(term)) return term.slice(1, -1);
    if (!(term in context)) throw new Error(`The test does not know "${term}".`);
    return context[term];
  };
  const values = expression.split(' && ').map((part) => part.trim().split(' == ').map(valueOfTerm));
  return values.map((pair) => (pair.length === 2 ? pair[0] === pair[1] : pair[0])).reduce((all, one) => all && one);
}

/** A project that ran `init` with these arguments, pushed to a bare remote. `server` is its gateway. */
export async function hosted(server, ...inits) {
  const user = project({ 'package.json': { name: 'app' } }, { ...server, linked: false });
  const service = project({ 'bin/gh': GH, 'comments.json': [{ body: 'From another workflow' }] }, { linked: false });
  chmodSync(service.path('bin/gh'), 0o755);
  if (!isLaunched()) chmodSync(service.write('bin/npx', NPX), 0o755);
  const commands = await gateway(async ({ body: { args, cwd, env } }) => ({
    body: await user.cli(args, { cwd, env }),
  }));
  /** What the service holds from one run to the next: GitHub's artifacts, oldest first, and GitLab's caches. */
  const [uploads, caches] = [[], new Map()];
  const git = gitIn(user.path());
  const remote = gitIn(service.path());
  await user.start('npm', ['install', '--save-dev', ROOT], { env: NPM_ENV });
  for (const args of inits) await user.cli(['init', ...args]);
  remote('init', '--bare', '-b', 'main');
  git('init', '-b', 'main');
  const push = (files = {}) => {
    for (const [name, content] of Object.entries(files)) user.write(name, content);
    git('add', '--all');
    git('commit', '--allow-empty', '-m', 'Edit');
    git('push', '--all', service.path());
    return git('rev-parse', 'HEAD');
  };
  push();

  /** A runner has no local branch. A pull request is checked out as its merge into `base`. */
  function clone({ commit, base }, depth) {
    const runner = project({}, { ...server, linked: false });
    // With a fixed date, each job of one run gets the same merge commit, as on GitHub.
    const there = gitIn(runner.path(), { GIT_AUTHOR_DATE: MERGED_AT, GIT_COMMITTER_DATE: MERGED_AT });
    git('push', '--tags', service.path());
    there('init');
    there('remote', 'add', 'origin', service.path());
    const refs = depth === 0 ? ['+refs/heads/*:refs/remotes/origin/*', '--tags'] : [commit, `--depth=${depth}`];
    there('fetch', `file://${service.path()}`, ...refs);
    there('checkout', '--detach', base && depth === 0 ? `origin/${base}` : commit);
    if (base && depth === 0) there('merge', '--no-ff', '--no-edit', commit);
    return runner;
  }
  const shell = (runner, script, env) =>
    runner.start('bash', ['-e', '-c', script], {
      env: {
        ...GIT_ENV,
        ...NPM_ENV,
        AVALAI_API_KEY: undefined,
        PATH: service.path('bin') + delimiter + process.env.PATH,
        TEST_RUNNER: commands.url,
        COMMENTS: service.path('comments.json'),
        ARTIFACTS: service.write('artifacts.json', uploads),
        ...env,
      },
    });

  const actions = {
    'actions/checkout@v5': () => {},
    'actions/setup-node@v5': () => {},
    'actions/upload-artifact@v7': (runner, { name, path, overwrite }, artifacts) => {
      if (artifacts.has(name) && !overwrite) throw new Error(`${name} exists already.`);
      if (!existsSync(runner.path(path))) return;
      artifacts.set(name, runner.path(path));
      const workflow_run = { id: uploads.length + 1, repository_id: 1, head_repository_id: 1 };
      uploads.push({ name, folder: runner.path(path), expired: false, created_at: new Date(), workflow_run });
    },
    'actions/download-artifact@v8': (runner, { pattern, path }, artifacts) => {
      for (const [name, from] of artifacts)
        if (name.startsWith(pattern.replace('*', ''))) cpSync(from, runner.path(path, name), { recursive: true });
    },
  };

  /** One job of a GitHub workflow. `event` has `commit`, and for a pull request `base` and perhaps `fork`. */
  async function github(suite, name, event, { shard, artifacts = new Map(), env = {} } = {}) {
    const workflow = load(user.read(`.github/workflows/eval-${suite}.yml`));
    const { steps, strategy, permissions } = workflow.jobs[name];
    const runner = clone(event, steps[0].with?.['fetch-depth'] ?? 1);
    const context = {
      'always()': true,
      '!cancelled()': true,
      'secrets.AVALAI_API_KEY': event.fork ? '' : 'the-secret-key',
      'github.token': !event.fork && permissions?.['pull-requests'] === 'write' ? 'can-write' : 'read-only',
      'github.base_ref': event.base ?? '',
      'github.event.merge_group.base_sha': event.queuedOn ?? '',
      'github.event.merge_group.head_sha': event.queuedOn ? event.commit : '',
      'github.repository': 'us/app',
      'github.server_url': 'https://github.invalid',
      'github.run_id': '1',
      'github.event.pull_request.number': event.base ? '7' : '',
      'github.event.pull_request.head.repo.full_name': event.base ? (event.fork ?? 'us/app') : '',
      'matrix.shard': shard,
      'strategy.job-total': strategy?.matrix.shard.length,
    };
    const filled = (values = {}) =>
      JSON.parse(JSON.stringify(values), (_, value) =>
        typeof value === 'string' ? value.replace(/\$\{\{(.*?)\}\}/g, (__, inner) => evaluate(inner, context)) : value,
      );
    const shared = filled(workflow.env);
    context['env.HISTORY'] = shared.HISTORY;
    const job = { code: 0, log: '', runner };
    for (const step of steps) {
      if (!(step.if ? evaluate(step.if.replace(/^\$\{\{|\}\}$/g, ''), context) : job.code === 0)) continue;
      if (step.uses) actions[step.uses](runner, filled(step.with), artifacts);
      if (!step.run) continue;
      const variables = { ...shared, ...filled(step.env), GITHUB_STEP_SUMMARY: runner.path('.git/summary') };
      const { code, all } = await shell(runner, step.run, { ...variables, ...env });
      Object.assign(job, { code: Math.max(job.code, code), log: job.log + all });
    }
    return job;
  }

  /** One job of .gitlab-ci.yml. `needs` are the jobs whose artifacts it gets. */
  async function gitlab(name, commit, variables, needs = []) {
    const job = load(user.read('.gitlab-ci.yml'))[name];
    const runner = clone({ commit }, Number(job.variables?.GIT_DEPTH ?? 20));
    const key = job.cache.key.replace(/\$(\w+)/g, (_, variable) => variables[variable] ?? '');
    const cached = runner.path(...job.cache.paths);
    if (caches.has(key)) cpSync(caches.get(key), cached, { recursive: true });
    for (const { runner: from, artifacts } of needs)
      for (const path of artifacts.paths.filter((each) => existsSync(from.path(each))))
        cpSync(from.path(path), runner.path(path), { recursive: true });
    const { code, all } = await shell(runner, job.script.join('\n'), { ...job.variables, ...variables });
    if (job.after_script) await shell(runner, job.after_script.join('\n'), variables);
    const saves = job.cache.policy !== 'pull' && (code === 0 || job.cache.when === 'always');
    if (saves && existsSync(cached)) caches.set(key, cached);
    return { code, log: all, runner, artifacts: job.artifacts };
  }

  const comments = () => JSON.parse(service.read('comments.json')).map(({ body }) => body);
  return { user, git, push, github, gitlab, comments, uploads };
}

export const TEMPLATES = readdirSync(join(ROOT, 'configs/templates'))
  .filter((name) => name.endsWith('.yml'))
  .map((name) => join(ROOT, 'configs/templates', name));
