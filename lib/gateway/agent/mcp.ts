// Tools from MCP servers, through the official SDK.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/sdk/client/index.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { InputError, messageOf } from '../../core/errors.ts';
import { asObject, asObjects, asString, type JsonObject, leaves, tryJson } from '../../core/json.ts';
import type { Child } from '../../core/process/child.ts';
import { withoutSecrets } from '../../core/secrets.ts';
import type { McpOptions, McpServer } from '../../wire/options.ts';
import type { ToolAnswer } from './tools.ts';

/** Time to write out its state once its input has ended. */
const GRACE_MS = 2000;
/** A server that goes on beyond this is giving the same pages again. */
const MAX_PAGES = 100;
/** The SDK's codes for a server that went away, and for one that did not answer in time. */
const NO_ANSWER = [-32_000, -32_001];

export type StartServer = (owner: string, words: readonly string[], env: McpServer['env']) => Promise<Child>;

export function listServers({ enabled = true, server, servers = [] }: McpOptions = {}): McpServer[] {
  return enabled ? [...(server ? [server] : []), ...servers] : [];
}

/** Empty for a server that is reached by its address. */
export function serverWords({ command, args = [], path }: McpServer): string[] {
  const script = path ? [path.endsWith('.py') ? 'python3' : process.execPath, path] : [];
  return [...(command ? [command] : script), ...args].map(String);
}

function describeServer(server: McpServer): string {
  return `The MCP server "${server.name ?? server.url?.replace(/\?.*|(?<=\/\/)[^/]*@/g, '') ?? server.path ?? serverWords(server).join(' ')}"`;
}

async function overHttp({ url = '', headers: given, auth }: McpServer): Promise<Transport> {
  const address = new URL(url);
  const headers = { ...given };
  const { type, token, username, password, value, api_key, placement, keyName = 'X-API-Key' } = asObject(auth);
  if (type === 'bearer') headers.Authorization = `Bearer ${token}`;
  if (type === 'basic') headers.Authorization = `Basic ${Buffer.from(`${username}:${password}`).toString('base64')}`;
  if (type === 'api_key' && placement === 'query') address.searchParams.set(String(keyName), String(value ?? api_key));
  else if (type === 'api_key') headers[String(keyName)] = String(value ?? api_key);
  const Http = /\/sse\/?$/.test(address.pathname)
    ? (await import('@modelcontextprotocol/sdk/client/sse.js')).SSEClientTransport
    : (await import('@modelcontextprotocol/sdk/client/streamableHttp.js')).StreamableHTTPClientTransport;
  return new Http(address, { requestInit: { headers } });
}

/** The SDK's transport for clients starts a process that could outlive a kill. That for servers takes any two streams. */
async function overPipes({ process: { stdout, stdin }, ended }: Child): Promise<Transport> {
  const { StdioServerTransport } = await import('@modelcontextprotocol/sdk/server/stdio.js');
  const transport = new StdioServerTransport(stdout, stdin);
  void ended.then(() => transport.close());
  return transport;
}

function contentText(part: JsonObject): string {
  const { text, uri } = { ...part, ...asObject(part.resource) };
  return asString(text) ?? `[${[part.type, uri].filter(Boolean).join(' ')}]`;
}

function readResult({ content, structuredContent, isError }: JsonObject): ToolAnswer {
  const parts = asObjects(content);
  const inText = parts.map(contentText).join('\n');
  // Most servers repeat a structured result as text. Where the text is only a summary, the model gets both.
  const isRepeated =
    tryJson(inText) !== undefined || leaves(structuredContent ?? []).every((leaf) => inText.includes(String(leaf)));
  const both = { ...(inText && { text: inText }), ...asObject(structuredContent) };
  const value =
    structuredContent === undefined || (inText && isRepeated) || parts.some(({ data }) => data) ? inText : both;
  return {
    value: isError ? { error: inText || structuredContent || 'the tool failed' } : value,
    pictures: parts.flatMap(({ type, mimeType, data }) => (type === 'image' ? `data:${mimeType};base64,${data}` : [])),
  };
}

