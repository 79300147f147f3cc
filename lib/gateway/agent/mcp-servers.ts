// The MCP servers of one provider: which of them its trials share, and which tools they give.
import { InputError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/json.ts';
import { suggest } from '../../core/nearest.ts';
import type { McpOptions, McpServer } from '../../wire/options.ts';
import { listServers, McpConnection, type StartServer } from './mcp.ts';

export interface ServedTools {
  declared: JsonObject[];
  /** By the tool's name. */
  servers: ReadonlyMap<string, McpConnection>;
}

function chooseTools(
  connections: readonly McpConnection[],
  options: McpOptions,
  taken: readonly unknown[],
): ServedTools {
  const { tools: only, exclude_tools: excluded = [] } = options;
  const all = connections.flatMap((server) => [...server.tools].map(([name, tool]) => ({ ...tool, name, server })));
  const names = all.map(({ ownName }) => ownName);
  // A misspelt name would leave a tool in reach that was meant to be kept from the model.
  const unknown = connections.length > 0 && [...(only ?? []), ...excluded].find((name) => !names.includes(name));
  if (unknown)
    throw new InputError(`"mcp" names the tool "${unknown}", which no server has. ${suggest(unknown, names)}`);
  const chosen = all.filter(({ ownName }) => (only?.includes(ownName) ?? true) && !excluded.includes(ownName));
  const twice = chosen.find(
    ({ name }, at) => taken.includes(name) || chosen.findIndex((other) => other.name === name) < at,
  );
  if (twice)
    throw new InputError(`Two tools are named "${twice.name}". Rename one, or list it in "mcp.exclude_tools".`);
  if (connections.length > 0 && chosen.length === 0) throw new InputError('The servers under "mcp" give no tool.');
  return {
    declared: chosen.map(({ declared }) => declared),
    servers: new Map(chosen.map(({ name, server }) => [name, server])),
  };
}

export class McpServers {
  readonly #options: McpOptions;
  /** Each trial starts its own servers, apart from those that have an address. */
  readonly #perTrial: boolean;
  readonly #shared = new Map<McpServer, Promise<McpConnection>>();

  constructor(options: McpOptions | undefined, perTrial: boolean) {
    if (options && options.enabled !== false && listServers(options).length === 0)
      throw new InputError('"mcp" names no server. Give it "server" or "servers", or set "enabled: false".');
    this.#options = options ?? {};
    this.#perTrial = perTrial;
  }

  /** `taken` are the names of the provider's other tools. It also gives the fault of a server that stopped answering. */
  async use<T>(
    start: StartServer,
    taken: readonly unknown[],
    work: (tools: ServedTools) => Promise<T>,
  ): Promise<[T, string | undefined]> {
    const [connections, own]: [McpConnection[], McpConnection[]] = [[], []];
    try {
      for (const server of listServers(this.#options)) {
        const isOwn = this.#perTrial && !server.url;
        const connection = await (isOwn
          ? McpConnection.open(server, this.#options, start)
          : this.#share(server, start));
        connections.push(connection);
        if (isOwn) own.push(connection);
      }
      const result = await work(chooseTools(connections, this.#options, taken));
      return [result, connections.find(({ fault }) => fault)?.fault];
    } finally {
      await Promise.all(own.map((connection) => connection.close()));
    }
  }

  /** A server that has stopped answering is started again. */
  #share(server: McpServer, start: StartServer): Promise<McpConnection> {
    const next = async (known: Promise<McpConnection> | undefined): Promise<McpConnection> => {
      const connection = await known?.catch(() => undefined);
      if (connection && !connection.fault) return connection;
      await connection?.close();
      return McpConnection.open(server, this.#options, start);
    };
    const connection = next(this.#shared.get(server));
    this.#shared.set(server, connection);
    return connection;
  }

  async close(): Promise<void> {
    const shared = [...this.#shared.values()];
    this.#shared.clear();
    await Promise.allSettled(shared.map(async (connection) => (await connection).close()));
  }
}
