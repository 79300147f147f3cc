import { chatRoute } from './chat.ts';
import { responsesRoute } from './responses.ts';
import type { Route } from './route.ts';

/** Every route that answers prompts, by the name that rubrics and `metadata.route` use. */
export const ROUTES = {
  chat: chatRoute,
  responses: responsesRoute,
} satisfies Record<string, Route>;

export type RouteName = keyof typeof ROUTES;
