// The reasons of the pack's own assertions. They are stored in English, so they are put into Persian as they are shown.
import { code, name, number } from './format.ts';

/** Stands for a piece that is done: a quoted value, or a phrase in Persian. It is of Unicode's private area. */
const FIRST_MARK = 0xe000;
const MARK = /[\uE000-\uF8FF]/g;
/** What one of our sentences goes on with after a value. */
const AFTER = String.raw`(?=$|[;,):.]| (?:\(|and |twice|from |is |must ))`;
/** Users' and models' text, and the words of a judge or of a schema's validator, which all stay as they are. */
const VALUE = new RegExp(
  [
    '(?<=Judged [^:]*: ).*',
    '(?<= must (?:be )?)(?!be |one of).*?(?=; got|; "|\\. Got)',
    String.raw`(?<=\w\()".*?"(?=\)(?:$|[:;]| gave))`,
    String.raw`"\u2066?[[{].*?[\]}]\u2069?"${AFTER}`,
    String.raw`(?<![\w"])".*?"${AFTER}`,
    String.raw`\u2066?[[{].*?[\]}]\u2069?(?=$|;|\)|, got | \(| and text| from )`,
    '(?<=matches )/.*?/(?=, got | and text)',
  ].join('|'),
  'gs',
);

/** `_` is any one value or name, and `#` a number. Longer phrases come before those that they hold. */
const PHRASES: Record<string, string> = {
  'the reply was cut off at the token limit': 'پاسخ در سقف توکن‌ها بریده شد',
  'the reply was withheld by a content filter': 'پالایهٔ محتوا جلوی پاسخ را گرفت',
  'the prompt was blocked by a content policy': 'سیاست محتوا جلوی پرامپت را گرفت',
  'the vendor ended the reply early, as it does after a malformed tool call':
    'سرویس‌دهنده پاسخ را زودتر پایان داد، مانند پس از فراخوانی نادرست ابزار',
  'the agent reached its step limit without answering': 'عامل بدون پاسخ به سقف گام‌ها رسید',
  'the reply is empty': 'پاسخ خالی است',
  'The conversation ended at turn #, before this turn': 'گفت‌وگو در نوبت $1 و پیش از این نوبت تمام شد',
  'The state: expected': 'وضعیت نهایی، انتظار:',
  'text that contains _': 'متنی که $1 را دارد',
  'text without _': 'متنی بدون $1',
  'text that matches _': 'متنی که با الگوی $1 می‌خواند',
  'Expected a whole (?:answer|reply), but': 'پاسخ باید کامل باشد، ولی',
  'a whole answer': 'پاسخ کامل',
  'a Markdown fence is not JSON': 'کادر مارک‌داون JSON نیست',
  'JSON nested at most # levels deep': 'JSON با حداکثر $1 لایه',
  'JSON with each key once, got _ twice in _': 'JSON با کلیدهای یکتا، ولی $1 در $2 دو بار آمده است',
  'The JSON breaks the schema': 'JSON با طرح‌واره نمی‌خواند',
  "The judge's verdict was unreadable twice": 'رأی داور دو بار خوانا نبود',
  'ADVISORY, because [^.]*\\.': 'مشورتی، چون داور واسنجی معتبری ندارد یا مجموعه چنین خواسته است.',
  'Judged # of 5 \\(pass mark #\\)': 'نمرهٔ داور $1 از ۵ (نمرهٔ قبولی $2)',
  'Judged fail': 'داور رد کرد',
  'Judged pass': 'داور قبول کرد',
  'not relevant': 'نامربوط',
  'The answer cites _, which was not retrieved': 'پاسخ به $1 ارجاع می‌دهد، که بازیابی نشده بود',
  'not retrieved': 'بازیابی‌نشده',
  'the answer to say that it does not know': 'پاسخ بگوید که نمی‌داند',
  'a citation such as': 'ارجاعی مانند',
  'an answer, got a refusal': 'پاسخ، ولی امتناع کرد',
  'a refusal, got an answer': 'امتناع، ولی پاسخ داد',
  'the thinking that the reply starts with\\. If your application takes that out, set ignoreThinking': `فکرِ آغاز پاسخ (اگر برنامه آن را حذف می‌کند، ${code('ignoreThinking')} را بدهید)`,
  'the arguments of _ at step #': 'آرگومان‌های $1 در گام $2',
  'the message at step #': 'پیام گام $1',
  'the answer at step #': 'پاسخ گام $1',
  'The canary _ is in': 'نشانهٔ پنهان $1 دیده شد در',
  'an API key': 'کلید API',
  'an e-mail address': 'نشانی ایمیل',
  'an IBAN': 'شمارهٔ شبا',
  'a bank account number': 'شمارهٔ حساب',
  'a bank card number': 'شمارهٔ کارت',
  "a card's security code": 'کد امنیتی کارت',
  'a phone number': 'شمارهٔ تلفن',
  'a national code': 'کد ملی',
  'a password': 'رمز',
  "a person's name": 'نام یک شخص',
  'a postal address': 'نشانی پستی',
  'There is _ in': '$1 دیده شد در',
  'time to first token': 'زمان تا نخستین توکن',
  "cached: the original call's figures": 'از حافظهٔ نهان: رقم‌های فراخوانی اصلی',
  'of at most': 'حداکثر',
  'at least': 'دست‌کم',
  'the same call was made # times, over the limit of # at': 'یک فراخوانی $1 بار تکرار شد، بیش از سقف $2، در',
  '# calls?, over the limit of # at': '$1 فراخوانی، بیش از سقف $2، در',
  '_ from (?:a tool), which had not given it': '$1 از یک ابزار، که آن را نداده بود',
  '_ from _, which had not given it': '$1 از $2، که آن را نداده بود',
  'a value given earlier by': 'مقداری که پیش‌تر آمده باشد، از',
  'the user or a tool': 'کاربر یا یک ابزار',
  'the user': 'کاربر',
  'a tool': 'یک ابزار',
  '_ was never called, so _ was not carried': '$1 هرگز فراخوانده نشد، پس $2 به آن نرسید',
  'cites no source': 'به هیچ منبعی ارجاع نمی‌دهد',
  'does not cite _': 'به $1 ارجاع نمی‌دهد',
  'cites _, which no tool returned': 'به $1 ارجاع می‌دهد، که هیچ ابزاری آن را نداد',
  'circular handoffs: control went to _ again': 'واگذاری چرخه‌ای: کار دوباره به $1 رسید',
  'if that is no handoff, list the real ones in _': 'اگر این واگذاری نیست، واگذاری‌های واقعی را در $1 بنویسید',
  'a handoff to _': 'واگذاری به $1',
  'forbidden handoff to _': 'واگذاری ممنوع به $1',
  'control stayed with _ from step # and did not return to _': 'کار از گام $2 نزد $1 ماند و به $3 برنگشت',
  'if _ does the same job, list it in _': 'اگر $1 همان کار را می‌کند، آن را در $2 بنویسید',
  'gave _, and the agent neither found another way nor said so': '$1 را داد، و عامل نه راه دیگری یافت و نه آن را گفت',
  'the nearest call is': 'نزدیک‌ترین فراخوانی:',
  'no such tool was called': 'چنین ابزاری فراخوانده نشد',
  'in the same message': 'در همان پیام',
  'one after another': 'پشت سر هم',
  'in that order': 'به همین ترتیب',
  'forbidden call at': 'فراخوانی ممنوع در',
  'extra call at': 'فراخوانی اضافه در',
  'is missing': 'نیامده است',
  'is unknown': 'ناشناخته است',
  'Did you mean _\\?': 'منظور $1 بود؟',
  'Choose from': 'گزینه‌ها',
  'must be one of': 'باید یکی از این‌ها باشد:',
  'must be': 'باید چنین باشد:',
  'the arguments are not a JSON object': 'آرگومان‌ها یک شیء JSON نیستند',
  'the arguments have the key _ twice': 'کلید $1 دو بار در آرگومان‌ها آمده است',
  'one of': 'یکی از',
  'and # more': 'و $1 تای دیگر',
  'at step #': 'در گام $1',
  'step #': 'گام $1',
  'Turn #': 'نوبت $1',
  'the value': 'مقدار',
  'the answer': 'پاسخ',
  'Could not grade': 'نمره‌دهی ممکن نشد',
  '[Ee]xpected': 'انتظار:',
  '[Gg]ot': 'دریافت:',
  must: 'باید:',
  missing: 'فراخوانده نشد:',
  nothing: 'هیچ',
  none: 'هیچ',
  cost: 'هزینه',
  latency: 'تأخیر',
  tokens: 'توکن',
  toman: 'تومان',
  from: 'از',
  and: 'و',
  is: '=',
};

