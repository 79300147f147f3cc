import type { verdict as english } from '../en/verdict.ts';
import { code, format, name, names, number } from './format.ts';

const NOT_SET = 'تعیین‌نشده';

const NOT_FOUND = {
  no_single_edit:
    'برگرداندن یک یا دو ویرایش آن را با اطمینان درست نکرد. شاید چند ویرایش کوچک روی هم اثر گذاشته‌اند، یا علت بیرون از این شاخه است.',
  nothing_to_undo: `هیچ موردی با ویرایشی برگرداندنی در درخواست‌هایش افت نکرد. با ${code('--against')} کامیت‌ها هم جست‌وجو می‌شوند.`,
  stopped: `جست‌وجو متوقف شد. سقف را بالا ببرید و با ${code('--resume --blame')} ادامه دهید.`,
  not_searched: 'موردهای خراب آن‌قدر زیاد بودند که این‌ها ماندند. نخست بقیه را درست کنید.',
};

export const verdict: typeof english = {
  better({ difference, interval, cases, ofTotal }) {
    const [size, low, high] = [difference, ...interval].map((value) => number(value * 100));
    const total = `نرخ قبولی ${size} واحد درصد بالا رفت (بازهٔ ۹۵٪: ${low} تا ${high})`;
    const named = `${number(cases.length)} مورد بیشتر قبول می‌شود: ${names(cases)}`;
    return `بهبود ثابت شد: ${[ofTotal ? total : [], cases.length > 0 ? named : []].flat().join('، و ')}`;
  },
  noGain: 'نامعلوم: بدتر نیست، ولی بهتر بودنش ثابت نشد',
  ofPart: (cases, of) => `قبول: فقط برای ${number(cases)} مورد از ${number(of)} مورد. این قبولیِ کل مجموعه نیست`,
  stillFailing: (count) => `ولی ${number(count)} مورد در همهٔ آزمایش‌ها رد می‌شود`,
  skipped: (count) => `${number(count)} مورد فراخوانی نمی‌خواست: درخواست‌ها و سنجه‌هایش در دو طرف یکی است.`,
  confirmedAmong: (confirmed) => (confirmed > 0 ? `${number(confirmed)} تا ثابت‌شده` : 'ثابت‌نشده'),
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
  toAccept: `برای پذیرفتن آگاهانهٔ یک افت، آن را در ${code('approvals.yaml')} کنار مجموعه بگذارید. نام آن فایل را در ${code('metadata.gate.approvals')} یا با ${code('--approvals')} بدهید:`,
  uncommitted: '، با تغییرهای کامیت‌نشده',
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
      errored: 'ارزیابی‌نشده',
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
    unknownCase: 'موردی که این پیوند نام می‌برد در این گزارش نیست.',
    wholeText: 'متن کامل',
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

  causes: {
    heading: 'علت',
    commit: (commit, subject) =>
      commit ? `کامیت ${code(commit.slice(0, 10))}، ${name(subject)}` : 'کارِ کامیت‌نشدهٔ شما',
    confirmed({ cases, edits, with: made, without }) {
      const [isCommit, isOne] = [edits[0]?.kind === 'commit', edits.length === 1];
      const subject = isOne
        ? `این ${isCommit ? 'کامیت' : 'ویرایش'}`
        : isCommit
          ? 'یکی از این کامیت‌ها'
          : 'هر یک از این ویرایش‌ها به‌تنهایی';
      const [broken, working] = [made, without].map(
        (tally) => `${number(tally?.passes ?? 0)} از ${number(tally?.trials ?? 0)}`,
      );
      return `${subject} این موردها را خراب می‌کند: ${names(cases)}. با آن ${broken} قبول شد، و بدون آن ${working}.`;
    },
    notFound: ({ cases, why = 'no_single_edit' }) =>
      `علتی${cases.length > 0 ? ` برای ${names(cases)}` : ''} پیدا نشد. ${NOT_FOUND[why]}`,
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
    step: (place) => `گام ${number(place)}`,
    firstDifference: 'نخستین تفاوت',
    noCall: 'چنین فراخوانی‌ای ندارد',
    notRun: 'اجرا نشد',
    more: (count) => `${number(count)} گام دیگر در فایل نتایج است.`,
  },
};
