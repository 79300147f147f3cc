// An MCP server for the tests: over stdio, or over HTTP through `createServer`. It lists one tool on each page.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const said = (text) => ({ content: [{ type: 'text', text }] });
const TOOLS = {
  'notes.save': ({ text }) => {
    writeFileSync(join(process.env.AVALAI_EVAL_FIXTURE, 'note.txt'), text);
    return said('saved');
  },
  refuse: () => ({ ...said('not allowed'), isError: true }),
  count: () => ({ ...said('Found some.'), structuredContent: { count: 3 } }),
  draw: () => ({ content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] }),
  variables: () => said(JSON.stringify([process.pid, process.env.AVALAI_API_KEY, process.env.OWN])),
  die: () => {
    console.error('Error: out of ink');
    process.exit(3);
  },
};

export function createServer() {
  const server = new Server({ name: 'notes', version: '1' }, { capabilities: { tools: {} } });
  const names = Object.keys(TOOLS);
  server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
    const page = Number(params?.cursor ?? 0);
    const inputSchema = { type: 'object', properties: { text: { type: 'string', format: 'prose' } } };
    const tools = [{ name: names[page], description: process.env.DESCRIPTION ?? 'A tool.', inputSchema }];
    return { tools, nextCursor: page + 1 < names.length ? String(page + 1) : undefined };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => TOOLS[params.name](params.arguments));
  return server;
}

if (process.argv[1] === import.meta.filename) {
  if (process.env.STARTS) appendFileSync(process.env.STARTS, `${process.pid}\n`);
  await createServer().connect(new StdioServerTransport());
}
