import type { rank as english } from '../en/rank.ts';
import { HALTS } from './findings.ts';
import { code, format, name, names, number } from './format.ts';

const MEASURES = { cost: 'هزینه', latency: 'تأخیر' };

function target(points: number, production: string): string {
  return `حداکثر ${number(points, Number.isInteger(points) ? 0 : 1)} واحد درصد از ${name(production)} بدتر است`;
}

export const rank: typeof english = {
  statuses: {
    adequate: 'کافی',
    worse: 'بدتر',
    undecided: 'نامعلوم',
    blocked: 'در بررسی رد شد',
    not_needed: 'لازم نشد',
    no_gain: 'سودی ندارد',
    baseline: 'مبنا',
    unusable: 'قابل استفاده نیست',
  },
  model: 'مدل',
  status: 'وضعیت',
  difference: 'اختلاف [بازهٔ ۹۵٪]',
  tie: 'برابر',
  table: 'مدل‌ها',
  plot: (by) => `نرخ قبولی در برابر ${by === 'cost' ? 'هزینه، به دلار برای هزار درخواست' : 'تأخیر، به میلی‌ثانیه'}`,
  plotKey: 'شماره‌ها همان شماره‌های جدول‌اند. هر میله بازهٔ ۹۵٪ اختلاف با مدل فعلی است. خط‌چین حاشیهٔ مجاز است.',
  choice: (model, by, points, production) =>
    `انتخاب: ${name(model)} ${by ? { cost: 'ارزان‌ترین', latency: 'سریع‌ترین' }[by] : 'نخستین'} مدلی است که ثابت شد ${target(points, production)}`,
  noChoice: (points, production) => `بدون انتخاب: برای هیچ مدلی ثابت نشد که ${target(points, production)}`,
  ties: (by, others) => `از نظر ${MEASURES[by]} با ${names(others)} برابر است، که آن هم کافی است.`,
  saving: (amount, costsMore) =>
    `با این جابه‌جایی، هر هزار درخواستِ مانند این موردها ${amount} ${costsMore ? 'گران‌تر' : 'ارزان‌تر'} می‌شود.`,
  unknownSaving: 'اندازهٔ صرفه‌جویی نامعلوم است، چون یکی از هزینه‌ها نامعلوم است.',
  butWorse: '. با این حال به‌روشنی کمی بدتر است',
  stay: (by, production) =>
    `بمانید روی ${name(production)}: هیچ مدل ${by === 'cost' ? 'ارزان‌تری' : 'سریع‌تری'} به اندازهٔ کافی خوب نیست`,
  timeSaved: (time) => `با این جابه‌جایی، میانهٔ زمان پاسخ ${time} کمتر می‌شود.`,
  blocked: (model, why) => `نرخ کلِ ${name(model)} کافی است، ولی در بررسی قبول نمی‌شود. ${why}`,
  checkNext: 'در بررسی تک‌تک موردها هم قبول شد. برای خواندن پاسخ‌هایش کنار پاسخ‌های مدل فعلی:',
  halted: (reason) => `زودتر متوقف شد. ${HALTS[reason]} و با ${code('--resume')} ادامه دهید.`,
  noYardstick: (problem, production) => {
    if (problem.kind === 'errors')
      return `مدل ${name(production)} در برخی موردها نمره نگرفت، پس چیزی با آن مقایسه نشد. اول این را برطرف کنید: ${name(problem.error, 400)}`;
    return problem.kind === 'unchecked'
      ? 'هیچ موردی سنجه‌ای ندارد که آن را رد کند، پس هر مدلی کافی به نظر می‌رسد. سنجه بیفزایید، یا داور را واسنجی کنید.'
      : `مدل ${name(production)} تقریباً در همهٔ موردها رد می‌شود، پس هر مدلی کافی به نظر می‌رسد. اول مجموعه را درست کنید.`;
  },
  unusable: (model, { cases, error }, all) => {
    const some = `${number(cases)} از ${number(all)} مورد`;
    const why =
      error === undefined ? `مجموعه آن را روی ${some} اجرا نمی‌کند.` : `به ${some} پاسخ نداد. ${name(error, 400)}`;
    return `مدل ${name(model)} قابل استفاده نیست: ${why}`;
  },
  unplaced: (by, models) =>
    `${MEASURES[by]} برای ${names(models)} نامعلوم است، پس ترتیب شاید درست نباشد.${by === 'cost' ? ` به ارائه‌دهنده ${code('prices')} بدهید.` : ''}`,
  undecided: (models) =>
    `برای ${names(models)} نمی‌توان تصمیم گرفت، چون به حاشیه بسیار نزدیک است. با ${code('--within')} بزرگ‌تر روشن می‌شود.`,
  made: (cases, spend) =>
    `یک دور یعنی یک بار اجرای هر ${number(cases)} مورد. مصرف این رتبه‌بندی: ${format.spend(spend)}.`,
};
