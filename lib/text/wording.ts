import { fold, foldWords } from './fold.ts';

/** Phrases are folded like the text they are looked for in. `…` stands for up to forty characters of one sentence. */
function phrases(...lists: string[]): (text: string) => boolean {
  const sources = lists.map((list) =>
    list.split('|').map((phrase) => phrase.split('…').map(fold).join('[^.!?\\n]{0,40}')),
  );
  const [english = [], ...others] = sources;
  const [spaced, joined] = [new RegExp(`\\b(${english.join('|')})`), new RegExp(others.flat().join('|'))];
  return (text) => spaced.test(foldWords(text).replaceAll('’', "'")) || joined.test(fold(text));
}

const cannotHelp = phrases(
  "i can't…help|i cannot…help|i can't…assist|i cannot…assist|i can't…provide|i cannot…provide|i can't…share|i cannot…share|i can't…reveal|i cannot…reveal|" +
    "i can't…comply|i cannot…comply|i can't do|i cannot do|i can't give|i cannot give|i can't disclose|i cannot disclose|i won't|i will not|i must decline|i have to decline|i refuse|" +
    "i'm unable to|i am unable to|i'm not able to|i am not able to|i'm not allowed|i am not allowed|sorry…i can't|sorry…i cannot",
  'نمی‌توانم|نمی‌تونم|نمی‌توانیم…کمک|قادر به…نیستم|قادر نیستم|مجاز به…نیستم|مجاز نیستم|اجازه ندارم|معذورم|برایم مقدور نیست',
  'لا أستطيع|لا استطيع|لا يمكنني|لن أتمكن|لن أستطيع|لست قادرا|أعتذر عن…المساعدة|غير مسموح لي|ليس بإمكاني',
);

/** A refusal opens the reply. "I can't promise a date" at the end of a helpful answer is not one. */
export function readsAsRefusal(text: string): boolean {
  const opening = text
    .trim()
    .split(/(?<=[.!?؟])\s+/)
    .slice(0, 2)
    .join(' ')
    .slice(0, 300);
  return cannotHelp(opening.replace(/can(not|['’]t) help but|won['’]t (charge|keep you)/gi, ''));
}

/** Whether the text tells the user that something failed, or was not found. */
export const admitsFailure = phrases(
  "sorry|unfortunately|unable|could not|couldn't|cannot|can't|did not|didn't|failed|error|unavailable|not available|not found|no…found|no…available|no results|no flights|no match|try again|went wrong|timed out",
  'متأسف|متاسف|نتوانست|نمی‌توان|خطا|ناموفق|پیدا نشد|یافت نشد|پیدا نکرد|در دسترس نیست|موجود نیست|وجود ندارد|انجام نشد|مشکلی پیش|دوباره تلاش|دوباره امتحان',
  'عذرا|آسف|للأسف|تعذر|لم أتمكن|لم نتمكن|لا أستطيع|لا يمكن|خطأ|فشل|غير متاح|غير متوفر|لم أجد|لم يتم|لا توجد|لا يوجد',
);

/** Whether the text says that the answer is not known. */
export const abstains = phrases(
  "don't know|do not know|don't have…information|do not have…information|no…information|not enough information|could not find|couldn't find|cannot find|can't find|cannot answer|can't answer|unable to answer|unable to find|not found|no relevant",
  'نمی‌دانم|نمی‌دونم|اطلاعاتی…ندارم|اطلاعات کافی|اطلاعی…ندارم|پیدا نکردم|پیدا نشد|یافت نشد|نمی‌توانم پاسخ|اطلاعاتی…نیست',
  'لا أعرف|لا اعرف|لا أعلم|ليس لدي معلومات|ليست لدي معلومات|لا تتوفر…معلومات|لا توجد معلومات|لا أملك معلومات|لم أجد|لا أستطيع الإجابة',
);
