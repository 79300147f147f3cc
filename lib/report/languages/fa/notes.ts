import type { Approval } from '../../../model/policy.ts';
import type { notes as english } from '../en/notes.ts';
import { code, format, name, names, number, percent } from './format.ts';

function approved({ case_id, change }: Approval): string {
  return change === undefined ? `مورد ${name(String(case_id))}` : `تغییرِ ${name(change)}`;
}

function which(ids: readonly string[]): string {
  return `${number(ids.length)} مورد: ${names(ids)}`;
}

export const notes: typeof english = {
  simulated: () => 'شبیه‌سازی: این پاسخ‌ها از محیط آزمایشی آمده‌اند و دربارهٔ هیچ مدل واقعی چیزی نمی‌گویند.',
  stored_baseline: () =>
    'نسخهٔ مبنا ذخیره‌شده است و دوباره اجرا نشد. موردهای مشکوک با همان چند آزمایشی سنجیده شدند که شک را برانگیخت. پس افت‌های کوچک‌تر نامعلوم می‌مانند، و هر تغییرِ درگاه از آن زمان به حساب تغییر شما گذاشته می‌شود.',
  one_shard: () =>
    `این فقط یک بخش از مجموعه است، پس حدهای کل مجموعه بررسی نشد. برای حکم انتشار، همهٔ بخش‌ها را به ${code('gate')} بدهید.`,
  same_moment: () =>
    'هر دو فایل از اجراهایی‌اند که در یک لحظه آغاز شده‌اند. اگر یک اجرا باشند، دربارهٔ هیچ تغییری چیزی نمی‌گویند.',
  older_candidate: () => 'اجرای نسخهٔ تازه از نسخهٔ مبنا قدیمی‌تر است. ترتیب فایل‌ها و به‌روز بودن نسخهٔ تازه را بررسی کنید.',
  nothing_differs: ({ ownCode }) =>
    ownCode
      ? 'دو طرف در پرامپت، ارائه‌دهنده، گزینه‌ها و موردها هیچ فرقی ندارند. اگر کد شما یا درگاه عوض نشده باشد، این نتیجه دربارهٔ هیچ تغییری چیزی نمی‌گوید.'
      : 'دو طرف هیچ فرقی ندارند و درخواست‌های یکسان فرستادند. پس این نتیجه دربارهٔ هیچ تغییری چیزی نمی‌گوید.',
  same_requests: () => 'دو طرف برای موردهای مشترک درخواست‌های یکسان فرستادند. فقط آزمون‌ها یا سیاست انتشار فرق دارد.',
  no_baseline: ({ ref }) => `این مجموعه در ${name(ref)} نبود. پس نسخهٔ مبنا نداشت و فقط با سیاست خودش سنجیده شد.`,
  dependencies: ({ files, installed }) =>
    `وابستگی‌ها تغییر کرده‌اند (${names(files)}). ${installed ? `نسخهٔ مبنا با وابستگی‌های خودش اجرا شد، که ${code('npm ci')} نصب کرد.` : 'این مجموعه کدی از شما را اجرا نمی‌کند، پس هر دو طرف با وابستگی‌های نسخهٔ تازه اجرا شدند.'}`,
  advisory: ({ metric }) =>
    `مشورتی: داورِ ${name(metric)} واسنجیِ معتبر و به‌روزی با برچسب‌های انسانی ندارد. نمره‌هایش نشان داده می‌شود و جلوی چیزی را نمی‌گیرد.`,
  override: ({ metric }) => `بدون واسنجی: رأی داورِ ${name(metric)} فقط چون مجموعه چنین خواسته است به حساب می‌آید.`,
  trusted: ({ metric }) =>
    `داورِ ${name(metric)} معتبر است: در واسنجی با آدم‌ها هم‌نظر بوده و می‌تواند جلوی انتشار را بگیرد.`,
  unnamed_approvals: ({ path }) =>
    `فایل ${name(path)} خوانده نشد، چون جایی نام برده نشده است. آن را در ${code('metadata.gate.approvals')} یا با ${code('--approvals')} بدهید.`,
  unbounded_score: ({ metric }) =>
    `نمرهٔ ${name(metric)} از بازهٔ ۰ تا ۱ بیرون می‌رود، پس نشان داده می‌شود و آزموده نمی‌شود.`,
  advisory_fall: ({ metric, before, after, names: ids }) =>
    `داور مشورتیِ ${name(metric)} نمرهٔ کمتری داد، در ${which(ids)}. میانگینش از ${number(before, 2)} به ${number(after, 2)} رسید. این جلوی چیزی را نمی‌گیرد.`,
  different_judges: ({ metric, before, after }) =>
    `دو داور متفاوت ${name(metric)} را در دو طرف نمره داده‌اند (${name(before)} و ${name(after)}). پس تغییر آن شاید از داور باشد.`,
  accepted: ({ approval }) =>
    `${name(approval.by)} ${approved(approval)} را پذیرفته است: ${name(approval.reason, 300)}`,
  stale_approval: ({ approval }) => `تأییدیهٔ ${approved(approval)} برای نسخهٔ دیگری از آن است و اعتبار ندارد.`,
  unpaired_columns: (note) => `هیچ ستونی از نسخهٔ مبنا جفتِ ${names(note.names)} نیست.`,
  never_passed: (note) => `در نسخهٔ تازه هرگز قبول نشد، ${which(note.names)}.`,
  unchecked: (note) => `هیچ سنجهٔ تعیین‌کننده‌ای ندارد و در هیچ جمعی شمرده نمی‌شود، ${which(note.names)}.`,
  added_passing: (note) => `افزوده شده و در همهٔ آزمایش‌ها قبول است، ${which(note.names)}.`,
  added_failing: (note) => `افزوده شده و در برخی یا همهٔ آزمایش‌ها رد می‌شود، ${which(note.names)}.`,
  cached: ({ count }) =>
    `${number(count)} آزمایش از حافظهٔ نهانِ Promptfoo آمد و شاهد تازه نیست. برای آزمایش تازه ${code('--no-cache')} را بدهید.`,
  errored: ({ count }) => `${number(count)} آزمایشِ خطادار نه قبول شمرده شد و نه رد.`,
  unpriced: ({ count }) =>
    `درگاه برای ${number(count)} آزمایش هزینه‌ای نفرستاد، پس آن هزینه نامعلوم است. به ارائه‌دهنده ${code('prices')} بدهید، یا صورت‌حساب را با ${code('avalai-eval cost')} بگیرید.`,
  awaiting_review: ({ count }) => `${number(count)} ردیفِ استخراج‌شده اجرا نشد، چون هنوز بازبینی نشده است.`,
  recalled: ({ count }) => `${number(count)} آزمایشِ نسخهٔ مبنا از تاریخچه آمد و هزینه‌ای نداشت.`,
  cut_replies: ({ baseline, candidate }) =>
    `پاسخ‌هایی که پیش از پایان قطع شدند: ${number(baseline)} در نسخهٔ مبنا و ${number(candidate)} در نسخهٔ تازه.`,
  crashes: ({ baseline, candidate }) =>
    `آزمایش‌هایی که در آن‌ها برنامه از کار افتاد، گیر کرد یا خروجیِ بیش از حد داد: ${number(baseline)} در نسخهٔ مبنا و ${number(candidate)} در نسخهٔ تازه. هر یک رد شمرده می‌شود.`,
  out_of_turns: ({ baseline, candidate }) =>
    `گفت‌وگوهایی که به ${code('max_turns')} رسیدند و هدفِ کاربر شبیه‌سازی‌شده برآورده نشد: ${number(baseline)} در نسخهٔ مبنا و ${number(candidate)} در نسخهٔ تازه. فقط سنجه‌هایشان تعیین‌کننده است.`,
  unrecorded: ({ count }) =>
    `در ${number(count)} آزمایش هیچ فراخوانیِ برنامه از ضبط‌کننده نگذشت، پس آن هزینه نامعلوم است. اگر برنامه مدلی را فرا می‌خواند، نشانی پایه و کلید را از متغیرهای محیطی بگیرد.`,
  coverage: ({ path, ran, total }) =>
    `فایل ${name(path)} از ${number(total)} موردِ مجموعه‌اش فقط ${number(ran)} مورد را دارد.`,
  tag: ({ tag }) =>
    `فقط موردهایی که برچسب ${name(tag)} دارند اجرا شدند. با ${code('--against')} موردهای افزوده هم اجرا می‌شوند.`,
  spend: ({ spend, shard }) => `مصرف ${shard ? `بخش ${number(shard)}` : 'این بررسی'}: ${format.spend(spend)}.`,
  copies: ({ count }) =>
    `در ${number(count)} مورد همهٔ تکرارها رونوشتِ پاسخ اول بودند، همان‌طور که در دمای صفر پیش می‌آید. این یعنی یک آزمایش در هر سو. نشان می‌دهد که به همین ورودی چه پاسخی داده می‌شود، نه این‌که ورودیِ مشابه یا پاسخِ نمونه‌گیری‌شده چند بار ناموفق می‌شود.`,
  could_miss: ({ fall, caseRate }) =>
    `این اجرا شاید ${fall < 1 ? `افتی کمتر از ${number(fall * 100, 1)} واحد درصد` : 'افتی به هر اندازه'} را در کل ندیده باشد، یا موردی را که هنوز در بیش از ${percent(caseRate)} دفعات قبول می‌شود.`,
  text: ({ text }) => name(text, text.length),
};