export class McpConnection {
  /** By the name that a model is given, in the shape of the provider's `tools`. */
  readonly tools = new Map<string, { ownName: string; declared: JsonObject }>();
  /** Why it stopped answering, when it did. */
  fault: string | undefined;
  readonly #name: string;
  readonly #client: Client;
  readonly #options: McpOptions;
  readonly #child: Child | undefined;

  private constructor(name: string, client: Client, options: McpOptions, child: Child | undefined) {
    this.#name = name;
    this.#client = client;
    this.#options = options;
    this.#child = child;
    void child?.ended.then((ending) => {
      this.fault ??= child.report(`${name} ${ending ?? 'ended'}.`);
    });
  }

  static async open(server: McpServer, options: McpOptions, start: StartServer): Promise<McpConnection> {
    const name = describeServer(server);
    if ([server.command, server.path, server.url].filter(Boolean).length !== 1)
      throw new InputError('Each server under "mcp" needs one of "command", "path" and "url".');
    // The SDK takes a fifth of a second to load, so it is loaded only for a suite that has a server.
    const { Client } = await import('@modelcontextprotocol/sdk/client/index.js');
    const child = server.url ? undefined : await start(name, serverWords(server), server.env);
    const connection = new McpConnection(name, new Client({ name: 'promptfoo-avalai', version: '1' }), options, child);
    try {
      await connection.#connect(await (child ? overPipes(child) : overHttp(server)));
      return connection;
    } catch (error) {
      const why = await connection.#explain(error);
      await connection.close();
      throw new InputError(`${why} It did not start, so no model was called.`);
    }
  }

  async #connect(transport: Transport): Promise<void> {
    const { timeout, pingOnConnect } = this.#options;
    await this.#client.connect(transport, { timeout });
    if (pingOnConnect) await this.#client.ping({ timeout });
    let cursor: string | undefined;
    for (let page = 0; page === 0 || cursor; page++) {
      if (page === MAX_PAGES) throw new Error(`its list of tools has over ${MAX_PAGES} pages`);
      const listed = await this.#client.listTools({ cursor }, { timeout });
      cursor = listed.nextCursor;
      for (const { name: ownName, description, inputSchema: parameters } of listed.tools) {
        // MCP allows dots and slashes in a name, and the vendors do not.
        const name = ownName.replace(/[^\w-]/g, '_');
        this.tools.set(name, { ownName, declared: { type: 'function', name, description, parameters } });
      }
    }
  }

  async #explain(error: unknown): Promise<string> {
    // A dying server's pipes close a moment before its last words are heard.
    await Promise.race([this.#child?.ended, sleep(GRACE_MS / 10)]);
    const sentence = `${this.#name} did not answer: ${messageOf(asObject(error).cause ?? error)}.`;
    return this.fault ?? this.#child?.report(sentence) ?? withoutSecrets(sentence);
  }

  async call(name: string, args: unknown, signal?: AbortSignal): Promise<ToolAnswer> {
    const { timeout, resetTimeoutOnProgress, maxTotalTimeout } = this.#options;
    const request = { name: this.tools.get(name)?.ownName ?? name, arguments: asObject(args) };
    const onprogress = resetTimeoutOnProgress ? (): void => {} : undefined;
    try {
      // The SDK never takes its listener off a signal, so each call gets one of its own.
      const options = {
        timeout,
        resetTimeoutOnProgress,
        maxTotalTimeout,
        onprogress,
        signal: signal && AbortSignal.any([signal]),
      };
      return readResult(await this.#client.callTool(request, undefined, options));
    } catch (error) {
      const { name: kind, code } = asObject(error);
      const isDown = kind !== 'McpError' || (NO_ANSWER.includes(Number(code)) && /closed|time/i.test(messageOf(error)));
      if (isDown) this.fault ??= await this.#explain(error);
      throw error;
    }
  }

  async close(): Promise<void> {
    const child = this.#child;
    child?.process.stdin.end();
    const timer = setTimeout(() => child?.kill(), GRACE_MS);
    await child?.ended;
    clearTimeout(timer);
    await this.#client.close();
  }
}