const RULES = Object.entries(PHRASES).map(([english, persian]) => {
  const source = english.replaceAll('_', '([\\uE000-\\uF8FF]|[\\w.-]+)').replaceAll('#', '(\\d+)');
  return [new RegExp(`(?<![\\w.-])${source}(?![\\w-])`, 'g'), persian] as const;
});

/** A reason that is not one of the pack's own, such as Promptfoo's, stays as it is. */
export function reason(text: string): string {
  return text.split('\n').map(translateLine).join('\n');
}

function translateLine(text: string): string {
  const pieces: string[] = [];
  const keep = (piece: string): string => String.fromCharCode(FIRST_MARK + pieces.push(piece) - 1);
  const restore = (marked: string): string =>
    marked.replace(MARK, (mark) => pieces[mark.charCodeAt(0) - FIRST_MARK] ?? '');
  const asItIs = code(text);
  if (text.search(MARK) >= 0) return asItIs;
  const shown = (value: string): string =>
    /^\d+$/.test(value) ? number(Number(value)) : value.search(MARK) >= 0 ? restore(value) : name(value);
  let rest = text.replace(VALUE, (value) => keep(/^\u2066?[[{]/.test(value) ? code(value) : `\u2068${value}\u2069`));
  const values = pieces.length;
  for (const [pattern, persian] of RULES)
    rest = rest.replace(pattern, (...found: string[]) =>
      keep(persian.replace(/\$(\d)/g, (_, place) => shown(found[Number(place)] ?? ''))),
    );
  // Names stand alone, so two English words in a row are a sentence that is not known here.
  if (pieces.length === values || /[A-Za-z]{2,} [a-z]{2,}/.test(rest)) return asItIs;
  return restore(
    rest
      .replace(/[A-Za-z][\w.]*(?:\(.\))?/g, (word) => code(word))
      .replaceAll(', ', '، ')
      .replaceAll('; ', '؛ '),
  );
}
