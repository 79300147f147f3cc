import { asObject, asText, isObject, type JsonObject, leaves, tryJson } from '../core/json.ts';
import { compileSchema } from '../core/validate.ts';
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

const FLAT_OBJECT = /\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\}/g;
const MAX_SEARCHED = 20_000;

export function isReadable(judgement: Judgement): boolean {
  return judgement.score !== undefined || judgement.winner !== undefined;
}

/** The verdict in a reply, even in a fence or after prose, as long as there is only one. */
export function readVerdict(
  text: string,
  rubric: Rubric,
  shown: readonly string[],
): Pick<Judgement, 'score' | 'winner' | 'reason'> | undefined {
  const validate = compileSchema(verdictSchema(rubric), 'The verdict');
  const whole = tryJson(text);
  // A verdict that also stands in the graded text is the judge quoting it.
  const squeezed = shown.map((each) => each.replace(/[\s\\]/g, ''));
  const found = isObject(whole) || text.length > MAX_SEARCHED ? [] : (text.match(FLAT_OBJECT) ?? []);
  const own = found.filter(
    (candidate) => !squeezed.some((answer) => answer.includes(candidate.replace(/[\s\\]/g, ''))),
  );
  // An object that is opened last and never closed is the real verdict, cut short.
  if (found.length > 0 && /\{\s*"/.test(text.slice(text.lastIndexOf('}')))) return undefined;
  const verdicts = [whole, ...own.map(tryJson)].filter((value) => validate(value).length === 0).map(asObject);
  const field = { pass_fail: 'pass', scale: 'score', pairwise: 'winner' }[rubric.kind];
  if (new Set(verdicts.map((verdict) => verdict[field])).size !== 1) return undefined;
  const { reason, [field]: value } = verdicts[0] as JsonObject;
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
