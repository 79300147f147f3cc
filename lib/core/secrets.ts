import { isObject, mapValues } from './json.ts';

const SECRET_NAME =
  /(^|[_-]|api|access|auth|private|session)(key|token)$|secret|password|authorization|cookie|credentials?$/i;
/** A shorter value is too likely to be an ordinary word. */
const SHORTEST_SECRET = 8;
const MASK = '[hidden]';

/** Gives a function that takes out of a text the value of any variable whose name says that it is a secret. */
export function secretMasker(): (text: string) => string {
  const secrets = Object.entries(process.env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET ? value : [],
  );
  return (text) => secrets.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
}

export function withoutSecrets(text: string): string {
  return secretMasker()(text);
}

/** The value without the text of any field whose name says that it is a secret. */
export function withoutSecretFields(value: unknown, name = ''): unknown {
  if (typeof value === 'string') return SECRET_NAME.test(name) ? MASK : value;
  if (Array.isArray(value)) return value.map((entry) => withoutSecretFields(entry));
  return isObject(value) ? mapValues(value, withoutSecretFields) : value;
}
