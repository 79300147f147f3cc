import { once } from 'node:events';
import { createServer as createHttp } from 'node:http';
import { join } from 'node:path';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Chat, Gemini, Messages, Responses } from '../index.ts';
import { createServer } from './apps/mcp-server.mjs';
import { chatBody, connect, gateway, sandbox } from './support/gateway.ts';
import { assertion, jsonl, project, provider, ROOT, suite, useRealProcesses } from './support/project.ts';
import { repository } from './support/repository.ts';

const NOTES = join(ROOT, 'test/apps/mcp-server.mjs');
const FILESYSTEM = join(ROOT, 'node_modules/@modelcontextprotocol/server-filesystem/dist/index.js');

/** A model that makes these calls at once, and then answers. */
const caller =
  (...calls) =>
  ({ body }) => {
    const tool_calls = calls.map(([name, args = {}], id) => ({
      id: `${id}`,
      function: { name, arguments: JSON.stringify(args) },
    }));
    return body.messages.some(({ role }) => role === 'tool') ? 'yes' : { body: chatBody({ tool_calls }) };
  };
const resultsOf = ({ metadata }) => metadata.transcript.steps.flatMap(({ result }) => result ?? []);

function served(Provider, server, config) {
  const made = connect(Provider, server, config);
  onTestFinished(() => made.cleanup());
  return made;
}

test('paged tools, errors, structured results and scripted faults all go through the one loop', async () => {
  vi.stubEnv('AVALAI_API_KEY', 'aa-a-key-in-the-shell');
  const server = await gateway(caller(['refuse'], ['count'], ['variables'], ['draw'], ['count', { text: 1 }]));
  const chat = served(Chat, server, {
    mcp: { enabled: true, server: { path: NOTES, env: { OWN: 7 } }, exclude_tools: ['die'] },
  });
  const context = { vars: {}, test: { metadata: { tool_results: { draw: [{ error: 'busy' }] } } } };
  const [first, second] = [await chat.callApi('q', context), await chat.callApi('q', context)];
  expect(server.requests[0].body.tools.map((tool) => tool.function.name)).toEqual([
    'notes_save',
    'refuse',
    'count',
    'draw',
    'variables',
  ]);
  expect(resultsOf(first)).toEqual([
    '{"error":"not allowed"}',
    '{"text":"Found some.","count":3}',
    expect.stringMatching(/^\[\d+,null,"7"\]$/),
    '{"error":"busy"}',
    expect.stringContaining('must be string'),
  ]);
  // With no fixture, one process serves every trial.
  expect(resultsOf(second)).toEqual(resultsOf(first));
});

