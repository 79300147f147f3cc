import { asObjects, tryJson } from '../../core/json.ts';
import { GOAL_MET } from '../../gateway/agent/user.ts';
import { instructions, lastUser, type Skill } from './ask.ts';

/** A simulated user. It states its goal once, and again whenever it is asked a question. Any other answer satisfies it. */
export const customer: Skill = (ask) => {
  const goal = /^You play a customer.*\nYour goal: (.*)/.exec(instructions(ask))?.[1];
  if (goal === undefined) return undefined;
  const heard = asObjects(tryJson(lastUser(ask)));
  const isAsked = /[?؟]\s*$/.test(String(heard.at(-1)?.assistant));
  return isAsked || heard.every((turn) => turn.customer !== goal) ? goal : GOAL_MET;
};
