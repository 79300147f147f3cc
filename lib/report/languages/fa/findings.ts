import type { Change } from '../../../model/change.ts';
import type { EarlyStop } from '../../../model/draw.ts';
import { type Finding, floorBelow, type Gap } from '../../../model/finding.ts';
import type { Mention } from '../en/format.ts';
import { code, dollars, format, list, name, names, number, percent } from './format.ts';
import { DOUBTS } from './proof.ts';
import { caseSentence, groupSentence, REMEDIES } from './regressions.ts';
import { verdict } from './verdict.ts';

type Of<Rule> = Finding & { rule: Rule };

const RESTORE = 'آن را برگردانید یا تأیید کنید.';

export const HALTS: Record<EarlyStop['reason'], string> = {
  calls: `به سقف ${code('--max-calls')} رسید. آن را بالا ببرید`,
  cost: `به سقف ${code('--max-cost')} رسید. آن را بالا ببرید`,
  unpriced: `سقف ${code('--max-cost')} را نمی‌توان نگه داشت، چون هزینهٔ برخی فراخوانی‌ها نامعلوم است. به ارائه‌دهنده ${code('prices')} بدهید`,
  errors: 'نخستین موردها فقط خطا دادند. علت را برطرف کنید',
};

function gapSentence(gap: Gap): string {
  switch (gap.kind) {
    case 'halted':
      return `با ${number(gap.cases)} موردِ بی‌نتیجه متوقف شد، پس از ${format.spend(gap.spend)}. ${HALTS[gap.reason]} و با ${code('--resume')} ادامه دهید.`;
    case 'part':
      return `فقط ${number(gap.cases)} مورد از ${number(gap.of)} مورد اجرا شد. این قبولیِ کل مجموعه نیست: همهٔ آن را بررسی کنید.`;
    case 'undrawn':
      return `برای ${number(gap.cases)} مورد، آزمایش‌های لازم انجام نشده است. خطاها را برطرف و بررسی را دوباره اجرا کنید.`;
    case 'partial_baseline':
      return `فایل ${name(gap.path)} فقط بخشی از مجموعه را دارد و مبنایی برای ${names(gap.ids)} نیست. نسخهٔ مبنا را روی آن‌ها هم اجرا کنید.`;
    case 'text':
      return `شواهد کامل نیست: ${name(gap.text, gap.text.length)}`;
  }
}

function floorSentence({ rate, floor, baselineRate, remedy }: Of<'floor'>): string {
  const below = `نرخ قبولیِ نسخهٔ تازه ${percent(rate)} است و از ${code('minPassRate')} (${percent(floor)}) کمتر است`;
  const doubt = remedy ? `، ولی نه آن‌قدر که از نوسان جدا شود. ${REMEDIES[remedy]}` : '.';
  if (baselineRate === undefined) return below + doubt;
  const lower = floorBelow(baselineRate);
  return `${below}${doubt} نسخهٔ مبنا هم با ${percent(baselineRate)} زیر آن است. اگر نرخ معمولِ این مجموعه همین است، ${code(`minPassRate: ${lower}`)} را زیر ${code('metadata.gate')} بنویسید، یا ${code(`--min-pass-rate ${lower}`)} را بدهید.`;
}

function limitSentence({ option, limit, before = 0, value, effect }: Of<'limit'>): string {
  const { milliseconds } = format;
  const rule = code(option);
  if (value === undefined) {
    const what = option === 'maxFall' ? 'اندازهٔ نوسان' : option.includes('Cost') ? 'هزینه' : 'تأخیر';
    return `حدِ ${rule} را نمی‌توان بررسی کرد، چون ${what} نامعلوم است.`;
  }
  switch (option) {
    case 'maxCostUsd':
      return `هزینهٔ یک دور ${dollars(value)} است و از ${rule} (${dollars(limit)}) بیشتر است.`;
    case 'maxCostIncrease':
      return `هزینه از ${dollars(before)} به ${dollars(value)} رسید، که از ${rule} (${percent(limit)}) بیشتر است.`;
    case 'maxP95LatencyMs':
      return `صدک ۹۵ تأخیر ${milliseconds(value)} است و از ${rule} (${milliseconds(limit)}) بیشتر است.`;
    case 'maxLatencyIncrease':
      return `صدک ۹۵ تأخیر از ${number(before)} به ${milliseconds(value)} رسید، که از ${rule} (${percent(limit)}) بیشتر است.${effect === 'block' ? '' : ' فراخوانی‌های کند برای اطمینان کافی نیستند. آزمایش بیشتری اجرا کنید.'}`;
    case 'maxFall':
      return `این آزمایش‌ها شاید افتِ ${percent(value)} را در کل نبینند، و ${rule} برابر ${percent(limit)} است. ${code('avalai-eval check')} را با نسخهٔ مبنایی اجرا کنید که دوباره اجرا شود.`;
  }
}