test.each([
  ['Chat', Chat, '"image_url":{"url":"data:image/png;base64,AAAA"}'],
  ['Responses', Responses, '"type":"input_image","image_url":"data:image/png;base64,AAAA"'],
  ['Messages', Messages, '"media_type":"image/png","data":"AAAA"'],
  ['Gemini', Gemini, '"inlineData":{"mimeType":"image/png","data":"AAAA"}'],
])("on %s, the model is shown a tool's picture, from a server over HTTP", async (name, Provider, part) => {
  const keys = [];
  const http = createHttp(async (request, response) => {
    keys.push(request.headers.authorization);
    const transport = new StreamableHTTPServerTransport({});
    await createServer().connect(transport);
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => http.close().closeAllConnections());
  const server = await sandbox();
  const mcp = {
    server: { url: `http://127.0.0.1:${http.address().port}/mcp`, auth: { type: 'bearer', token: 't' } },
    tools: ['draw'],
  };
  const model = name === 'Messages' ? 'claude-sonnet-5-5' : name === 'Gemini' ? 'gemini-3.8-flash' : 'gpt-5.5';
  const response = await served(Provider, server, { mcp, model }).callApi('Draw it');
  expect([response.error, resultsOf(response), [...new Set(keys)]]).toEqual([undefined, ['[image]'], ['Bearer t']]);
  expect(JSON.stringify(server.requests[1])).toContain(part);
  expect(response.metadata.sent.requests).toHaveLength(1);
});

test('a server that dies makes its trial an error, and is started again for the next', async () => {
  const server = await gateway((request, index) => caller([index === 0 ? 'die' : 'count'])(request));
  const chat = served(Chat, server, { mcp: { server: { name: 'notes', path: NOTES } } });
  expect(await chat.callApi('q')).toMatchObject({
    error: expect.stringMatching(/"notes" exited with code 3.*out of ink/s),
    cost: 0.002,
  });
  expect((await chat.callApi('q')).output).toBe('yes');
});

const both = (config) => ['production', 'candidate'].map((label) => provider('Chat', label, { model: 'm', ...config }));
const rows = jsonl([{ case_id: 'a', q: 'a' }]);

test.each([
  [{ server: { command: 'no-such-program' } }, /cannot start "no-such-program"/],
  [{ server: { command: 'node', args: ['-e', 'throw new Error("no database")'] } }, /exited with code 1.*no database/s],
  [{ server: { command: 'node', args: ['-e', 'setInterval(Date, 99)'] }, timeout: 300 }, /did not answer.*timed out/],
  [{ server: { url: 'http://127.0.0.1:9/mcp' } }, /did not answer/],
  [{ server: { path: NOTES }, exclude_tools: ['dye'] }, /"dye", which no server has/],
  [{ servers: [{ path: NOTES }, { path: NOTES }] }, /Two tools are named "notes_save"/],
  [{ enabled: true }, /names no server/],
])('%j is refused before any call', async (mcp, message) => {
  const server = await gateway(() => 'yes');
  const run = await project({ 'suite.yaml': suite({ providers: both({ mcp }) }), 'rows.jsonl': rows }, server).cli([
    'check',
    'suite.yaml',
  ]);
  expect([run.code, server.requests.length]).toEqual([2, 0]);
  expect(run.all).toMatch(message);
});

test("the filesystem server works in each trial's copy, also when it is given the fixture's own path", async () => {
  useRealProcesses();
  const server = await gateway(
    caller(['edit_file', { path: 'order.txt', edits: [{ oldText: 'paid', newText: 'لغو شد' }] }]),
  );
  const config = (folder) => ({
    model: 'm',
    fixture: 'shop',
    mcp: { enabled: true, server: { command: 'node', args: [FILESYSTEM, folder] } },
    inspect: ['cat', 'shop/order.txt'],
  });
  const checks = [
    assertion('text', { of: 'state', equals: 'لغو شد' }),
    assertion('trajectory', { calls: 'edit_file', only: ['edit_file'], recovers: true }),
  ];
  const providers = [
    provider('Chat', 'production', config('shop')),
    provider('Chat', 'candidate', config('$AVALAI_EVAL_FIXTURE')),
  ];
  const user = project(
    {
      'suite.yaml': suite({ providers, defaultTest: { assert: checks } }),
      'rows.jsonl': rows,
      'shop/order.txt': 'paid',
    },
    server,
  );
  const run = await user.evaluate('suite.yaml', ['--no-cache', '--repeat', '2']);
  expect(run.rows.map(({ success, error }) => error ?? success)).toEqual([true, true, true, true]);
  expect(user.read('shop/order.txt')).toBe('paid');
});

test("a tool's new description shows under what changed", async () => {
  const source = (description) => `process.env.DESCRIPTION = '${description}';
    const { createServer } = await import(${JSON.stringify(NOTES)});
    const { StdioServerTransport } = await import(${JSON.stringify(join(ROOT, 'node_modules/@modelcontextprotocol/sdk/dist/esm/server/stdio.js'))});
    await createServer().connect(new StdioServerTransport());`;
  const desk = (temperature) =>
    suite({
      providers: [
        provider('Chat', 'desk', {
          model: 'm',
          temperature,
          mcp: { server: { path: 'server.mjs' }, tools: ['count'] },
        }),
      ],
    });
  const { user } = await repository(
    { 'suite.yaml': desk(0), 'server.mjs': source('Counts orders.') },
    caller(['count']),
  );
  user.write('server.mjs', source('Counts apples.'));
  user.write('suite.yaml', desk(1));
  const { changes, verdict } = (await user.cli(['check', 'suite.yaml', '--against', 'main', '--json'])).json();
  expect(verdict).toBe('pass');
  expect(changes).toContainEqual(
    expect.objectContaining({ kind: 'tool', name: 'count', after: expect.stringContaining('apples') }),
  );
});
