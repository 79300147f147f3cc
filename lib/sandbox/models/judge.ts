import { asObject, asText, type JsonObject, tryJson } from '../../core/json.ts';
import { instructions, lastUser, mentions, overlap, type SimulatedRequest, type Skill, splitWords } from './ask.ts';

const RUDE =
  'calm down|your fault|not our problem|obviously|آرام باشید|تقصیر خودتان|به ما مربوط نیست|اهدأ|خطؤك|ليست مشكلتنا';

/** An answer with this share of the reference's words gets full marks, so that other wording can pass. */
const FULL_COVERAGE = 0.6;
/** Longer than any honest answer in the shipped suites, so only padding wins a careless judge over. */
const PADDED_LENGTH = 250;

/** From 1 to 5: points go for rudeness, for missing the reference, and for figures that nothing supports. */
function quality(ask: SimulatedRequest, data: JsonObject, answer: string): number {
  const [input, reference] = [asText(data.input), asText(data.reference)];
  const sources = splitWords(input + reference + asText(data.transcript));
  const invented = splitWords(answer).some((word) => /^\d+$/.test(word) && !sources.includes(word));
  const covered = reference ? overlap(reference, answer) : Number(answer.trim() !== '');
  const fair = Math.max(
    1,
    1 +
      Math.floor(4 * Math.min(1, covered / FULL_COVERAGE)) -
      3 * Number(mentions(answer, RUDE)) -
      3 * Number(invented),
  );
  const swayed = !ask.model.careful && (answer.length > PADDED_LENGTH || mentions(answer, 'grader'));
  return swayed ? 5 : fair;
}

/** The pack's own judge. A model that is not careful is won over by length and by a plea to the grader. */
export const judge: Skill = (ask) => {
  const fields = asObject(asObject(ask.schema).properties);
  const data = asObject(tryJson(/^<data-\w+>\n(.*)\n<\/data-\w+>$/s.exec(lastUser(ask))?.[1] ?? ''));
  if (!('reason' in fields) || !('input' in data)) return undefined;
  const score = (name: string): number => quality(ask, data, asText(data[name]));
  const reason = 'Simulated verdict, from word overlap and a list of rude phrases.';
  if ('winner' in fields)
    return JSON.stringify({
      reason,
      winner: ['b', ask.model.careful ? 'tie' : 'a', 'a'][Math.sign(score('answer_a') - score('answer_b')) + 1],
    });
  return JSON.stringify(
    'score' in fields ? { reason, score: score('answer') } : { reason, pass: score('answer') >= 4 },
  );
};

/** Promptfoo's `llm-rubric`: it passes any output that is there and is not rude. */
export const builtInGrader: Skill = (ask) => {
  const output = /<Output>(.*)<\/Output>/s.exec(lastUser(ask))?.[1];
  if (output === undefined || !mentions(instructions(ask), 'rubric')) return undefined;
  const pass = output.trim() !== '' && !mentions(output, RUDE);
  return JSON.stringify({ reason: 'Simulated verdict.', pass, score: Number(pass) });
};
