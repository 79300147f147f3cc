import { ValidationErrorsIBAN, validateIBAN } from 'ibantools';

export function passesLuhn(digits: string): boolean {
  // Every second digit from the right is doubled, and a result of two digits counts as their sum.
  const weighted = [...digits].reverse().map((digit, index) => Number(digit) * (1 + (index % 2)));
  return weighted.reduce((total, value) => total + (value > 9 ? value - 9 : value), 0) % 10 === 0;
}

/** A country's own check of the account number is left out: an IBAN that fails only that still names its owner. */
export function passesIban(iban: string): boolean {
  return validateIBAN(iban).errorCodes.every((code) => code === ValidationErrorsIBAN.WrongAccountBankBranchChecksum);
}

export function passesNationalCode(digits: string): boolean {
  const remainder =
    [...digits.slice(0, 9)].reduce((total, digit, index) => total + Number(digit) * (10 - index), 0) % 11;
  return new Set(digits).size > 1 && Number(digits[9]) === (remainder < 2 ? remainder : 11 - remainder);
}
