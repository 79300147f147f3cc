// Which rubric and which account a `judge` assertion uses. `doctor` probes with the same ones.
import type { ApiProvider } from 'promptfoo';
import { inlineOrFile } from '../../core/document.ts';
import { InputError } from '../../core/errors.ts';
import { parseRubric, type Rubric } from '../../judge/rubric.ts';
import type { ConnectionOptions, Environment } from '../../wire/options.ts';
import { providerEnvironment } from './provider-config.ts';

/** `name` is the path as the suite wrote it. */
export async function loadJudgeRubric(path: string, name: string): Promise<Rubric> {
  const rubric = parseRubric(await inlineOrFile(path, undefined), name);
  if (rubric.kind === 'pairwise')
    throw new InputError(`${name} is pairwise, and "judge" grades one answer. Use it with "avalai-eval pairwise".`);
  return rubric;
}

/** Unless its rubric says otherwise, a judge uses the account of the provider that it grades. */
export function judgeAccount(graded: ApiProvider | undefined): { account: ConnectionOptions; env: Environment } {
  const config = graded?.id().startsWith('avalai:') ? graded.config : undefined;
  return {
    account: { apiBaseUrl: config?.apiBaseUrl, apiKeyEnvar: config?.apiKeyEnvar },
    env: providerEnvironment(config),
  };
}
