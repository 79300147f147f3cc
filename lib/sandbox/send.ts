// Writes the sandbox's replies, whole or broken.
import type { ServerResponse } from 'node:http';
import { messageOf } from '../core/errors.ts';
import { asObject, isObject } from '../core/json.ts';
import { ERROR_FAULTS, type Fault, Refused } from './faults.ts';
import type { Addressed } from './wires/table.ts';

export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

export function sendRefusal(response: ServerResponse, error: unknown, id: string, { path, wire }: Addressed): void {
  const { refusal } = error instanceof Refused ? error : new Refused(500, 'internal_server_error', messageOf(error));
  const { status, code, message, param = null } = refusal;
  const type = status === 401 ? 'invalid_request_error' : code;
  const body = path.startsWith('/user/')
    ? { error: status === 401 ? 'unauthorized' : code, message }
    : { error: { message, type, param, code, request_id: id } };
  sendJson(response, status, wire?.error?.(refusal) ?? body);
}

export function sendStream(
  response: ServerResponse,
  events: unknown[],
  { wire, asList }: Addressed,
  fault?: Fault,
): void {
  const [code, message] = ['provider_server_error', 'The upstream provider failed.'];
  const error = wire?.error?.({ status: 500, code, message }) ?? { type: 'error', error: { code, message } };
  const start = events.slice(0, Math.min(2, events.length - 1));
  const sent = fault === 'cut' ? start : fault === 'stream-error' ? [...start, error] : events;
  if (asList) sendJson(response, 200, sent);
  else sendEvents(response, sent);
}

function sendEvents(response: ServerResponse, events: unknown[]): void {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const event of events) {
    const { type } = asObject(event);
    response.write(`${type ? `event: ${type}\n` : ''}data: ${isObject(event) ? JSON.stringify(event) : event}\n\n`);
  }
  response.end();
}

/** True when the fault took the place of a reply. */
export function breakTransport(response: ServerResponse, fault: Fault | undefined, key: string): boolean {
  if (fault === 'rate-limit') response.setHeader('retry-after', '1');
  if (fault && fault in ERROR_FAULTS) {
    const [status, code] = ERROR_FAULTS[fault as keyof typeof ERROR_FAULTS];
    throw new Refused(status, code, status === 401 ? `The key ${key} is not valid.` : `Simulated fault: ${fault}.`);
  }
  if (fault === 'user-api-error') throw new Refused(500, 'internal_error', 'Simulated fault.');
  if (fault === 'user-api-limit') throw new Refused(429, 'rate_limit_exceeded', 'Simulated fault.');
  if (fault === 'html-502')
    response.writeHead(502, { 'content-type': 'text/html' }).end('<html><body><h1>502 Bad Gateway</h1></body></html>');
  if (fault === 'empty') sendJson(response, 200, { choices: [] });
  if (fault === 'reset') response.socket?.resetAndDestroy();
  return ['html-502', 'empty', 'reset', 'hang', 'user-api-hang'].includes(fault ?? '');
}
