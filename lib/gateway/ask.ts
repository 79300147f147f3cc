import type { JsonObject } from '../core/json.ts';
import type { Stop } from '../model/transcript.ts';
import type { Environment } from '../wire/options.ts';
import type { Settings } from '../wire/route.ts';
import { ROUTES, type RouteName } from '../wire/table.ts';
import { readUsage } from '../wire/usage.ts';
import { runConversation } from './agent/loop.ts';
import { GatewayClient } from './client.ts';

export interface ModelAnswer {
  text: string;
  stop: Stop;
  attempts: number;
  usd?: number;
  requestId?: string;
  simulated?: boolean;
}

export interface Caller {
  /** Where the calls go. */
  baseUrl: string;
  ask(messages: JsonObject[], format: JsonObject): Promise<ModelAnswer>;
}

/** Single questions to one model, through the same pacing and retries as the providers. */
export function callerFor(settings: Settings & { route?: RouteName }, env: Environment): Caller {
  const client = new GatewayClient(settings, env);
  const route = ROUTES[settings.route ?? 'chat'];
  return {
    baseUrl: client.connection.baseUrl,
    async ask(messages, response_format) {
      const { text, transcript, exchanges, fault } = await runConversation({
        route,
        settings: { ...settings, response_format, maxSteps: 1 },
        messages,
        send: (request) => client.send(route, request),
        runTool: async (call) => call,
      });
      if (fault && fault.kind !== 'blocked') throw fault;
      const [exchange] = exchanges;
      const usd = exchange && readUsage(exchange.body, settings.prices).usd;
      return {
        text,
        stop: transcript.stop,
        attempts: exchange?.attempts ?? 1,
        usd,
        requestId: exchange?.requestId,
        simulated: exchange?.simulated,
      };
    },
  };
}
