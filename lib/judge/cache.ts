import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fingerprint } from '../core/hash.ts';
import { asObject, tryJson } from '../core/json.ts';
import { writeJson } from '../core/write.ts';
import type { Caller } from '../gateway/ask.ts';
import { createJudge, isReadable, type Judge, type Judgement } from './judgement.ts';
import { judgeFingerprint, judgeMessages } from './prompt.ts';
import type { Rubric } from './rubric.ts';

/** An entry of another version is asked again: it may have been read from the reply by an older rule. */
const VERSION = 2;

/** Beside Promptfoo's own cache, because `calibrate` and `pairwise` use it without Promptfoo. */
function cacheFolder(): string {
  const { PROMPTFOO_CACHE_PATH, PROMPTFOO_CONFIG_DIR } = process.env;
  return join(
    PROMPTFOO_CACHE_PATH ?? join(PROMPTFOO_CONFIG_DIR ?? join(homedir(), '.promptfoo'), 'cache'),
    'avalai-verdicts',
  );
}

/** A judge whose readable verdicts are kept by content, unless `cache` is false. */
export function cachingJudge(rubric: Rubric, caller: Caller, cache: boolean): Judge {
  const judge = createJudge(rubric, caller);
  if (!cache || /^(false|0)$/.test(process.env.PROMPTFOO_CACHE_ENABLED ?? '')) return judge;
  return async (material) => {
    const key = fingerprint([caller.baseUrl, judgeFingerprint(rubric), judgeMessages(rubric, material)], 40);
    const path = join(cacheFolder(), `${key}.json`);
    const stored = asObject(await readFile(path, 'utf8').then(tryJson, () => undefined));
    if (stored.version === VERSION) return { ...(stored.judgement as Judgement), cached: true };
    const judgement = await judge(material);
    if (isReadable(judgement)) await writeJson(path, { version: VERSION, judgement });
    return judgement;
  };
}
