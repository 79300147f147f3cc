// Stands in for node:child_process in lib/checkout/git.ts. A check asks git some 25 questions, and a worker is so
// large that it takes ten times as long to start a program. So a small process starts the real git for it.
import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { promisify } from 'node:util';

const STARTER = `process.on('message', ({ id, program, args, options, input }) => {
  const reply = (error, stdout, stderr) => process.send({ id, message: error?.message, stdout, stderr });
  require('node:child_process').execFile(program, args, options, reply).stdin?.on('error', () => {}).end(input);
});`;
const starter = spawn(process.execPath, ['-e', STARTER], {
  stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  serialization: 'advanced',
  cwd: import.meta.dirname,
  env: {},
});
const waiting = new Map();
let count = 0;
starter.unref();
starter.on('message', ({ id, message, ...said }) => {
  const reply = waiting.get(id);
  waiting.delete(id);
  if (message === undefined) reply.resolve(said);
  else reply.reject(Object.assign(new Error(message), said));
});
starter.channel.unref();

export function execFile() {}

execFile[promisify.custom] = (program, args, { cwd, ...options }) => {
  const [id, reply] = [count++, Promise.withResolvers()];
  waiting.set(id, reply);
  const stdin = {
    on: () => stdin,
    end: (input) => starter.send({ id, program, args, options: { ...options, cwd: resolve(cwd) }, input }),
  };
  return Object.assign(reply.promise, { child: { stdin } });
};
