import type { Obstacle } from '../../../model/backtest.ts';
import type { backtest as english } from '../en/backtest.ts';
import { code, format, name, number } from './format.ts';

const obstacles: Record<Obstacle, string> = {
  redacted: 'بخشی از متن یا یک تصویر پنهان یا بریده شده است',
  continues: `نوبت‌های پیشین در لاگ نیست، مثلاً با ${code('previous_response_id')}`,
  hosted_tool: 'سرویس‌دهنده ابزاری را اجرا می‌کرد',
  no_tools: 'تعریف ابزارها ثبت نشده است',
  no_request: 'پیام‌ها یا مدل ثبت نشده است',
  no_answer: 'پاسخی ثبت نشده است',
  refused: 'درگاه آن را با مدل فعلی هم نمی‌پذیرد',
  untouched: 'هیچ ویرایش پرامپت به آن نمی‌خورد',
};

export const backtest: typeof english = {
  headlines: {
    same: 'یکسان: نسخهٔ جدید مانند نسخهٔ فعلی رفتار می‌کند',
    changed: 'تغییر کرده: نسخهٔ جدید رفتار دیگری دارد',
    undecided: 'نامعلوم: این لاگ‌ها نشان نمی‌دهند که رفتار یکسان است یا نه',
  },
  doubts: {
    mostly_skipped: `بیشتر فراخوانی‌ها را نمی‌توان دوباره فرستاد، پس بقیه نمایندهٔ آن‌ها نیستند. با ${code('avalai-eval record')} لاگ بگیرید.`,
    tools_unknown: `برنامه ابزارهایی دارد که تعریفشان در لاگ نیست. با ${code('avalai-eval record')} لاگ بگیرید.`,
    free_text: `بخشی از متن آزاد فرق دارد و چیزی آن را نسنجید. با ${code('--rubric')} داوری بدهید، یا با ${code('--aspects')} بگویید چه چیزی مهم است.`,
    too_few: `درخواست‌ها تمام شد. لاگ بیشتر یا ${code('--within')} بزرگ‌تری بدهید، یا با ${code('--aspects')} جنبهٔ پرنوسان را کنار بگذارید.`,
  },
  statuses: { same: 'یکسان', changed: 'تغییر کرده', undecided: 'نامعلوم' },
  columns: ['جنبه', 'نتیجه', 'توافق نسخهٔ فعلی با لاگ', 'توافق نسخهٔ جدید'],
  aspects: 'آنچه مقایسه شد',
  inCategory: (category) => `در ${name(category)}`,
  notWorse: 'تغییر شاید رو به بهتر باشد. نمونه‌ها را بخوانید.',
  margin: (within) =>
    `تغییر در کمتر از ${format.percent(within)} درخواست‌ها، یا در کمتر از یک‌چهارم یک دسته، شاید دیده نشود.`,
  halted: `اجرا به سقف رسید. ${code('--max-calls')} یا ${code('--max-cost')} را بالا ببرید و با ${code('--resume')} ادامه دهید.`,
  unpriced: `هزینهٔ یک پاسخ معلوم نبود. به جای ${code('--max-cost')} از ${code('--max-calls')} استفاده کنید و با ${code('--resume')} ادامه دهید.`,
  size: (sent, sampled, calls) =>
    `${number(sent)} درخواست از ${number(sampled)} درخواست فرستاده شد، از هر گفت‌وگو یکی، از میان ${number(calls)} فراخوانی ثبت‌شده.`,
  skipped: (obstacle, count) => `${number(count)} فراخوانی کنار گذاشته شد: ${obstacles[obstacle]}.`,
  times: (count, confirmed) => `${number(count)} بار${confirmed ? '' : '، تأییدنشده'}`,
  moreGroups: (count) => `${number(count)} گروه کوچک‌تر در ${code('backtest.json')} است.`,
  makeCases: 'از آن‌ها مورد بسازید، که منتظر بازبینی شما می‌مانند:',
  production: 'نسخهٔ فعلی',
  candidate: 'نسخهٔ جدید',
  cost: (before, after) => `هزینهٔ هر فراخوانی در نسخهٔ فعلی ${before} و در نسخهٔ جدید ${after} است.`,
  latency: (before, after) => `میانهٔ زمان پاسخ در نسخهٔ فعلی ${before} و در نسخهٔ جدید ${after} است.`,
};
