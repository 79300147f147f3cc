import { join } from 'node:path';
import { sandboxEnvironment } from '../../dist/lib/sandbox/environment.js';
import { PYTHON } from './install.mjs';
import { PRICES } from './server.ts';

const [GPT, CLAUDE, GEMINI] = ['gpt-5.5', 'claude-sonnet-4-6', 'gemini-3.8-flash'];
const [CHAT, RESPONSES, MESSAGES, GENERATE] = ['/v1/chat/completions', '/v1/responses', '/v1/messages', '/v1beta/'];

/** Each agent, the model as its client names it, and the route that its calls should reach. */
const AGENTS = [
  ['with_openai_chat.py', GPT, CHAT],
  ['with_openai_responses.py', GPT, RESPONSES],
  ['with_anthropic.py', CLAUDE, MESSAGES],
  ['with_google_genai.py', GEMINI, GENERATE],
  ['with_langgraph.py', `openai:${GPT}`, CHAT],
  ['with_openai_agents.py', GPT, RESPONSES],
  ['with_pydantic_ai.py', `openai:${GPT}`, RESPONSES],
  ['with_pydantic_ai.py', `anthropic:${CLAUDE}`, MESSAGES],
  ['with_pydantic_ai.py', `google:${GEMINI}`, GENERATE],
  ['with_litellm.py', 'openai/gpt-4.1', CHAT],
  ['with_litellm.py', `anthropic/${CLAUDE}`, MESSAGES],
  ['with_litellm.py', `gemini/${GEMINI}`, GENERATE],
  ['with_vercel_ai.mjs', `openai:${GPT}`, RESPONSES],
  ['with_vercel_ai.mjs', `anthropic:${CLAUDE}`, MESSAGES],
  ['with_vercel_ai.mjs', `google:${GEMINI}`, GENERATE],
];

export const QUESTION = 'سفارش ۷ من کجاست؟';

export const CLIENTS = AGENTS.flatMap(([file, model, route]) =>
  ['plain', 'stream'].map((mode) => ({
    name: `${file} ${model} ${mode}`,
    model: model.replace(/.*[:/]/, ''),
    route,
    // Pydantic AI asks Anthropic for so many tokens that the SDK insists on a stream.
    stream: mode === 'stream' || (file === 'with_pydantic_ai.py' && route === MESSAGES),
    hasGatewayCost: route === CHAT || route === RESPONSES,
  })),
);

export const GUARD = join(import.meta.dirname, 'guard');

/** An App whose prompt names the agent on its first line, so that one run of a suite can hold them all. */
export function appConfig(guardLog) {
  const start = 'read -r agent; case $agent in *.py*) exec "$0" $agent;; *) exec "$1" $agent;; esac';
  const { NODE_OPTIONS } = sandboxEnvironment('');
  return {
    command: ['sh', '-c', start, PYTHON, process.execPath],
    cwd: join(import.meta.dirname, 'agents'),
    env: { PYTHONPATH: GUARD, GUARD_LOG: guardLog, NODE_OPTIONS },
    prices: PRICES,
  };
}
