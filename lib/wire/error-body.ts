import { asNumber, asObject, asObjects, asString } from '../core/json.ts';

/** The error in a reply or in an event of a stream, wherever its sender puts it. */
export function errorIn(body: unknown): unknown {
  // Gemini refuses a request for a stream with a list of one error.
  if (Array.isArray(body)) return body.map(errorIn).find(Boolean);
  const { error, message, type, object, choices } = asObject(body);
  // The User API's errors are flat: `error` is the code, and the message stands beside it.
  if (error && typeof error === 'string' && message) return { code: error, message };
  if (error) return error;
  return type === 'error' || object === 'error' ? body : asObjects(choices)[0]?.error || undefined;
}

/** Vendors' names for errors, in lower case and without underscores. The first match decides. */
const STATUS_OF_NAME: [name: RegExp, status: number][] = [
  [/servererror|overloaded|unavailable|timeout/, 500],
  [/ratelimit|resourceexhausted/, 429],
  [/authentication|^unauth/, 401],
  [/^permission|^forbidden/, 403],
  [/^(resource)?notfound/, 404],
  [/^(invalid|unsupported|badrequest|unprocessable)|image|toolarge|toolong/, 400],
];

function statusOfName(name: unknown): number | undefined {
  const plain = asString(name)?.toLowerCase().replaceAll('_', '') ?? '';
  return STATUS_OF_NAME.find(([pattern]) => pattern.test(plain))?.[1];
}

/** The HTTP status that an error inside a 200 or a stream would have had by itself, when it shows one. */
export function impliedStatus(error: unknown): number | undefined {
  const { code, status, status_code, type } = asObject(error);
  const stated = [code, status, status_code].map(asNumber).find((value = 0) => value >= 400 && value < 600);
  return stated ?? statusOfName(code) ?? statusOfName(type) ?? statusOfName(status);
}
