// State and tools that others wrote: a server made with MCP's Python SDK, and PostgreSQL.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, globSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { script } from '../support/app.ts';
import { chatBody, gateway } from '../support/gateway.ts';
import { assertion, jsonl, project, provider, ROOT, suite, useRealProcesses } from '../support/project.ts';
import { GUARD } from './clients.ts';
import { PYTHON } from './install.mjs';

const ID = '1234567890123456789';
const [INITDB] = globSync('/usr/lib/postgresql/*/bin/initdb');

test("a server of the Python SDK's gets a long id whole, and its state is graded", async () => {
  useRealProcesses();
  const server = await gateway(({ body }) => {
    if (body.messages.length > 1) return 'yes';
    const id = body.model === 'old' ? ID : '7';
    const call = { name: 'cancel', arguments: `{"id": ${id}, "day": "2027-03-16", "reason": "دیر رسید"}` };
    return { body: chatBody({ tool_calls: [{ id: 'c', function: call }] }) };
  });
  const config = {
    fixture: 'shop',
    inspect: ['cat', 'shop/orders.json'],
    mcp: {
      server: {
        command: PYTHON,
        args: [join(import.meta.dirname, 'agents/orders_server.py')],
        env: { PYTHONPATH: GUARD },
      },
    },
  };
  const desk = suite({
    providers: [
      provider('Chat', 'production', { model: 'old', ...config }),
      provider('Chat', 'candidate', { model: 'new', ...config }),
    ],
    defaultTest: { assert: [assertion('json', { of: 'state', fields: { [ID]: 'دیر رسید' } })] },
  });
  const user = project(
    { 'suite.yaml': desk, 'rows.jsonl': jsonl([{ q: 'a' }]), 'shop/orders.json': { [ID]: 'paid' } },
    server,
  );
  const { rows } = await user.evaluate();
  expect(rows.map(({ success, response }) => [success, response.metadata.transcript.steps[1]])).toMatchObject([
    [true, { result: expect.stringContaining(ID) }],
    [false, { failed: true }],
  ]);
});

test.skipIf(!INITDB)("the manual's PostgreSQL example gives each trial a database, and leaves none", async () => {
  useRealProcesses();
  // A socket's path must be short, and PostgreSQL refuses to run as root.
  const folder = mkdtempSync('/tmp/pg-');
  chmodSync(folder, 0o777);
  const owner = { cwd: folder, ...(process.getuid() === 0 && { uid: 65_534, gid: 65_534 }) };
  execFileSync(INITDB, ['-D', 'data', '-U', 'shop', '-A', 'trust', '--no-sync'], owner);
  const postgres = spawn(join(dirname(INITDB), 'postgres'), ['-D', 'data', '-k', folder, '-h', '', '-F'], {
    ...owner,
    stdio: 'ignore',
  });
  onTestFinished(async () => {
    postgres.kill('SIGINT');
    await once(postgres, 'exit');
    rmSync(folder, { recursive: true });
  });
  const env = { PGHOST: folder, PGUSER: 'shop', PATH: `${dirname(INITDB)}:${process.env.PATH}` };
  const sql = (database, query) =>
    execFileSync('psql', ['-d', database, '-Atc', query], { env, stdio: 'pipe' }).toString().trim();
  await expect.poll(() => sql('postgres', 'SELECT 1'), { timeout: 60_000 }).toBe('1');
  sql('postgres', 'CREATE DATABASE shop');
  sql('shop', "CREATE TABLE orders AS SELECT 1 AS id, 'paid' AS status");

  const shown = /```yaml\n(providers:.*?)```/s.exec(readFileSync(join(ROOT, 'docs/state.md'), 'utf8'))[1];
  const [{ config }] = parse(shown).providers;
  const cancels = (status) =>
    script(`await ask(input);
      (await import('node:child_process')).execFileSync('psql', ['-c', "UPDATE orders SET status = '${status}' WHERE status = 'paid'"]);
      console.log('It is cancelled.');`);
  const desk = suite({
    providers: [
      provider('App', 'production', { ...config, command: cancels('cancelled') }),
      provider('App', 'candidate', { ...config, command: cancels('paid') }),
    ],
    defaultTest: { assert: [assertion('json', { of: 'state', fields: { 1: 'cancelled' } })] },
  });
  const user = project(
    { 'suite.yaml': desk, 'rows.jsonl': jsonl([{ case_id: 'a', q: 'a' }]) },
    await gateway(() => 'yes'),
  );
  const { verdict, cases } = (await user.cli(['check', 'suite.yaml', '--json'], { env })).json();
  expect([verdict, cases[0].state]).toEqual(['block', [{ field: '1', baseline: 'cancelled', candidate: 'paid' }]]);
  expect([sql('postgres', 'SELECT count(*) FROM pg_database'), sql('shop', 'SELECT status FROM orders')]).toEqual([
    '4',
    'paid',
  ]);
});
