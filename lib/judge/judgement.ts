import { asObjects, asText, isObject, type JsonObject, leaves, repeatedKey, tryJson } from '../core/json.ts';
import { compileSchema } from '../core/user-schema.ts';
import type { Caller } from '../gateway/ask.ts';
import { sum, sumKnown } from '../stats/summary.ts';
import { judgeMessages, type Material, responseFormat, verdictSchema } from './prompt.ts';
import type { Rubric } from './rubric.ts';

export type Choice = 'a' | 'b' | 'tie';

export interface Judgement {
  /** 0 or 1 for pass/fail, 1 to 5 on a scale. Absent, like `winner`, when the verdict was unreadable. */
  score?: number;
  winner?: Choice;
  /** The judge's reason, or its raw text when that was unreadable. */
  reason: string;
  calls: number;
  usd?: number;
  requestIds: string[];
  simulated?: boolean;
  cached?: boolean;
}

export type Judge = (material: Material) => Promise<Judgement>;

/** A brace and the start of a key, in JSON or in the looser forms that models also write. */
const OBJECT_START = /\{\s*(?:["']|\w+\s*:)/g;

export function isReadable(judgement: Judgement): boolean {
  return judgement.score !== undefined || judgement.winner !== undefined;
}

/** The place just after the brace that closes the one at `start`. */
function endOfObject(text: string, start: number): number | undefined {
  let depth = 0;
  let inString = false;
  for (let at = start; at < text.length; at++) {
    const char = text[at];
    if (char === '\\') at++;
    else if (char === '"') inString = !inString;
    else if (!inString && char === '{') depth++;
    else if (!inString && char === '}' && --depth === 0) return at + 1;
  }
  return undefined;
}

/** The objects in a text that are inside no other. None, when one is never closed: it may be the verdict, cut short. */
function outermostObjects(text: string): string[] {
  const objects: string[] = [];
  let readTo = 0;
  for (const { index } of text.matchAll(OBJECT_START)) {
    if (index < readTo) continue;
    const end = endOfObject(text, index);
    if (end === undefined) return [];
    objects.push(text.slice(index, end));
    readTo = end;
  }
  return objects;
}

/** The objects that the judge wrote itself. One that also stands in the graded text is a quotation. */
function ownObjects(text: string, shown: readonly string[]): JsonObject[] {
  const squeeze = (each: string): string => each.replace(/[\s\\]/g, '');
  const graded = shown.map(squeeze);
  const isOwn = (found: string): boolean => !graded.some((each) => each.includes(squeeze(found)));
  const own = (isObject(tryJson(text)) ? [text] : outermostObjects(text).filter(isOwn)).filter((found) =>
    tryJson(found),
  );
  // A verdict with one key twice may contradict itself.
  return own.some((found) => repeatedKey(found) !== undefined) ? [] : asObjects(own.map(tryJson));
}

/** The verdict in a reply, even in a fence or after prose, as long as no other contradicts it. */
export function readVerdict(
  text: string,
  rubric: Rubric,
  shown: readonly string[],
): Pick<Judgement, 'score' | 'winner' | 'reason'> | undefined {
  const validate = compileSchema(verdictSchema(rubric), 'The verdict');
  const field = { pass_fail: 'pass', scale: 'score', pairwise: 'winner' }[rubric.kind];
  const claims = ownObjects(text, shown).filter((object) => field in object);
  const verdict = claims.find((claim) => validate(claim).length === 0);
  if (!verdict || claims.some((claim) => claim[field] !== verdict[field])) return undefined;
  const { reason, [field]: value } = verdict;
  return { reason: String(reason), ...(field === 'winner' ? { winner: value as Choice } : { score: Number(value) }) };
}

/** An unreadable verdict is asked for once more. A fault of the gateway is thrown. */
export function createJudge(rubric: Rubric, caller: Caller): Judge {
  return async (material) => {
    const ask = async () => {
      const answer = await caller.ask(judgeMessages(rubric, material), responseFormat(rubric));
      return {
        ...answer,
        verdict:
          answer.stop === 'completed' ? readVerdict(answer.text, rubric, leaves(material).map(asText)) : undefined,
      };
    };
    const first = await ask();
    const last = first.verdict ? first : await ask();
    const tries = [...new Set([first, last])];
    return {
      ...(last.verdict ?? { reason: last.text || `(no text: ${last.stop})` }),
      calls: sum(tries.map((answer) => answer.attempts)),
      usd: sumKnown(tries.map((answer) => answer.usd)),
      requestIds: tries.flatMap((answer) => answer.requestId ?? []),
      simulated: last.simulated,
    };
  };
}

/** Both orders of a pair, each in terms of the original order. Null when unreadable. */
export async function judgeBothOrders(judge: Judge, material: Material): Promise<[Choice | null, Choice | null]> {
  const [a, b = ''] = material.answers;
  const [original, swapped] = [await judge(material), await judge({ ...material, answers: [b, a] })];
  const unswap = { a: 'b', b: 'a', tie: 'tie' } as const;
  return [original.winner ?? null, swapped.winner ? unswap[swapped.winner] : null];
}
