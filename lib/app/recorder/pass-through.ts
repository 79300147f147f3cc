// For a program in real use: each call goes out at once, and once, as it would with no recorder.
import type { Connection } from '../../gateway/connection.ts';
import { readReply } from '../../gateway/read-reply.ts';
import { errorHeaders, sdkFault } from '../../gateway/sdk.ts';
import { gatewayHeaders } from '../../wire/proxy.ts';
import type { Sender } from './recorder.ts';

function readRequestId(headers: Headers | undefined): string | undefined {
  return (headers && gatewayHeaders(headers).get('avalai-request-id')) ?? undefined;
}

export function passThrough(connection: Connection): Sender {
  return {
    connection,
    triesOnce: true,
    async send(endpoint, request, signal, transport) {
      const [model, started] = [String(request.model), performance.now()];
      try {
        const response = await transport.post(signal);
        const { body, endedAt } = await readReply(response, endpoint, request, { ...connection, model });
        const [requestId, latencyMs] = [readRequestId(response.headers), Math.round(endedAt - started)];
        return { body, requestId, latencyMs, waitMs: 0, attempts: 1, failedRequestIds: [] };
      } catch (error) {
        const requestId = readRequestId(errorHeaders(error));
        throw Object.assign(sdkFault(error, connection, model), { requestIds: requestId ? [requestId] : [] });
      }
    },
  };
}
