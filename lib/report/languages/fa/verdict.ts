import type { verdict as english } from '../en/verdict.ts';
import { code, format, name, names, number } from './format.ts';

const NOT_SET = 'تعیین‌نشده';

export const verdict: typeof english = {
  headlines: {
    pass: 'قبول: تا جایی که این مجموعه نشان می‌دهد، انتشار بی‌خطر است',
    block: 'رد: منتشر نکنید',
    inconclusive: 'نامعلوم: بی‌خطر بودن ثابت نشد',
    invalid: 'نامعتبر: با این نتایج نمی‌توان حکم داد',
  },
  passed: ({ cases, accepted, hadBaseline }) => {
    const tradeOffs = accepted > 0 ? `${number(accepted)} افت با تأییدیه پذیرفته شد. ` : '';
    const regressions = hadBaseline
      ? `در ${number(cases)} مورد هیچ افت${accepted > 0 ? ' دیگری' : 'ی'} دیده نشد`
      : `${number(cases)} مورد نسخهٔ مبنا نداشت`;
    return `${tradeOffs}${regressions}، و هیچ حدی از سیاست انتشار شکسته نشده است.`;
  },
  addedFailing: (count) => `ولی ${number(count)} موردِ افزوده در همهٔ آزمایش‌ها رد می‌شود`,
  decisions: { pass: 'قبول', block: 'رد', inconclusive: 'نامعلوم', invalid: 'نامعتبر' },
  sides: { baseline: 'نسخهٔ مبنا', candidate: 'نسخهٔ تازه' },
  allSuitesMade: (spend) => `مصرف همهٔ مجموعه‌ها: ${format.spend(spend)}.`,
  suiteTable: ['مجموعه', 'حکم', 'اندازه', 'یافته‌ها'],
  caseCount: (count) => `${number(count)} مورد`,
  findingCount: (count) => `${number(count)} یافته`,
  holding: 'موردهایی که جلوی انتشار را گرفته‌اند',
  howToAccept: 'چگونه یک افت را بپذیریم',
  toAccept: 'برای پذیرفتن آگاهانهٔ یک افت، آن را به فایل تأییدیه‌ها بیفزایید:',
  shortened: `کوتاه شده است. باقی آن در ${code('report.html')} است.`,
  moreInPage: (count) => `… و ${number(count)} تای دیگر، در ${code('report.html')}`,

  changes: {
    heading: (suite) => (suite ? `تغییرهای ${name(suite)}` : 'چه چیزی تغییر کرد'),
    kinds: {
      prompt: 'پرامپت',
      provider: 'ارائه‌دهنده',
      check: 'سنجه',
      case: 'مورد',
      policy: 'سیاست',
      file: 'فایل',
      instruction: 'دستور',
      tool: 'ابزار',
      parameter: 'پارامتر',
      model: 'مدل',
      label: 'برچسب',
    },
    move: (before, after) => `از ${before ? name(before) : NOT_SET} به ${after ? name(after) : NOT_SET}`,
    onlySpacing: 'فقط در فاصله‌گذاری',
    moreLines: (count) => `… و ${number(count)} خط دیگر`,
    wholeCases: (shift, names) => `موردهای ${shift}: ${names}`,
    commits: (baseline, candidate) => `نسخهٔ مبنا: ${baseline}. نسخهٔ تازه: پوشهٔ کاری روی ${candidate}.`,
  },

  totals: {
    heading: 'جمع‌بندی',
    none: 'هیچ',
    passRate: 'نرخ قبولی [بازهٔ ۹۵٪]',
    passPower: (power) => `قبولی در هر ${number(power)} بار`,
    advisory: (metric) => `${metric} (مشورتی)`,
    corrected: (metric) => `${metric}، پس از اصلاح خطای داور`,
    meanScore: (metric) => `میانگین نمرهٔ ${metric}`,
    judgeCost: 'هزینهٔ داور',
    simulatedUserCost: 'هزینهٔ کاربر شبیه‌سازی‌شده',
    cases: 'موردها',
    trials: 'آزمایش‌ها',
    errors: 'خطاها',
    allChecks: 'همهٔ سنجه‌ها',
    differences: 'نسخهٔ تازه منهای نسخهٔ مبنا، مورد به مورد، با بازهٔ ۹۵٪. نرخ‌ها به واحد درصد است.',
    tested: 'طبق آزمون',
    allFigures: 'همهٔ عددها، کنار هم',
    move: (title, before, after, change) =>
      `${title}: از ${before} به ${after}${change ? `، یعنی ${change}٪ تغییر` : ''}`,
    worse: 'بدتر',
    better: 'بهتر',
    latency: 'صدک ۹۵ تأخیر',
  },

  cases: {
    heading: 'موردها',
    shifts: {
      worse: 'بدتر',
      better: 'بهتر',
      same: 'یکسان',
      added: 'افزوده',
      removed: 'حذف‌شده',
      edited: 'ویرایش‌شده',
      errored: 'خطادار',
    },
    evidence: { confirmed: 'ثابت‌شده', suspect: 'مشکوک', noise: 'ثابت‌نشده' },
    highRisk: 'پرخطر',
    accepted: 'پذیرفته‌شده',
    advisoryFailed: 'ردشده نزد داور مشورتی',
    all: 'همه',
    holding: 'مانع انتشار',
    failing: 'ناموفق در نسخهٔ تازه',
    filter: 'پالایش موردها',
    search: 'جست‌وجو در شناسه‌ها، ورودی‌ها و پاسخ‌ها',
    shown: 'نمایش {shown} از {found}',
    more: 'نمایش بیشتر',
    noMatch: 'هیچ موردی با این جست‌وجو و پالایش پیدا نشد.',
    clear: 'نمایش همهٔ موردها',
    omitted: (count) => `${number(count)} موردِ کم‌اهمیت‌تر فقط در ${code('verdict.json')} آمده است.`,
    legend: 'آزمایش‌ها: ✓ قبول، ✗ رد، ! خطا. آن‌ها که زیرخط دارند اجرای دوباره‌اند و در جمع‌بندی نمی‌آیند.',
    input: 'ورودی',
    image: 'تصویری از ورودی',
    imageLeftOut: 'یک تصویر به دلیل اندازه یا نوعش اینجا نمایش داده نمی‌شود.',
    acceptedBy: (by, reason) => `${name(by)} آن را پذیرفته است: ${name(reason, 300)}`,
    howToAccept: `برای پذیرفتن آگاهانهٔ این مورد، این خط را در فایل تأییدیه‌ها زیر ${code('approvals:')} بگذارید و نام و دلیل را بنویسید. این تأیید فقط برای همین نسخه از مورد است.`,
    id: 'شناسهٔ مورد',
    notRun: 'اجرا نشد.',
    fromHistory: 'از تاریخچه آمده است، که پاسخ‌ها را نگه نمی‌دارد.',
    emptyAnswer: 'پاسخ خالی است.',
    scores: 'نمره‌ها',
    error: 'خطا',
    cut: 'پاسخ پیش از پایانش قطع شد',
    requestIds: 'شناسهٔ درخواست‌ها',
  },

  states: {
    heading: 'وضعیت پایانی',
    absent: 'نیست',
    field: (field, before, after) => `وضعیت ${name(field)}: از ${before} به ${after}`,
    more: 'فیلدهای دیگری از وضعیت هم فرق دارند.',
    sameCalls: (tools) =>
      `دو طرف همان فراخوانی‌ها را کردند و همان پاسخ‌ها را گرفتند، ولی وضعیت دیگری به جا گذاشتند. ببینید ${names(tools)} واقعاً چه می‌کند.`,
  },

  timeline: {
    heading: 'گام‌ها',
    roles: { system: 'سیستم', user: 'کاربر', assistant: 'دستیار' },
    simulatedUser: 'کاربر شبیه‌سازی‌شده',
    inner: 'مدل، به برنامه',
    firstDifference: 'نخستین تفاوت',
    noCall: 'چنین فراخوانی‌ای ندارد',
    notRun: 'اجرا نشد',
    more: (count) => `${number(count)} گام دیگر در فایل نتایج است.`,
  },
};
