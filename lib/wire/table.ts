import { chatRoute } from './chat.ts';
import { geminiRoute } from './gemini.ts';
import { messagesRoute } from './messages.ts';
import { responsesRoute } from './responses.ts';
import type { Route } from './route.ts';

/** Every route that answers prompts, by the name that rubrics and `metadata.route` use. */
const TABLE = {
  chat: chatRoute,
  responses: responsesRoute,
  messages: messagesRoute,
  gemini: geminiRoute,
};

export type RouteName = keyof typeof TABLE;

export const ROUTES: Record<RouteName, Route> = TABLE;
