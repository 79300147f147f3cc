// Values that are known by the words before them, in a sentence or as a field's name.
import type { TextRange } from '../calculations.ts';
import { passesIban, passesLuhn, passesNationalCode } from './check-digits.ts';
import { type PersonalValue, type Rule, STAND_IN } from './kinds.ts';
import { plainView } from './plain.ts';
import { compact, digits, iranianPhone, WIDE_GAP } from './shapes.ts';

/** In these lists a space stands for any way to join two words, and a Persian word may end in "my" or "your". */
const label = (words: string): string =>
  `(?<![a-zء-ی])(?:${words.replaceAll(' ', '[ _\\u200C-]?')})(?:s|\\u200C?(?:ام|م|ی|ت|تان|تون))?(?![a-zء-ی])`;

const PHONE = label(
  '(?:tele|cell )?phone|mobile|cell|tel|msisdn|whatsapp|contact n(?:o|umber)|my number|موبایل|تلفن|همراه|تماس|(?:ال)?(?:هاتف|جوال)|شماره (?:ام|من)|شمارم',
);
const NATIONAL_CODE = label(
  'national (?:id|code|n(?:o|umber))|(?:[ck]ode? |shomare )?mell?i(?: code)?|nid|ssn|(?:کد|شماره|کارت) ملی|رقم الهویة|الرقم الوطنی',
);
const CARD = label('card|pan|(?:شماره )?کارت|(?:ال)?بطاق[ةت]');
const IBAN = label('iban|sh[ae]ba|شبا|(?:ال)?[آا]یبان');
const ACCOUNT = label('account n(?:o|umber)|شماره حساب|رقم الحساب');
const CARD_CODE = label('cv[vc] 2|cv[vc]|security code|سی وی وی(?: 2| دو| تو)?');
const PASSWORD = label(
  'pass (?:word|code|phrase)|passwd|pwd|pin|otp|رمز(?: عبور| ورود| اول| دوم| پویا| کارت)?|گذر واژه|پسورد|کلمه عبور|کلمة (?:المرور|السر)',
);
const KEY = label(
  '(?:api|secret|private|access) key|secret|(?:access|refresh|auth|session|api|bot) token|authorization',
);
const POSTAL_CODE = label('post(?:al)? code|zip(?: code)?|کد پستی|الرمز البریدی');
const ADDRESS = label('address(?: line)?|street|آدرس|ادرس|نشانی');
const PERSON = 'customer|user|client|patient|passenger|recipient|receiver|sender|buyer|contact|holder|father';
const NAME = label(
  `(?!username)(?:first|last|full|given|family|middle|sur|cardholder|${PERSON}) name|(?:نام و )?نام (?:خانوادگی|کامل|مشتری|گیرنده|پدر)|الاسم الکامل`,
);
const REFERENCE = label(
  'order|ord|invoice|inv|tracking|ticket|transaction|reference|ref|receipt|request|serial|sku|item|product|payment|booking|reservation|created(?: at)?|commit|version|amount|price|total|balance|time|timestamp|date|سفارش|فاکتور|پیگیری|رهگیری|تراکنش|مرجع|مرسوله|قبض|سریال|کالا|محصول|مبلغ|قیمت|موجودی|(?:ال)?(?:طلب|فاتورة|مبلغ)',
);

/** What may stand between a label and its value, as in `phone number is "` or `کد ملی من: `. */
const LINK = `(?:[ \\u200C_"'«*:=#.()[-]|(?:numbers?|num|no|code|ids?|is|was|من|بنده|شما|ثابت|منزل|هست|است|هو)(?![a-zء-ی])){0,12}`;
/** A few words with no number among them. */
const NEAR = '[^\\d\\n\\0]{0,40}';
const END = '(?![A-Za-z\\d]|[.,]\\d)';
const CURRENCY = /^[ \u200C]?(?:ریال|تومان|تومن|دلار|درهم|(?:rials?|tomans?|irr|irt|usd|dollars?)\b)/i;
const AFTER_REFERENCE = new RegExp(`(?:${REFERENCE}${LINK}|[$€£])$`, 'i');
const NUMBER_LABEL = new RegExp([PHONE, NATIONAL_CODE, CARD, IBAN].join('|'), 'i');
const LOOK_BACK = 60;

