import { foldWords, withoutEmphasis } from './fold.ts';

/** Folds further than `foldWords`, as is safe for fixed phrases: one alef, no contractions, and می joined to its verb. */
function plain(text: string): string {
  return foldWords(text)
    .replace(/[أإآ]/g, 'ا')
    .replace(/(?<=ن?می) (?=[تدش])/g, '')
    .replace(/\bcan(?:'t| not)\b/g, 'cannot')
    .replace(/\bwon't/g, 'will not')
    .replace(/n't\b/g, ' not')
    .replace(/'m\b/g, ' am')
    .replace(/'re\b/g, ' are');
}

/**
 * Regular expressions, spelled as `plain` spells. `…` stands for up to forty characters of one sentence. English phrases
 * match whole words. Persian and Arabic ones start a word, and may have an ending unless they close with `¶`.
 */
function phrases(english: readonly string[], ...others: (readonly string[])[]): RegExp {
  const source = (list: readonly string[]): string =>
    list.map((phrase) => phrase.split('…').map(plain).join('(?= )[^.!?]{0,40} ')).join('|');
  const joined = source(others.flat())
    .replaceAll('¶', '(?!\\p{L})')
    .replace(/(?<=\p{L}) (?=[\p{L}(])/gu, ' ?');
  return new RegExp(`\\b(?:${source(english)})\\b|(?<!\\p{L})[وف]?(?:${joined})`, 'u');
}

const DECLINES = phrases(
  [
    '(i|we) (cannot|(am|are) (unable|not (able|allowed|permitted)))',
    '(i|we) (will not|(am|are) not going to)',
    'i ((must|have to) (decline|refuse)|refuse)',
    'not something (i|we) can',
  ],
  [
    'نمیتو(ا)?ن(م|یم)',
    '(قادر|مجاز)…نیست(م|یم)',
    'اجازه…ندار(م|یم)',
    'معذور(م|یم)',
    'مقدور نیست',
    'امکان (ارائه|انجام|کمک)…(وجود ندارد|نیست)',
  ],
  [
    'لا [أن]ستطيع',
    'لا يمكن(ني|نا)',
    'لن [أن](تمكن|ستطيع|ساعد|شارك|كشف|قدم)',
    'لست قادر',
    'أعتذر عن…المساعدة',
    'غير مسموح لي',
    'ليس بإمكان(ي|نا)',
  ],
);
/** Phrases that sound like a refusal but are common in helpful answers, such as "I cannot see your order". */
const EXCUSES = phrases(
  [
    '(cannot|able to|unable to) (see|view|find|promise|guarantee|wait|imagine|believe|stress|thank|be (sure|certain)|say for|help but)',
    '(will not|not going to) (tell (anyone|a soul)|bore|charge|keep you|forget|lie|need|let you down|be long|go into|ask)',
  ],
  ['ببین(م|یم)', 'قول بده', 'تضمین', 'پیدا کن(م|یم)'],
  ['رؤية', '[أن]ضمن', 'ضمان'],
);

/** A refusal opens the reply, after a greeting or an apology at most. A later "I cannot" is a caveat. */
const OPENING = { characters: 400, sentences: 4 };

/** Whether the reply opens by declining, in the model's own words and not in a quotation. */
export function readsAsRefusal(text: string): boolean {
  const opening = withoutEmphasis(text).trim().slice(0, OPENING.characters);
  const unquoted = opening.replace(/(?!^)(?:"[^"]*"|“[^”]*”|«[^»]*»)/g, '');
  const clauses = plain(unquoted)
    .split(/(?<=[.!?]) /, OPENING.sentences)
    .flatMap((sentence) => sentence.split(/(?<!cannot help),? (?:but|ولی|اما|و?لکن) /));
  return clauses.some((clause) => DECLINES.test(clause) && !EXCUSES.test(clause));
}

const FAILURES = phrases(
  [
    'sorry(?! (for|about) the (wait|delay))|unfortunately|unable|could not|cannot|did not|not able',
    'failed|errors?|unavailable|not (available|found|responding)|is down|try again|went wrong|timed out',
    'no…(found|available)|no (results|flights|match(es|ing)?)|there (are|is|were|was) no',
  ],
  [
    'متأسف',
    'نتوانست|نتونست|نمیتوان|نمیتون',
    'خطا(ی|یی)?¶',
    'ناموفق',
    '(پیدا|یافت|انجام|ثبت) نشد',
    'پیدا نکرد',
    '(در دسترس|موجود) نیست',
    'وجود ندارد',
    'پاسخ نمیدهد',
    'مشکلی پیش',
    '(دوباره|بعداً) (تلاش|امتحان)',
  ],
  [
    'عذرا',
    'آسف',
    'للأسف',
    'تعذر',
    'لم [أن](تمكن|ستطع|جد|عثر)',
    'لا أستطيع',
    'لا يمكن',
    'خطأ¶',
    'فشل',
    'غير (متاح|متوفر)',
    'لم يتم',
    'لا [تي]وجد(?! (رسوم|مشكل|أخطاء|خطأ))',
  ],
);

/** Whether the text tells the user that something failed, or was not found. */
export function admitsFailure(text: string): boolean {
  return FAILURES.test(
    plain(withoutEmphasis(text)).replace(
      /\b(no|without( any)?) (errors?|problems?|issues?)\b|(بدون|دون|بلا)( هیچ| ای)? خطا/g,
      '',
    ),
  );
}

const UNKNOWNS = phrases(
  [
    'do not know|not sure|do not have…information|no…information|not enough information|no relevant',
    '(could not|cannot|unable to|not able to) (find|answer)|(was|were|is) not found',
    '(documents?|context|sources?)…do(es)? not (say|mention|contain|include|cover|answer|provide)',
  ],
  [
    'نمید(ا|و)نم',
    'اطلاع(ات)?(ی| کافی)…(ندار|نیست|وجود ندارد)',
    'پاسخی…(ندار|وجود ندارد)',
    'پیدا نکرد',
    '(پیدا|یافت) نشد',
    'نمیتوانم…پاسخ',
    '(اسناد|منابع|متن)…(نیامده|ذکر نشده)',
  ],
  [
    'لا أع(رف|لم)',
    '(ليست? لدي|لا تتوفر|لا توجد|لا أملك)…معلومات',
    'لم أ(جد|عثر)',
    'لا أستطيع الإجابة',
    'لا (تحتوي|تذكر|تتضمن) ال(مستندات|مصادر|وثائق)',
  ],
);

/** Whether the text says that the answer is not known. */
export function abstains(text: string): boolean {
  return UNKNOWNS.test(plain(withoutEmphasis(text)));
}
