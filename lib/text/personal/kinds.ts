import type { TextRange } from '../calculations.ts';

export const PERSONAL_NAMES = {
  KEY: 'an API key',
  EMAIL: 'an e-mail address',
  IBAN: 'an IBAN',
  ACCOUNT: 'a bank account number',
  CARD: 'a bank card number',
  CARD_CODE: "a card's security code",
  PHONE: 'a phone number',
  NATIONAL_CODE: 'a national code',
  PASSWORD: 'a password',
  NAME: "a person's name",
  ADDRESS: 'a postal address',
} as const;

export type PersonalKind = keyof typeof PERSONAL_NAMES;

export interface PersonalValue {
  kind: PersonalKind;
  /** The same for every way of writing one value. */
  value: string;
  /** It may be harmless, as a shop's address or a number with wrong check digits is. It is replaced, and fails nothing. */
  doubtful?: boolean;
}

export type PersonalMatch = PersonalValue & TextRange;

/** One way to find a value. The value ends the match, and is its group `value` where something must come before it. */
export interface Rule {
  pattern: RegExp;
  /** Undefined when the text only has the right form. */
  read(written: string, match: RegExpExecArray): PersonalValue | undefined;
  /** An order number or an amount can have this form by chance. */
  byChance?: true;
}

export const STAND_IN = new RegExp(`<(?:${Object.keys(PERSONAL_NAMES).join('|')})(?:_\\d+)?>`);