/** `reference` is an order number, an amount or the like. */
export type Called = 'personal' | 'reference' | 'nothing';

/** What the words around a number call it. A number in groups is written as personal ones are. */
export function calledIn(plain: string, { start, end }: TextRange): Called {
  if (!/^\d+$/.test(plain.slice(start, end))) return 'personal';
  const before = plain.slice(Math.max(0, start - LOOK_BACK), start).replace(/^[\s\S]*[\d\0]/, '');
  if (NUMBER_LABEL.test(before)) return 'personal';
  const isAmount = plain[start] !== '0' && CURRENCY.test(plain.slice(end, end + 10));
  return isAmount || AFTER_REFERENCE.test(before) ? 'reference' : 'nothing';
}

const after = (name: string, link: string, value: string): RegExp =>
  new RegExp(`${name}${link}(?<value>${value})`, 'gi');

function nationalCode(text: string): PersonalValue {
  // A spreadsheet or a field of numbers drops the zeros that a code starts with.
  const value = compact(text).padStart(10, '0');
  return { kind: 'NATIONAL_CODE', value, doubtful: !passesNationalCode(value) };
}

/** "Mobile" names a thing for sale too, so a round number after it is a price. */
function phone(text: string, { input, index, 0: whole }: RegExpExecArray): PersonalValue | undefined {
  const [number, end] = [compact(text), index + whole.length];
  const isDate = /^\d{4}([-/.])\d\d\1\d\d/.test(text);
  if (isDate || /0000$|^\d{5}000$/.test(number) || CURRENCY.test(input.slice(end, end + 10))) return undefined;
  return /^9\d{9}$/.test(number) ? iranianPhone(text) : { kind: 'PHONE', value: number, doubtful: true };
}

/** For the numbers that their form alone did not give away. */
export const LABELLED_NUMBERS: Rule[] = [
  {
    pattern: after(IBAN, LINK, `(?:IR${WIDE_GAP})?\\d${digits('23', WIDE_GAP)}${END}`),
    read(text) {
      const value = `IR${compact(text).slice(-24)}`;
      return { kind: 'IBAN', value, doubtful: !passesIban(value) };
    },
  },
  {
    pattern: after(CARD, LINK, `\\d${digits('15', WIDE_GAP)}${END}`),
    read: (text) => ({ kind: 'CARD', value: compact(text), doubtful: !passesLuhn(compact(text)) }),
  },
  { pattern: after(NATIONAL_CODE, LINK, `\\d${digits('7,9', WIDE_GAP)}${END}`), read: nationalCode },
  {
    pattern: after(NATIONAL_CODE, NEAR, `\\d{8,9}${END}`),
    read: (text) => [nationalCode(text)].find(({ doubtful }) => !doubtful),
  },
  { pattern: after(PHONE, NEAR, `9${digits('9')}${END}`), read: phone },
  { pattern: after(label('شماره'), '[: \\u200C]{0,3}', `9${digits('9')}${END}`), read: phone },
  { pattern: after(PHONE, LINK, `\\+?\\d${digits('7,13')}${END}`), read: phone },
  {
    pattern: after(ACCOUNT, LINK, `\\d${digits('7,19')}${END}`),
    read: (text) => ({ kind: 'ACCOUNT', value: compact(text), doubtful: true }),
  },
  {
    pattern: after(POSTAL_CODE, LINK, `\\d{5}(?:[- ]?\\d{4,5})?${END}`),
    read: (text) => ({ kind: 'ADDRESS', value: compact(text), doubtful: true }),
  },
  { pattern: after(CARD_CODE, LINK, `\\d{3,4}${END}`), read: (value) => ({ kind: 'CARD_CODE', value }) },
];

const isToken = (text: string): boolean => /^(?=.*\d)(?=.*[a-z])[\w.~+/=-]{16,}$/i.test(text);
const ending = (name: string): RegExp => new RegExp(`(?:${name})$`, 'i');
const [PASSWORD_FIELD, KEY_FIELD] = [ending(`${PASSWORD}(?: confirm(?:ation)?| repeat)?`), ending(KEY)];
const [NAME_FIELD, ADDRESS_FIELD] = [ending(`${NAME}|^[fl]name`), ending(`${ADDRESS}|^addr`)];
/** Such a field holds a setting or a machine's address. */
const IMPERSONAL =
  /^(?:is|has|forgot|reset|change|show|need)s? |\b(?:ip|ipv|mac|web|wallet|server|host|e ?mail) address/;
