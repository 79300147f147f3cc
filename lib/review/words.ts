// Ratings as people type them.
import { conform } from '../dataset/read/conform.ts';
import { RowSchema } from '../dataset/row.ts';
import { foldWhole } from '../text/fold.ts';

/** Persian first, then Arabic. A cell must be one of these whole, so "قبول نیست" is never read as "قبول". */
const WORDS = {
  pass: 'قبول,قابل قبول,درست,صحیح,تأیید,تایید,خوب,بله,موفق,پاس,مقبول,ناجح,نجاح,نعم,جيد',
  fail: 'رد,مردود,رد شد,غیر قابل قبول,قبول نیست,نادرست,غلط,اشتباه,بد,خیر,نه,ناموفق,مرفوض,رفض,غير مقبول,غير صحيح,راسب,فاشل,فشل,خطأ,خطا,خاطئ,لا,سيئ',
  needs_review: 'نیاز به بررسی,نیاز به بازبینی,يحتاج مراجعة,يحتاج إلى مراجعة',
  better_than_baseline: 'بهتر از قبل,أفضل من السابق',
  a: 'الف,أ,ا',
  b: 'ب',
  tie: 'مساوی,برابر,یکسان,تعادل,متساويان',
};

const MEANINGS = new Map(
  Object.entries(WORDS).flatMap(([rating, words]) => words.split(',').map((word) => [foldWhole(word), rating])),
);

/** A `human_rating`, from English, Persian or Arabic. Other text comes back as it is, for the schema to refuse. */
export function ratingIn(text: string): unknown {
  // A question mark says that the rater was not sure.
  const meant = /[?؟]/.test(text) ? undefined : MEANINGS.get(foldWhole(text));
  return meant ?? conform(text, RowSchema.properties.human_rating, true);
}
