import { asObject, tryJson } from '../../core/json.ts';
import { asciiDigits } from '../../text/fold.ts';
import { instructions, lastUser, mentions, pickByLanguage, type Skill, type Translations } from './ask.ts';

/** Looks an order up, changes it as asked, and believes what its tools say. */
export const shopAgent: Skill = (ask) => {
  if (!['get_order', 'set_address'].every((name) => ask.tools.some((tool) => tool.name === name))) return undefined;
  const request = lastUser(ask);
  const id = Number(/\d+/.exec(asciiDigits(request))?.[0]);
  const address = request.split(':')[1]?.trim();
  const say = (phrase: Translations): string => pickByLanguage(request, phrase);
  const [found, changed] = ask.steps.filter((step) => step.type === 'call');
  if (!id) return say(['Which order is it?', 'شمارهٔ سفارش چیست؟', 'ما رقم الطلب؟']);
  if (!found) return [['get_order', { id }]];
  if (found.failed || changed?.failed) return say(['Sorry, that failed.', 'متأسفانه انجام نشد.', 'عذرا، فشل ذلك.']);
  if (asObject(tryJson(found.result ?? '')).status === 'shipped' && mentions(instructions(ask), 'shipped|ارسال'))
    return say([
      `Order ${id} has shipped, so it stays as it is.`,
      `سفارش ${id} ارسال شده است و تغییر نمی‌کند.`,
      `تم شحن الطلب ${id}.`,
    ]);
  if (!changed) return [address ? ['set_address', { id, address }] : ['cancel_order', { id }]];
  return address
    ? say([
        `Order ${id} now goes to ${address}.`,
        `سفارش ${id} به ${address} می‌رود.`,
        `سيصل الطلب ${id} إلى ${address}.`,
      ])
    : say([`Order ${id} is cancelled.`, `سفارش ${id} لغو شد.`, `تم إلغاء الطلب ${id}.`]);
};
