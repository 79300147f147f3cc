import { assertion, jsonl, project, suite } from './project.ts';

export const TOOLS = [{ name: 'look_up', description: 'Looks it up.', parameters: { type: 'object', properties: {} } }];

export const judged = (rubric) => assertion('judge', { rubric });

/** A project whose suite has two rows, and these changes. */
export function patient(changes, server, files = {}) {
  const rows = jsonl([{ q: 'yes' }, { q: 'no' }]);
  const written = suite({ prompts: ['say {{item.q}} !'], ...changes });
  const user = project({ 'rows.jsonl': rows, 'suite.yaml': written, ...files }, server);
  return {
    ...user,
    doctor: (args = ['--json'], options?) => user.cli(['doctor', '-c', 'suite.yaml', ...args], options),
  };
}

/** Each section's failures, as "name: detail", under its title up to the model's name. */
export function failuresIn({ sections }) {
  const failed = (findings) => findings.filter(({ ok, needed }) => needed && !ok);
  return Object.fromEntries(
    sections
      .map(({ title, findings }) => [title.split(':')[0], failed(findings).map((f) => `${f.name}: ${f.detail}`)])
      .filter(([, failures]) => failures.length > 0)
      .map(([label, failures]) => [label, failures.join('\n')]),
  );
}

export const modelCalls = (server) => server.requests.filter(({ body }) => body.model);
