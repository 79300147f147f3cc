// Preloaded with --import. Promptfoo calls home even with its telemetry off, and has no switch for that.
import { Socket } from 'node:net';

const LOOPBACK = /^(127(\.\d+){3}|localhost|::1)$/;
const connect = Socket.prototype.connect as (this: Socket, ...args: unknown[]) => Socket;

function readHost(args: unknown[]): string {
  // net.connect passes its arguments already normalised, in a list.
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  const host = typeof first === 'object' && first !== null ? (first.path ? undefined : first.host) : second;
  return typeof host === 'string' ? host : 'localhost';
}

// Every TCP and TLS connection comes through here before its name is looked up.
Socket.prototype.connect = function (this: Socket, ...args: unknown[]): Socket {
  const host = readHost(args);
  if (LOOPBACK.test(host)) return connect.apply(this, args);
  process.nextTick(() =>
    this.destroy(new Error(`Only loopback connections are allowed here, so ${host} was refused.`)),
  );
  return this;
};
