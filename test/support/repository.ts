import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { devNull } from 'node:os';
import { decodeHTML } from 'entities';
import { expect } from 'vitest';
import { gateway } from './gateway.ts';
import { jsonl, project, provider, suite } from './project.ts';

const CODES = { pass: 0, block: 1, invalid: 2, inconclusive: 3 };

export const GIT_ENV = {
  GIT_CONFIG_GLOBAL: devNull,
  GIT_AUTHOR_NAME: 'Sara',
  GIT_AUTHOR_EMAIL: 'sara@example.invalid',
  GIT_COMMITTER_NAME: 'Sara',
  GIT_COMMITTER_EMAIL: 'sara@example.invalid',
};

export const gitIn =
  (cwd, env = {}) =>
  (...args) =>
    execFileSync('git', args, {
      cwd,
      env: { ...process.env, ...GIT_ENV, ...env },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();

export const REFUND = { case_id: 'refund', item: { q: 'refund' }, risk_level: 'high', tags: ['smoke'] };
export const HOURS = { case_id: 'hours', item: { q: 'hours' } };
export const [KIND, RUDE] = ['Be kind. Q: {{item.q}}', 'Be rude. Q: {{item.q}}'];

/** A suite with one provider, no labels, and its prompt in a file. */
export const desk = (more = {}) =>
  suite({ prompts: ['file://prompt.txt'], providers: [provider('Chat', undefined, { model: 'old' })], ...more });

/** The model gets the refund wrong when it is told to be rude, and the model "bad" always does. */
export function answer({ prompt, body }) {
  return /hard/.test(prompt) || (/refund/.test(prompt) && (/rude/.test(prompt) || body.model === 'bad')) ? 'no' : 'yes';
}

/** A git repository with these files on main, now on the branch "work". `tmp` is its commands' temporary folder. */
export async function repository(files = {}, reply = answer) {
  const server = await gateway(reply);
  const user = project(
    {
      '.gitignore': 'node_modules\n.env\n.promptfoo\neval-results\n',
      'suite.yaml': desk(),
      'prompt.txt': KIND,
      'rows.jsonl': jsonl([REFUND, HOURS]),
      ...files,
    },
    server,
  );
  const outside = project({}, { linked: false });
  const tmp = outside.path('tmp');
  mkdirSync(tmp);
  const git = gitIn(user.path());
  const commit = (more = {}) => {
    for (const [name, content] of Object.entries(more)) user.write(name, content);
    git('add', '--all');
    git('commit', '--allow-empty', '-m', 'Edit');
    return git('rev-parse', 'HEAD');
  };
  git('init', '-b', 'main');
  const base = commit();
  git('switch', '-c', 'work');

  const start = (args, { env = {}, cwd = user.path() } = {}) =>
    user.cli(args, { cwd, env: { PWD: cwd, TMPDIR: tmp, ...env } });
  const verdictOf = async (args, options?) => {
    const result = await start(['check', ...args, '--json'], options);
    expect(result.stdout, result.stderr).toMatch(/^\{/);
    const verdict = result.json();
    expect(result.code).toBe(CODES[verdict.verdict]);
    const found = verdict.findings.map(({ effect, rule, cases }) => [effect, rule, ...cases].join(' '));
    const [why, said] = [verdict.reasons.join('\n'), verdict.notes.join('\n')];
    return {
      ...verdict,
      found: found.length > 0 && verdict.verdict === 'invalid' ? [why] : found,
      why,
      said,
      ...result,
    };
  };
  const against = (...flags) => verdictOf(['suite.yaml', '--against', 'main', ...flags]);
  /** Fills in the entries that the last summary printed, as a user would. */
  const approve = () => {
    const [, shown] = /<pre lang="yaml" dir="ltr">\n(.*?)<\/pre>/s.exec(user.read('eval-results/summary.md'));
    const entries = decodeHTML(shown);
    return user.write('approvals.yaml', entries.replaceAll('<who>', 'Sara').replaceAll('<why>', 'On purpose'));
  };
  // Every run of Promptfoo keeps its compiled TypeScript there, and npm its compiled JavaScript.
  const leftovers = () => readdirSync(tmp).filter((name) => !/^(tsx-|node-compile-cache)/.test(name));
  return { ...server, user, outside, tmp, leftovers, git, commit, base, start, verdictOf, against, approve };
}
