import type { CaseResult } from '../../../model/comparison.ts';
import type { Fall, Finding, Measure, Remedy } from '../../../model/finding.ts';
import type { Mention } from '../en/format.ts';
import { code, format, list, name, number } from './format.ts';

export const REMEDIES: Record<Remedy, string> = {
  run_check: `برای روشن شدن، ${code('avalai-eval check')} را روی مجموعه اجرا کنید، یا دوباره با ${code('--repeat 10 --no-cache')} اجرا کنید.`,
  resume: `اجراهای دوباره تمام نشد. همان دستور را با ${code('--resume')} اجرا کنید.`,
  drawn_baseline: 'نسخهٔ مبنایی بدهید که دوباره اجرا شود، یا مورد را تأیید کنید.',
  read_trials: 'آزمایش‌ها را بخوانید و موردهای ناموفق را درست یا تأیید کنید.',
};

const AFTER_AN_EDIT = 'نسخهٔ مبنا را روی موردِ ویرایش‌شده اجرا کنید، یا آن را تأیید کنید.';

export function measureName(measure: Measure): string {
  if ('metric' in measure) return `${measure.kind === 'score' ? 'نمرهٔ' : 'نرخ قبولیِ'} ${name(measure.metric)}`;
  return measure.kind === 'pass' ? 'نرخ قبولی' : 'سهم پاسخ‌های قطع‌نشده';
}

function fell({ rate, interval, copies }: Fall, { kind }: Measure): string {
  const [size, low, high] = [rate, ...interval].map((value) =>
    kind === 'score' ? number(value, 2) : number(value * 100),
  );
  const doubt = copies ? 'با پاسخی یکسان در همهٔ تکرارها' : `با بازهٔ ۹۵٪ از ${low} تا ${high}`;
  return `${size}${kind === 'score' ? '' : ' واحد درصد'} افت کرد، ${doubt}`;
}

export function caseSentence(finding: Finding & { rule: 'case' }, mention: Mention): string {
  const { cases = [], effect } = finding;
  const listed = (figures: (result: CaseResult, index: number) => string): string =>
    list(
      cases.map(
        (result, index) => `${mention(result)} (${figures(result, index)}${result.risk === 'high' ? '؛ پرخطر' : ''})`,
      ),
    );
  const count = `${number(cases.length)} مورد`;
  if (!('falls' in finding)) {
    if (finding.kind === 'strict') return `سیاست سخت‌گیرانه: ${count} بدتر شد: ${listed(format.tallies)}.`;
    const passing = ({ candidate }: CaseResult): string =>
      `قبول در ${number(candidate.passes)} از ${number(candidate.trials)}`;
    return `افزوده و ناموفق، ${count}: ${listed(passing)}. ایراد را درست کنید، یا مورد را تأیید کنید.`;
  }
  const { kind, measure, falls, remedy } = finding;
  const ofPass = measure.kind === 'pass';
  const figures = (result: CaseResult, index: number): string =>
    [ofPass ? format.tallies(result) : [], fell(falls[index] as Fall, measure)].flat().join('؛ ');
  const which = `${count}${ofPass ? '' : `، در ${measureName(measure)}`}: ${listed(figures)}.`;
  if (kind === 'confirmed') return `افتِ ثابت‌شده در ${which}`;
  if (kind === 'edited') return `ویرایش شده و اکنون بدتر است، ${which} ${AFTER_AN_EDIT}`;
  const doubt =
    effect === 'block' ? 'پرخطر است، بدتر شده و از آن رفع شک نشد' : 'بدتر شده، ولی آزمایش‌ها آن را از نوسان جدا نمی‌کنند';
  return `${doubt}، ${which} ${REMEDIES[remedy]}`;
}

export function groupSentence(finding: Finding & { rule: 'suite' | 'slice' }, mention: Mention): string {
  const { kind, measure, slice, fall, remedy, cases = [] } = finding;
  const where = slice ? `در برشِ ${name(slice)}` : kind === 'edited' ? 'در موردهای ویرایش‌شده' : 'در کل مجموعه';
  const figures = `${measureName(measure)} ${fell(fall, measure)}.${cases.length > 0 ? ` اول این‌ها را ببینید: ${list(cases.map(mention))}.` : ''}`;
  if (kind === 'confirmed') return `افتِ ثابت‌شده ${where}: ${figures}`;
  if (kind === 'strict') return `سیاست سخت‌گیرانه: ${figures}`;
  if (kind === 'edited') return `${where} بدتر شده، و شاید علتش ویرایش‌ها باشد: ${figures} ${AFTER_AN_EDIT}`;
  return `${where} بدتر شده، ولی آزمایش‌ها آن را از نوسان جدا نمی‌کنند: ${figures} ${REMEDIES[remedy]}`;
}