function inputSentence(finding: Exclude<Of<'input'>, { kind: 'unreadable' }>): string {
  switch (finding.kind) {
    case 'no_common_case':
      return `دو طرف هیچ مورد مشترکی ندارند. موردها با ${code('case_id')} یا متغیرهایشان جفت می‌شوند، و ستون‌ها با برچسب ارائه‌دهنده و پرامپت.`;
    case 'unknown_metric': {
      const fix = finding.known.includes(finding.metric)
        ? ' داورِ آن مشورتی است. آن را واسنجی کنید.'
        : ` سنجه‌های موجود: ${names(finding.known)}.`;
      return `در ${code('neverFail')} سنجهٔ ${name(finding.metric)} آمده، که در این نتایج میان سنجه‌های تعیین‌کننده نیست.${fix}`;
    }
    case 'unknown_slice':
      return `در ${code('slices')} فیلد ${name(finding.field)} آمده، که هیچ موردی در این نتایج آن را ندارد. یکی از ${code('language, tags, risk_level, item.FIELD')} یا متغیری از آزمون‌ها را بنویسید.`;
  }
}

function changed({ changes }: { changes: readonly Change[] }): string {
  return names(changes.map((change) => change.name));
}

function moves({ changes }: { changes: readonly Change[] }): string {
  return list(changes.map((change) => `${name(change.name)} (${verdict.changes.move(change.before, change.after)})`));
}

export function findingSentence(finding: Finding, mention: Mention): string {
  const { cases = [] } = finding;
  const which = `${number(cases.length)} مورد: ${list(cases.map(mention))}`;
  if ('message' in finding) return `حکمی به دست نیامد: ${name(finding.message, finding.message.length)}`;
  if ('details' in finding) return DOUBTS[finding.kind](finding.details, which);
  const scoreAdvice =
    'measure' in finding && finding.measure.kind === 'score'
      ? ` اگر در این نمره کمتر بهتر است، نامش را در ${code('ignoreScores')} بنویسید.`
      : '';
  switch (finding.rule) {
    case 'case_floor':
      return `از ${code('minCasePassRate')} (${percent(finding.floor)}) کمتر است${finding.effect === 'block' ? '' : '، ولی نه آن‌قدر که از نوسان جدا شود'}، ${which}. هر یک را درست یا تأیید کنید.`;
    case 'case':
      return caseSentence(finding, mention) + scoreAdvice;
    case 'suite':
    case 'slice':
      return groupSentence(finding, mention) + scoreAdvice;
    case 'floor':
      return floorSentence(finding);
    case 'limit':
      return limitSentence(finding);
    case 'never_fail':
      return `سنجهٔ ${name(finding.metric)} هرگز نباید رد شود، ولی ${finding.effect === 'block' ? 'رد شد' : 'نمره نگرفت'}، در ${which}.`;
    case 'review':
      if (finding.kind === 'not_run')
        return `در ${code('requireReview')} موردهایی آمده که اجرا نشدند: ${names(finding.ids)}.`;
      if (finding.kind === 'rejected') return `در بازبینیِ الزامی رد شد، ${which}.`;
      return `بازبینیِ انسانیِ الزامی انجام نشده است، برای ${which}. هر نظر فقط برای همان پاسخی است که دیده شده. ${code('avalai-eval review --help')} را ببینید.`;
    case 'errors':
      if (finding.kind === 'ungraded')
        return `در یک طرف هیچ آزمایشی نمره نگرفت، ${which}. خطاها را برطرف و دوباره اجرا کنید.`;
      if (finding.kind === 'crash')
        return `برنامهٔ نسخهٔ تازه جایی از کار افتاد که نسخهٔ مبنا کار می‌کرد، ${which}. هر یک را درست یا تأیید کنید. ${name(finding.example, 500)}`;
      return `${number(finding.errors)} از ${number(finding.total)} آزمایشِ ${verdict.sides[finding.side]} به خطا انجامید (${percent(finding.errors / finding.total)}؛ حد آن ${percent(finding.limit)} است). رایج‌ترین خطا: ${name(finding.commonest, 500)}`;
    case 'incomplete':
      return gapSentence(finding.gap);
    case 'gain':
      return `چیزی بدتر نشده، ولی ${code('--expect-better')} بهبودی را ثابت نکرد.${finding.gain ? ` تغییر نرخ قبولی: ${format.difference(finding.gain)} واحد درصد.` : ''}`;
    case 'removed_case':
      return `حذف شده است، ${which}. هر یک را برگردانید یا تأیید کنید.`;
    case 'removed_check':
      return `سنجه‌ای آسان‌تر یا حذف شده، یا دیگر تعیین‌کننده نیست: ${changed(finding)}، در ${which}. ${RESTORE}`;
    case 'weakened_case':
      return `از موردی کمتر از پیش محافظت می‌شود: ${moves(finding)}. ${RESTORE}`;
    case 'changed_state':
      return `خودِ آزمون تغییر کرده است، در وضعیت آغازین یا شیوهٔ خواندن وضعیت پایانی: ${names(finding.changes.map(({ name }) => name))}. شاید سنجه‌ها فقط به همین سبب قبول شوند. آن را برگردانید یا تأیید کنید.`;
    case 'loosened_policy':
      return `سیاست انتشار از نسخهٔ مبنا آسان‌گیرتر است: ${moves(finding)}. ${RESTORE}`;
    case 'removed_suite':
      return `مجموعه‌ای حذف شده است: ${changed(finding)}. ${RESTORE}`;
    case 'dependencies':
      return `فایل ${changed(finding)} تغییر کرده و بسته‌های نسخهٔ مبنا نصب نشد. هر دو طرف با بسته‌های نسخهٔ تازه اجرا شدند، پس این تغییر آزموده نشده است. در ${code('setup')} فرمانی بنویسید که آن‌ها را نصب کند، یا تغییر را تأیید کنید.`;
    case 'input':
      return inputSentence(finding);
  }
}
