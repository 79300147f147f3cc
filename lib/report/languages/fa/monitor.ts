import type { monitor as english } from '../en/monitor.ts';
import { code, format, list, name, names, number } from './format.ts';

const measures: typeof english.measures = {
  successRate: 'نرخ موفقیت',
  validRate: 'نرخ پاسخ معتبر',
  judgedRate: 'نرخ تأیید داور',
  refusalRate: 'نرخ امتناع',
  cutRate: 'نرخ پاسخ ناتمام',
  emptyRate: 'نرخ پاسخ خالی',
  slowRate: 'نرخ درخواست کند',
  costPerRequest: 'هزینهٔ هر درخواست',
};

const RULES = { drift: 'بدتر شدن', outage: 'قطعی', cost: 'جهش هزینه' };

const SKIPS = {
  damaged: 'رکورد با متن یا ساختار خراب',
  unknown: 'رکورد با قالب ناشناخته',
  no_call: 'ردِ اجرا بدون فراخوانی مدل',
  empty_file: 'فایل خالی',
  other_file: 'فایل که نامش به لاگ نمی‌خورد',
  redacted: 'درخواست با متن پنهان‌شده',
  no_question: 'درخواست بدون پیام کاربر',
  ungraded: 'پاسخ که نمره نگرفت و شاید نادرست باشد',
};

const LEFT_OUT = {
  expected: 'به پاسخ درست یا فیلد دیگری از مورد نیاز دارد',
  one_case: 'ویژهٔ برخی از موردهاست',
  not_recorded: 'به چیزی بیش از پاسخ ثبت‌شده نیاز دارد',
  no_sample: `داور فقط با ${code('--sample')} یا ${code('--max-cost')} اجرا می‌شود`,
  other_grader: `نمره‌دهنده‌اش از ارائه‌دهنده‌های این بسته نیست و ${code('--max-cost')} هزینه‌اش را محدود نمی‌کند`,
};

const JUDGE_STOPS = {
  cost: `به سقف ${code('--max-cost')} رسید`,
  calls: 'به سقف خود رسید',
  unpriced: `هزینهٔ فراخوانی‌هایش نامعلوم است و نمی‌توان ${code('--max-cost')} را رعایت کرد`,
  errors: 'نتوانست نمره بدهد',
};

const SHORT_TIME = new Intl.DateTimeFormat('fa-IR', {
  calendar: 'persian',
  timeZone: 'Asia/Tehran',
  dateStyle: 'short',
  timeStyle: 'short',
});

const measureList = (some: readonly (keyof typeof measures)[]): string =>
  list(some.map((measure) => measures[measure]));

