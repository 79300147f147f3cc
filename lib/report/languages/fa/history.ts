import type { history as english } from '../en/history.ts';
import { code, name, names, number } from './format.ts';
import { measureName } from './regressions.ts';

function short(amount: number): string {
  return amount.toLocaleString('fa-IR', { maximumSignificantDigits: 3 });
}

function there(changed: string): string {
  return changed && ` آنچه در آن اجرا تغییر کرد: ${changed}.`;
}

export const history: typeof english = {
  states: {
    ungraded: 'بدون نمره',
    broken: 'خراب',
    failing: 'همیشه رد',
    flaky: 'ناپایدار',
    fixed: 'درست‌شده',
    steady: 'پایدار',
    thin: 'قبول با آزمایش کم',
  },
  marks: { model: 'مدل', served_model: 'مدل پاسخ‌دهنده', prompt: 'پرامپت', setup: 'تنظیمات', commit: 'کامیت' },
  counted: {
    undated: (count) => `${number(count)} اجرا تاریخ ندارد، پس ترتیب از زمانِ خودِ فایل گرفته شد.`,
    repeated: (count) => `${number(count)} فایل تکرارِ اجرایی دیگر بود. هر اجرا یک بار شمرده می‌شود.`,
    cached: (count) =>
      `در ${number(count)} اجرا پاسخ‌هایی از حافظهٔ نهان ${code('Promptfoo')} آمد، که شاهد تازه‌ای نیست. با ${code('--no-cache')} اجرا کنید.`,
  },
  headline: (runs, counts) => `تاریخچهٔ ${number(runs)} اجرا: ${counts}`,
  oneRun: 'تاریخچه: یک اجرا از هر مجموعه برای جدا کردن مورد پایدار از ناپایدار کافی نیست',
  run: (place, when) => `اجرای ${number(place)}${when ? ` (${when})` : ''}`,
  columns: {
    run: 'اجرا',
    date: 'تاریخ',
    commit: 'کامیت',
    cases: 'موردها',
    errors: 'خطاها',
    cost: 'هزینهٔ یک آزمایش',
    changed: 'چه تغییر کرد',
    case: 'مورد',
    state: 'وضعیت',
    passed: 'قبولی',
    runs: 'اجراها',
  },
  score: (metric) => `نمرهٔ ${name(metric)}`,
  change: (what, before, after) => `${what} از ${name(before)} به ${name(after)}`,
  tally: (passes, trials) => `${number(passes)} از ${number(trials)}`,
  since: (state, run) => `در ${run} ${state === 'fixed' ? 'درست' : 'خراب'} شد`,
  unconfirmed: 'ثابت نشده',
  lastSeen: (run) => `آخرین بار در ${run}`,
  onlyErrors: 'در آخرین اجرایش فقط خطا داشت',
  edited: (run) => `ویرایش‌شده در ${run}`,
  replaced: 'نسخهٔ پیشین',
  broke: (ids, run, changed) => `${number(ids.length)} مورد در ${run} خراب شد: ${names(ids)}.${there(changed)}`,
  perhapsBroke: (ids, run, changed) =>
    `${number(ids.length)} مورد از ${run} رد می‌شود، ولی آزمایش‌ها کم است و شاید اتفاقی باشد: ${names(ids)}.${there(changed)}`,
  fall: ({ kind, measure, size }, from, to) => {
    const amount = measure.kind === 'score' ? number(size, 2) : `${number(size * 100)} واحد درصد`;
    return kind === 'slide'
      ? `افت تدریجی: ${measureName(measure)} روی همان موردها، از ${from} تا ${to}، حدود ${amount} کم شد.`
      : `افت ناگهانی: ${measureName(measure)} روی همان موردها در ${from} حدود ${amount} کم شد و برنگشته است.`;
  },
  served: ({ model, before, after }, run) =>
    `مدل پاسخ‌دهنده در ${run} عوض شد: مجموعه همچنان ${name(model)} را می‌خواهد، و به جای ${name(before)} مدل ${name(after)} پاسخ داد.`,
  flakiest: (id, tally) => `ناپایدارترین مورد ${name(id)} است، که ${tally} بار قبول شد.`,
  errored: (ids) => `آخرین اجرای ${number(ids.length)} مورد فقط خطا داد، پس وضع امروزشان نامعلوم است: ${names(ids)}.`,
  thin: (cases, trials) =>
    `${number(cases)} موردِ پایدار یا همیشه رد، کمتر از ${number(trials)} آزمایش دارد. مورد ناپایدار هم می‌تواند اتفاقی چنین دیده شود.`,
  tooShort: (runs) => `افت تدریجی در کمتر از ${number(runs)} اجرا دیده نمی‌شود.`,
  otherCases:
    'موردهای همهٔ اجراها یکی نیست، پس عددهای کل شاید فقط به همین دلیل تغییر کنند. وضعیت‌ها و افت‌ها هر مورد را با خودش می‌سنجند.',
  skipped: (reason) => `کنار گذاشته شد: ${name(reason, 300)}`,
  trends: 'روندها',
  trendsKey:
    'شمارهٔ اجراها از قدیمی‌ترین آغاز می‌شود. نوار رنگی بازهٔ ۹۵٪ روی موردهاست. خط‌چین نشانهٔ تغییری است که نامش در جدول اجراها آمده.',
  latency: (which) => `${which} (میلی‌ثانیه)`,
  usd: (amount) => `${short(amount)} دلار`,
  toman: (amount) => `${short(amount)} تومان`,
  grid: 'موردها در هر اجرا',
  legend: { pass: 'قبول', fail: 'رد', mixed: 'برخی آزمایش‌ها رد شد', error: 'فقط خطا', absent: 'اجرا نشد' },
  otherRows: (count) => `موردهای پایدار و نسخه‌های پیشین (${number(count)})`,
  allRuns: (count) => `جدول اجراها (${number(count)})`,
  more: (count) => `${number(count)} تای دیگر در ${code('history.json')} است.`,
};
