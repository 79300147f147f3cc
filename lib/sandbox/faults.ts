export interface HttpFault {
  status: number;
  code: string;
  message: string;
  param?: string;
}

export class Refused extends Error {
  readonly refusal: HttpFault;

  constructor(status: number, code: string, message: string, param?: string) {
    super(message);
    this.refusal = { status, code, message, param };
  }
}

/** Faults that are an error reply: the status and the code. */
export const ERROR_FAULTS = {
  'bad-key': [401, 'invalid_api_key'],
  'rate-limit': [429, 'rate_limit_exceeded'],
  'rate-limit-bare': [429, 'rate_limit_exceeded'],
  'no-credit': [429, 'quota_exceeded'],
  'low-credit': [429, 'insufficient_quota'],
  'low-tier': [403, 'insufficient_tier'],
  'model-denied': [403, 'model_access_denied'],
  'model-limited': [403, 'model_access_limited'],
  blocked: [400, 'content_policy_violation'],
  'server-error': [500, 'internal_server_error'],
  overloaded: [503, 'model_overloaded'],
} as const;

const TRANSPORT_FAULTS = ['html-502', 'reset', 'hang', 'cut', 'stream-error', 'empty'] as const;
const REPLY_FAULTS = [
  'truncated',
  'filtered',
  'refusal',
  'cost-number',
  'no-cost',
  'null-details',
  'tier-ignored',
] as const;
const USER_API_FAULTS = ['user-api-error', 'user-api-limit', 'user-api-hang'] as const;

export type Fault =
  keyof typeof ERROR_FAULTS | (typeof TRANSPORT_FAULTS | typeof REPLY_FAULTS | typeof USER_API_FAULTS)[number];

export const FAULTS = [
  ...Object.keys(ERROR_FAULTS),
  ...TRANSPORT_FAULTS,
  ...REPLY_FAULTS,
  ...USER_API_FAULTS,
] as Fault[];
