import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { App } from '../../index.ts';
import { ROOT } from './project.ts';

export const APPS = join(ROOT, 'test/apps');

/** What a small program starts with: its `input`, and `ask`, which gives a model's message without the slow start of `fetch`. */
export const PRELUDE = `const input = await (await import('node:stream/consumers')).text(process.stdin);
const post = (body) => fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
  method: 'POST',
  headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ model: 'old', ...body }),
});
const ask = async (content, ...more) => {
  const { request } = process.getBuiltinModule('node:http');
  const headers = { authorization: 'Bearer ' + process.env.OPENAI_API_KEY };
  const reply = await new Promise((resolve, reject) =>
    request(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers }, resolve)
      .on('error', reject)
      .end(JSON.stringify({ model: 'old', messages: [{ role: 'user', content }, ...more] })),
  );
  return JSON.parse(Buffer.concat(await reply.toArray())).choices[0].message;
};
`;

export const script = (source) => [process.execPath, '--input-type=module', '-e', PRELUDE + source];

/** An App with a key of its own, so that no test inherits another's rate budget or stop. */
export function app({ url }, config, key = `aa-${randomUUID()}`) {
  const provider = new App({ config: { apiBaseUrl: url, ...config }, env: { AVALAI_API_KEY: key } });
  onTestFinished(() => provider.cleanup());
  return provider;
}