/** A template's variable, no value, or one that is hidden already. */
const PLACEHOLDER = /\{\{|\$\{|^[^\p{L}\p{N}]*$|^\[?(?:redacted|true|false|null|none)\]?$/iu;

/** A field's name as lower-case words. */
export function fieldWords(name: string): string {
  const { plain } = plainView(name.replace(/([a-z])([A-Z])/g, '$1 $2'));
  return plain
    .toLowerCase()
    .replace(/\P{L}+/gu, ' ')
    .trim();
}

/** The value of a field that is personal whatever it holds. `field` is in words. */
export function readField(field: string, text: string): PersonalValue | undefined {
  const value = text.trim();
  if (IMPERSONAL.test(field) || PLACEHOLDER.test(value) || STAND_IN.exec(value)?.[0] === value) return undefined;
  if (PASSWORD_FIELD.test(field)) return value.length >= 4 ? { kind: 'PASSWORD', value } : undefined;
  if (KEY_FIELD.test(field)) return isToken(value) ? { kind: 'KEY', value } : undefined;
  if (NAME_FIELD.test(field)) return { kind: 'NAME', value, doubtful: true };
  return ADDRESS_FIELD.test(field) ? { kind: 'ADDRESS', value, doubtful: true } : undefined;
}

const STREET = /خیابان|کوچه|بلوار|میدان|پلاک|شارع|\b(?:street|st|road|rd|avenue|ave|drive|lane|blvd)\b/i;
const COLON = '[* \\u200C]{0,3}:[* \\u200C]{0,4}';

export const LABELLED_WORDS: Rule[] = [
  // A field in JSON that is cut short or stands in a sentence, or in a dump of Python's or JavaScript's.
  {
    pattern:
      /(?<![\p{L}\w-])(?<field>[\p{L}\w\u200C-]{2,40})["']? ?[:=] ?(?<mark>["'])(?<value>(?:(?!\k<mark>)[^\n…\0]){1,300})(?=\k<mark>|[…\0]|$)/gu,
    read: (text, { groups }) => readField(fieldWords(groups?.field ?? ''), text),
  },
  // A field in a URL, or in the id of a test that is named by its variables.
  {
    pattern: /(?<![\p{L}\w-])(?<field>[\p{L}\w\u200C-]{2,40})=(?<value>[\p{L}\d][^\n&,;"'…\0]{0,100})/gu,
    read: (text, { groups }) => readField(fieldWords(groups?.field ?? ''), text),
  },
  // In a sentence a password is told from a word by a digit in it, and "4-digit" is none.
  {
    pattern: after(
      PASSWORD,
      LINK,
      '(?<![-_.])(?![\\d.]{1,2}-[a-z\\d]+\\b)[\\wء-ی][\\wء-ی!@$%^*+=./-]{2,62}[\\w!@$%^+=]',
    ),
    read: (value) => (/\d/.test(value) ? { kind: 'PASSWORD', value } : undefined),
  },
  {
    pattern: after(KEY, LINK, '(?<=[ "\'=:])\\w[\\w.~+/=-]{14,}[\\w=]'),
    read: (value) => (isToken(value) ? { kind: 'KEY', value } : undefined),
  },
  {
    pattern: after(ADDRESS, `(?: من| منزل| شما)?${COLON}`, '[a-z\\dء-ی][^\\n"\\0]{4,200}'),
    read: (value) => (STREET.test(value) ? { kind: 'ADDRESS', value, doubtful: true } : undefined),
  },
  {
    pattern: after(
      `(?:${NAME}|${label('نام')})`,
      COLON,
      '[a-zء-ی]{2,20}(?:[ \\u200C][a-zء-ی]{2,20}){0,3}(?= *(?:[\\n,،;؛.|-]|$))',
    ),
    read: (value) => ({ kind: 'NAME', value, doubtful: true }),
  },
];
