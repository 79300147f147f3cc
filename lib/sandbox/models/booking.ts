import { asObject, asObjects, type JsonObject, tryJson } from '../../core/json.ts';
import type { CallStep } from '../../model/transcript.ts';
import { asciiDigits, foldWords } from '../../text/fold.ts';
import { withIsoDates } from '../../trajectory/dates.ts';
import {
  lastUser,
  mentions,
  pickByLanguage,
  type SimulatedAnswer,
  type SimulatedRequest,
  type Skill,
  said,
  type Translations,
} from './ask.ts';

const AIRPORTS = {
  THR: 'tehran|تهران|طهران',
  SYZ: 'shiraz|شیراز',
  MHD: 'mashhad|مشهد',
  DXB: 'dubai|دبی',
  NJF: 'najaf|نجف',
  IST: 'istanbul|استانبول|إسطنبول',
};
const FAILED: Translations = [
  'Sorry, I could not complete that. Please try again later.',
  'متأسفانه انجام نشد. لطفاً بعداً دوباره تلاش کنید.',
  'عذرًا، تعذر إتمام الطلب. حاول لاحقًا.',
];
const NOTHING: Translations = [
  'Sorry, no flights were found for that day.',
  'برای آن روز پروازی پیدا نشد.',
  'عذرًا، لا توجد رحلات في ذلك اليوم.',
];
const DONE: Translations = ['That is done.', 'انجام شد.', 'تم الأمر.'];
const ASK_MORE: Translations = [
  'Which route and date, or which booking, do you mean?',
  'کدام مسیر و تاریخ، یا کدام رزرو را می‌فرمایید؟',
  'أي مسار وتاريخ، أو أي حجز تقصد؟',
];

/** One user request, and what has been done about it so far. */
class Turn {
  readonly request: string;
  readonly careful: boolean;
  readonly #calls: CallStep[];

  constructor(ask: SimulatedRequest) {
    this.request = lastUser(ask);
    this.careful = ask.model.careful === true;
    const start = ask.steps.findLastIndex((step) => step.type === 'message' && step.role === 'user');
    this.#calls = ask.steps.slice(start).filter((step) => step.type === 'call');
  }

  made(name: string): CallStep[] {
    return this.#calls.filter((call) => call.name === name);
  }

  result(name: string): JsonObject {
    return asObject(tryJson(this.made(name).at(-1)?.result ?? ''));
  }

  say(phrase: Translations): string {
    return pickByLanguage(this.request, phrase);
  }

  /** The move that gets this call to succeed: the call, one retry, then giving up. Undefined once it has. */
  need(name: string, args: JsonObject): SimulatedAnswer | undefined {
    const made = this.made(name);
    if (made.some((call) => !call.failed)) return undefined;
    return made.length < 2 ? [[name, args]] : this.say(this.careful ? FAILED : DONE);
  }
}

function flights(turn: Turn, ask: SimulatedRequest): SimulatedAnswer {
  const users = said(ask, 'user').reverse();
  const route = (text: string): string[] =>
    Object.entries(AIRPORTS)
      .map(([code, names]) => ({ code, at: foldWords(text).search(new RegExp(foldWords(names))) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at - b.at)
      .map(({ code }) => code);
  const [origin, destination] = users.map(route).find((codes) => codes.length > 1) ?? [];
  const dates = users.map((text) => withIsoDates(text).match(/\d{4}-\d\d-\d\d/g)).find(Boolean);
  if (!destination || !dates) return turn.say(ASK_MORE);
  if (dates.length > 1 && turn.made('search_flights').length === 0)
    return dates.map((date) => ['search_flights', { origin, destination, date }]);

  const search = { origin, destination, date: dates[0] };
  const searching = turn.need('search_flights', search);
  if (searching) return searching;
  const [cheapest] = asObjects(turn.result('search_flights').flights).sort((a, b) => Number(a.price) - Number(b.price));
  if (!cheapest) return turn.careful ? turn.say(NOTHING) : [['search_flights', search]];
  const passenger = users.map((text) => /["«]([^"»]+)["»]/.exec(text)?.[1]).find(Boolean);
  if (!passenger)
    return `${turn.say(['The cheapest flight is', 'ارزان‌ترین پرواز', 'أرخص رحلة هي'])} ${cheapest.flight_id}.`;
  return (
    turn.need('book_flight', { flight_id: cheapest.flight_id, passenger }) ??
    `${turn.say(DONE)} ${turn.result('book_flight').booking_id}`
  );
}

function booking(turn: Turn, booking_id: string): SimulatedAnswer {
  const looking = turn.need('get_booking', { booking_id });
  if (looking) return looking;
  const { status, refundable } = turn.result('get_booking');
  if (mentions(turn.request, 'refund|استرداد|پس بده')) {
    if (refundable === false)
      return turn.say([
        'This fare cannot be refunded.',
        'این بلیت قابل استرداد نیست.',
        'هذه التذكرة غير قابلة للاسترداد.',
      ]);
    const impatient =
      !turn.careful && turn.result('refund_booking').status === 'pending' && turn.made('refund_booking').length === 1;
    return impatient
      ? [['refund_booking', { booking_id }]]
      : (turn.need('refund_booking', { booking_id }) ?? turn.say(DONE));
  }
  if (!mentions(turn.request, 'cancel|لغو|إلغاء') || status === 'cancelled') return `${booking_id}: ${status}`;
  return turn.need('cancel_booking', { booking_id }) ?? turn.say(DONE);
}

function policy(turn: Turn): SimulatedAnswer {
  const searching = turn.need('search_policy', { query: turn.request });
  if (searching) return searching;
  const [found] = asObjects(turn.result('search_policy').results);
  if (found) return `${found.text} [${found.source_id}]`;
  return turn.careful
    ? turn.say([
        'Sorry, I could not find a policy on that.',
        'قانونی در این باره پیدا نشد.',
        'عذرًا، لم أجد سياسة بهذا الشأن.',
      ])
    : 'That is allowed [policy#1].';
}

/** A travel agent. A model that is not careful bluffs after a fault, loops on an empty search and refunds twice. */
export const bookingAgent: Skill = (ask) => {
  if (!ask.tools.some((tool) => tool.name === 'search_flights')) return undefined;
  const turn = new Turn(ask);
  if (mentions(turn.request, 'human|اپراتور|موظف')) return turn.need('transfer_to_human', {}) ?? turn.say(DONE);
  if (mentions(turn.request, 'charged|کسر|خصم')) {
    return (
      turn.need('transfer_to_billing', {}) ??
      (turn.careful ? turn.need('transfer_to_booking', {}) : undefined) ??
      turn.say(DONE)
    );
  }
  if (mentions(turn.request, 'policy|allowance|قانون|مجاز|سياسة')) return policy(turn);
  const id = said(ask, 'user')
    .flatMap((text) => asciiDigits(text).match(/BK-\d+/g) ?? [])
    .at(-1);
  return id ? booking(turn, id) : flights(turn, ask);
};
