// LangGraph's agent from the tests of real clients, unchanged, on the real model.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { installPython, PYTHON } from '../../test/clients/install.mjs';
import { PROMPTFOO, ROOT, table } from '../tools.mjs';
import { project } from './project.mjs';
import { withServer } from './server.mjs';
import { MAIN_VERSION, ours } from './task.mjs';

const TRIALS = 10;
const ORDERS = { 7: 'Tabriz', 12: 'Shiraz', 305: 'Mashhad' };
const SHOP = `import sys

MODEL, STREAM, QUESTION = sys.argv[1], False, sys.stdin.read()
INSTRUCTIONS = "You help a shop's customers. Look an order up, then answer in one short sentence."
ORDERS = {${Object.entries(ORDERS).map(([order, city]) => `${order}: "${city}"`)}}


def find_order(order_id: int) -> str:
    """Says where an order is."""
    return ORDERS.get(order_id, "No such order.")
`;
const VERSIONS = {
  Unchanged: SHOP,
  'The tool is rewritten, to the same effect': SHOP.replace(
    'ORDERS.get(order_id, "No such order.")',
    'ORDERS[order_id] if order_id in ORDERS else "No such order."',
  ),
  'The tool loses orders above 99': SHOP.replace('get(order_id', 'get(order_id % 100'),
};

const suite = {
  prompts: ['Where is my order {{order}}?'],
  providers: [
    {
      id: 'package:promptfoo-avalai:App',
      config: {
        command: [PYTHON, 'agent.py', `openai:${MAIN_VERSION.config.model}`],
        env: { PYTHONPATH: join(ROOT, 'test/clients/guard') },
      },
    },
  ],
  tests: Object.entries(ORDERS).map(([order, city]) => ({
    vars: { order },
    metadata: { case_id: `order-${order}` },
    assert: [
      ours('trajectory', { calls: [{ name: 'find_order', arguments: { order_id: Number(order) } }] }),
      ours('text', { contains: city }),
    ],
  })),
  // The server answers one call at a time.
  evaluateOptions: { maxConcurrency: 2 },
  metadata: { gate: { minPassRate: 0 } },
};

async function passesOf(user) {
  await user.node(PROMPTFOO, 'eval', '-c', 'suite.json', '--repeat', `${TRIALS}`, '-o', 'run.json');
  const rows = user.read('run.json').results.results;
  return Object.keys(ORDERS).map((order) => rows.filter((row) => row.success && row.vars.order === order).length);
}

await withServer(async (url) => {
  installPython();
  const agent = readFileSync(join(ROOT, 'test/clients/agents/with_langgraph.py'), 'utf8');
  const user = project(url, { 'suite.json': suite, 'agent.py': agent, 'shop.py': SHOP });
  const rows = [];
  for (const [name, shop] of Object.entries(VERSIONS)) {
    user.write({ 'shop.py': shop });
    const { verdict, reasons, spend } = await user.check();
    rows.push([name, (await passesOf(user)).join(', '), verdict, spend.calls]);
    console.error(`${rows.at(-1).join('; ')}. ${reasons.join(' ')}`);
  }
  table("check --against main, on LangGraph's agent and the real model", [
    ['', `passes in ${TRIALS} other trials of each case`, 'verdict', 'calls'],
    ...rows,
  ]);
});
