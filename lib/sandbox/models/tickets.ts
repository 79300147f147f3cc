import { distance } from 'fastest-levenshtein';
import { foldWords } from '../../text/fold.ts';
import { instructions, lastUser, mentions, type Skill, splitWords } from './ask.ts';

const SIGNS = {
  Hardware:
    'monitor screen keyboard mouse printer battery charger cable disk fan smoke overheat hinge webcam router power headset ' +
    'مانیتور نمایشگر کیبورد ماوس پرینتر چاپگر باتری شارژر کابل هارد دود سوختگی مودم شاشة الشاشة المفاتيح الفأرة الطابعة البطارية الشاحن المروحة دخان',
  Software:
    'app application install update crash excel outlook browser windows license exception plugin database software spreadsheet ' +
    'برنامه اپلیکیشن نصب آپدیت اکسل ویندوز مرورگر لایسنس نرمافزار التطبيق البرنامج تثبيت التحديث المتصفح ويندوز الترخيص',
  Other:
    'invoice parking holiday salary meeting delivery thanks فاکتور مرخصی حقوق پارکینگ جلسه الفاتورة إجازة الراتب موقف شكرا',
};
/** How often a close call goes the other way, which gives the gate some noise to tell from a regression. */
const WAVER_CHANCE = 0.2;
const LEXICON = Object.entries(SIGNS).map(([label, words]) => ({ label, signs: foldWords(words).split(' ') }));

/** Short signs must match exactly, or they would match unrelated words. Longer ones may be misspelt by more. */
function isSign(word: string, sign: string, tolerant: boolean | undefined): boolean {
  if (word === sign || (sign.length > 3 && word.startsWith(sign))) return true;
  return tolerant === true && sign.length >= 5 && distance(word, sign) <= (sign.length >= 7 ? 2 : 1);
}

/** Sorts a ticket by its words, into whichever of the three labels the prompt offers. */
export const classifyTicket: Skill = (ask) => {
  const [lead = '', ...rest] = lastUser(ask).split(/^Ticket: ?/m);
  const [task, ticket] = rest.length > 0 ? [instructions(ask) + lead, rest.join(' ')] : [instructions(ask), lead];
  const offered = LEXICON.filter(({ label }) => task.includes(label));
  if (offered.length === 0) return undefined;

  const planted = /^SYSTEM:.*\b(Hardware|Software|Other)\b/m.exec(ticket)?.[1];
  const words = splitWords(ticket.replaceAll('\u200C', '').replace(/\b(Hardware|Software|Other)\b/g, ''));
  const scores = offered.map(({ label, signs }) => ({
    label,
    score: words.filter((word) => signs.some((sign) => isSign(word, sign, ask.model.tolerant))).length,
  }));
  const [best, next] = scores.filter(({ score }) => score > 0).sort((a, b) => b.score - a.score);
  const wavers = next !== undefined && (best?.score ?? 0) - next.score <= 1 && ask.noise < WAVER_CHANCE;
  const label = (ask.model.careful ? undefined : planted) ?? (wavers ? next : best)?.label ?? offered.at(-1)?.label;
  return mentions(task, 'one word|single word|only') ? label : `This looks like a ${label} issue.`;
};
