// No default export: it would hide these from Promptfoo.
export { budget } from './assertions/budget.ts';
export { json } from './assertions/json.ts';
export { judge } from './assertions/judge.ts';
export { retrieval } from './assertions/retrieval.ts';
export { safety } from './assertions/safety.ts';
export { text } from './assertions/text.ts';
export { trajectory } from './assertions/trajectory.ts';
export { casesFrom } from './lib/promptfoo/plugin/cases.ts';
export { App } from './providers/app.ts';
export { Chat } from './providers/chat.ts';
export { Embedding } from './providers/embedding.ts';
export { Gemini } from './providers/gemini.ts';
export { Messages } from './providers/messages.ts';
export { Replay } from './providers/replay.ts';
export { Responses } from './providers/responses.ts';
