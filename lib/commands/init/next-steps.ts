// What `init` tells a new user to do next.

import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { currentBranch, findTop, isIgnored, resolveCommit } from '../../checkout/git.ts';
import { startWords } from '../../core/own-command.ts';
import { pathFrom } from '../../core/paths.ts';
import { shellWords } from '../../text/display.ts';
import { findPromptPath, GITLAB_FILE, IGNORED, type InitChoice } from './files.ts';

const shown = (...args: string[]): string => shellWords([...startWords(), ...args]);

/** Outside a repository git cannot be asked, so the file is searched. */
async function unignored(top: string | undefined): Promise<string[]> {
  const lines = readFileSync('.gitignore', 'utf8').split(/\r?\n/);
  const isListed = (name: string): boolean => lines.some((line) => line.replace(/^\/|[/*]$/g, '') === name);
  const missing: string[] = [];
  for (const name of IGNORED)
    if (!isListed(name) && !(top && (await isIgnored('.', name === '.env' ? name : `${name}/`)))) missing.push(name);
  return missing;
}

/** What stands between the workflow and its first run. */
function workflowSteps({ ci }: InitChoice, workflow: string, top: string | undefined): string[] {
  const folder = top ? pathFrom(top, resolve()) : '';
  if (folder)
    return [`CI reads its files at the top of the repository: move ${workflow} there, and have it work in ${folder}.`];
  const needsInclude =
    ci === 'gitlab' && workflow !== GITLAB_FILE && !readFileSync(GITLAB_FILE, 'utf8').includes(workflow);
  return needsInclude ? [`Add the job to your ${GITLAB_FILE}:`, '  include:', `    - local: ${workflow}`] : [];
}

export async function nextSteps(choice: InitChoice, workflow: string): Promise<string[]> {
  const top = await findTop('.');
  const missing = await unignored(top);
  const suite = `configs/${choice.suite}.yaml`;
  const check = ['check', suite, '--against', (top && (await currentBranch(top))) || 'main'];
  const forCi = [
    `For ${workflow}, add AVALAI_API_KEY to the ${choice.ci === 'github' ? "repository's secrets" : 'CI/CD variables'}.`,
    ...workflowSteps(choice, workflow, top),
  ];
  const commit = `${top ? '' : 'git init -b main && '}git add -A && git commit -m "Add an eval suite"`;
  if (choice.own)
    return [
      `Copy .env.example to .env, and put your key in it.${missing.length > 0 ? ` Add ${missing.join(', ')} to .gitignore.` : ''}`,
      ...(top && (await resolveCommit(top))
        ? []
        : ['A check compares with a commit, so make the first:', `  ${commit}`]),
      ...(choice.own.cases
        ? [
            'For the first verdict, run:',
            `  ${shown(...check)}`,
            'Once the suite is committed, that command judges each edit against the commit.',
          ]
        : ['To have a model draft the first cases, run:', `  ${shown('coverage', suite, '--draft')}`]),
      '',
      ...forCi,
    ];
  return [
    missing.length > 0 ? `1. Add ${missing.join(', ')} to .gitignore, and commit:` : '1. Commit:',
    `     ${commit}`,
    `2. Edit the prompt in ${findPromptPath(choice.suite)}.`,
    '3. Check your edit against that commit. This uses simulated models, and needs no key:',
    `     ${shown('sandbox', '--', 'avalai-eval', ...check)}`,
    '4. For real models, copy .env.example to .env, put your key in it, and run:',
    `     ${shown(...check)}`,
    '',
    ...forCi,
  ];
}