export const monitor: typeof english = {
  measures,
  headlines: {
    no_alarm: 'بدون هشدار: ترافیک از دورهٔ مرجع بدتر نیست',
    no_reference: 'فقط اندازه‌گیری: دورهٔ مرجعی برای مقایسه نیست',
    too_little_traffic: 'ترافیک ناکافی: با این تعداد درخواست نمی‌توان افتی را دید',
    incomplete: 'ناقص: بخش بزرگی از ترافیک خوانده نشد، زمان نداشت یا نمره نگرفت',
    silent: 'سکوت: ترافیک مدتی متوقف شد؛ شاید سرویس یا ثبت لاگ قطع بوده است',
  },
  alarms: (count) => `هشدار: ${number(count)} مشکل در ترافیک`,
  window: 'بازه (به وقت تهران)',
  when: (time) => SHORT_TIME.format(time).replace(',', ''),
  requests: 'درخواست‌ها',
  latency: 'صدک ۹۵ تأخیر (میلی‌ثانیه)',
  total: 'همه',
  reference: 'دورهٔ مرجع',
  totals: 'در مجموع',
  trends: 'بازه به بازه',
  trendKey: 'نوار رنگی بازهٔ اطمینان ۹۵٪ است و خط‌چین مقدار دورهٔ مرجع. نقطه‌های قرمز در هشدار هستند.',
  latest: (count) => `${number(count)} بازهٔ آخر`,
  earlier: (count) => `${number(count)} بازهٔ قبلی در صفحه و در ${code('--json')} آمده است.`,
  moreAlarms: (count) => `${number(count)} هشدار دیگر در فایل ${code('JSON')} آمده است.`,
  period: (first, last) => `از ${first} تا ${last}`,
  size: (requests, calls) => `${number(requests)} درخواست، ${number(calls)} فراخوانی مدل`,
  alarm: ({ rule, measure, slice, value, reference, requests }) =>
    `${RULES[rule]}: ${measures[measure]}${slice ? ` در برشِ ${name(slice)}` : ''} برای ${number(requests)} درخواست ${value} است${reference ? `، در برابر ${reference} در دورهٔ مرجع` : ''}`,
  began: (start, lastWindow) =>
    `از ${start} آغاز شد و ${lastWindow ? `آخرین بار در بازهٔ ${lastWindow} دیده شد` : 'ادامه دارد'}.`,
  alsoIn: (slices) => `در این برش‌ها دیده شد: ${list(slices.map(([slice, value]) => `${name(slice)} ${value}`))}.`,
  undated: 'این درخواست‌ها زمان ندارند.',
  examples: 'نمونهٔ درخواست‌ها',
  makeCases: (count, all) =>
    count < all
      ? `از ${number(count)} تا از این ${number(all)} درخواست مورد بسازید. برای بیشتر، به جای شناسه‌ها ${code('--select')} یا ${code('--where')} بدهید:`
      : 'با این فرمان آن‌ها را به موردِ آزمون تبدیل کنید:',
  wouldSee: (points) => `افتی ماندگار در حدود ${number(points)} واحد درصد هشدار می‌داد.`,
  silence: (from, to) => `از ${from} تا ${to} هیچ درخواستی نیامد. دورهٔ مرجع هیچ‌گاه این‌قدر خلوت نبود.`,
  onlyOutage: `بدون دورهٔ مرجع فقط قطعی هشدار می‌دهد. لاگ‌های یک دورهٔ خوب را با ${code('--against')} بدهید.`,
  needsMore: (least) =>
    `هر دوره دست‌کم ${number(least)} درخواست می‌خواهد و ترافیک باید چهار بازه یا بیشتر را پر کند. لاگ طولانی‌تر یا ${code('--window')} کوتاه‌تر بدهید.`,
  skipped: (reason, count, first, inReference) =>
    `${inReference ? 'در دورهٔ مرجع ' : ''}${number(count)} ${SKIPS[reason]} کنار گذاشته شد (نخستین: ${name(first, 200)}).`,
  checked: (checks) => `این سنجه‌ها روی همهٔ پاسخ‌های ثبت‌شده اجرا شد: ${names(checks)}.`,
  judged: (checks, answers, inReference, spend) =>
    `داوری روی نمونه‌ای از ${number(answers)} پاسخ${inReference ? ` و ${number(inReference)} پاسخ از دورهٔ مرجع` : ''}: ${names(checks)}. مصرف داور: ${format.spend(spend)}.`,
  failures: (counts) =>
    `سنجه‌های ردشده: ${list(counts.map(([check, count]) => `${name(check)} ${number(count)} بار`))}.`,
  leftOut: (check, reason, needs) =>
    `سنجهٔ ${name(check)} اجرا نشد، چون ${LEFT_OUT[reason]}${needs ? ` (${name(needs)})` : ''}.`,
  counts: {
    empty_windows: (count) =>
      `${number(count)} بازه هیچ درخواستی نداشت و از آن زمان چیزی نمی‌دانیم. شاید سرویس یا ثبت لاگ قطع بوده است.`,
    untimed: (count) =>
      `${number(count)} درخواست زمانِ خوانا نداشت و فقط در مجموع آمده است. ${code('time')} را با قالب ${code('ISO 8601')} ثبت کنید، یا ${code('--map time=PATH')} بدهید.`,
    unpriced: (count) => `هزینهٔ ${number(count)} درخواست نامعلوم است. هزینهٔ هر درخواست از روی بقیه حساب شده است.`,
    no_text: (count) => `پاسخ ${number(count)} درخواست پنهان شده یا ثبت نشده است و خوانده نشد.`,
  },
  ungraded: (count, reason) => `${number(count)} پاسخ نمره نگرفت. نخستین: ${name(reason, 400)}`,
  unwatched: (some) => `برای مقایسهٔ این معیارها دادهٔ کافی ثبت نشده است: ${measureList(some)}.`,
  poorReference: (some) =>
    `در این معیارها دست‌کم نیمی از دورهٔ مرجع هم بد است، پس مبنای سخت‌گیرانه‌ای نیست: ${measureList(some)}.`,
  thinSlices: (slices) => `ترافیک این برش‌ها برای دیدن افت کافی نیست: ${names(slices)}.`,
  newSlices: (slices) => `این برش‌ها در دورهٔ مرجع کم بودند و با کل آن مقایسه شدند: ${names(slices)}.`,
  judgeStopped: (reason, count) => `داور با ${number(count)} پاسخِ باقی‌مانده متوقف شد، چون ${JUDGE_STOPS[reason]}.`,
  advisoryJudge: `داور مشورتی است و هشدار نمی‌دهد. ${code('avalai-eval calibrate --help')} را ببینید.`,
  overlap: `دورهٔ مرجع و ترافیک فایل مشترک دارند و این می‌تواند افت را پنهان کند. به ${code('--against')} لاگ‌های دوره‌ای دیگر را بدهید.`,
};
