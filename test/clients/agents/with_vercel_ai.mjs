// Run as `with_vercel_ai.mjs PROVIDER:MODEL [stream]`, with the question on standard input.
import { text } from 'node:stream/consumers';
import { anthropic } from '@ai-sdk/anthropic';
import { createGoogle } from '@ai-sdk/google';
import { openai } from '@ai-sdk/openai';
import { createProviderRegistry, generateText, isStepCount, streamText, tool } from 'ai';
import { z } from 'zod';

// This provider reads no variable for its address, so any program that uses a gateway has to pass one.
const google = createGoogle({ baseURL: process.env.GEMINI_API_BASE });
const [model, mode] = process.argv.slice(2);

const request = {
  model: createProviderRegistry({ openai, anthropic, google }).languageModel(model),
  instructions: "You help a shop's customers. Look an order up before you say where it is.",
  prompt: await text(process.stdin),
  stopWhen: isStepCount(5),
  tools: {
    find_order: tool({
      description: 'Says where an order is.',
      inputSchema: z.object({ order_id: z.number().int() }),
      execute: async ({ order_id }) => `سفارش ${order_id} در تبریز است`,
    }),
  },
};

if (mode === 'stream') for await (const piece of streamText(request).textStream) process.stdout.write(piece);
else console.log((await generateText(request)).text);
