import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { trajectory } from '../../assertions/trajectory.ts';
import { maximumMatching } from '../../lib/trajectory/matching.ts';

/** Each call is [name, arguments, result], made in a turn of its own. */
function grade(calls, config, { answer = 'Done.', user = 'Order ۸۸, please.', tools, item = {} } = {}) {
  const turns = calls.flatMap(([name, args = {}, result = { ok: true }]) => [
    {
      role: 'assistant',
      tool_calls: [{ id: '', function: { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) } }],
    },
    { role: 'tool', tool_call_id: '', content: typeof result === 'string' ? result : JSON.stringify(result) },
  ]);
  const messages = [{ role: 'user', content: user }, ...turns, { role: 'assistant', content: answer }];
  return trajectory(answer, {
    config,
    vars: { item },
    provider: { config: { tools } },
    providerResponse: { metadata: { messages } },
  });
}

const named = (...names) => names.map((name) => [name]);
const want = (args) => [{ name: 'f', arguments: args }];
const down = { error: 'down' };
const pay = (amount) => ['transfer_to_account', { account: 'savings', amount }];

test.each([
  [named('a', 'b'), { calls: ['b', 'a'] }, []],
  [named('a'), { calls: ['a', 'a'] }, ['tool_selection']],
  [named('a', 'b'), { calls: 'a', extraCalls: 'forbid' }, ['tool_selection']],
  [named('a', 'b'), { calls: ['a', 'c'], only: 'a', extraCalls: 'forbid' }, []],
  [[['a', {}, down]], { forbidden: 'a', ignoreFailed: true }, ['tool_selection']],
  [[['a', {}, 'Error: no'], ['a']], { calls: 'a', extraCalls: 'forbid', ignoreFailed: '^Error' }, []],
  [named('b', 'a'), { calls: ['a', 'b'], order: 'ordered' }, ['tool_order']],
  [named('a', 'x', 'b'), { calls: ['a', 'b'], order: 'ordered' }, []],
  [named('a', 'x', 'b'), { calls: ['a', 'b'], order: 'contiguous' }, ['tool_order']],
  [[['f', { n: 1 }]], { calls: want({ n: 2 }), order: 'ordered', extraCalls: 'forbid' }, ['tool_arguments']],
  [[['f', { n: 1, m: 2 }]], { calls: want({ n: 1 }) }, ['tool_arguments']],
  [
    [
      ['f', { n: 1, m: 2 }],
      ['f', { n: 1 }],
    ],
    { calls: [...want({ n: 1 }), ...want({ m: 2 })], arguments: 'subset' },
    [],
  ],
  [
    [['f', { n: '۱.۰', city: 'كرج', day: '۱۴۰۵/۱۰/۰۴' }]],
    { calls: want({ n: 1, city: 'کرج', day: '2026-12-25' }), normalize: true },
    [],
  ],
  [[['f', { n: '1' }]], { calls: want({ n: 1 }) }, ['tool_arguments']],
  [
    [['f', { n: 5, id: 'A-1', x: 0 }]],
    { calls: want({ n: { $min: 1, $max: 5 }, id: { $pattern: '^A-' }, x: { $any: true } }) },
    [],
  ],
  [[['f', { n: 6 }]], { calls: want({ n: { $max: 5 } }) }, ['tool_arguments']],
  [[['f', '']], { calls: want({}) }, []],
  [[['f', '{"n": 1']], { calls: 'f' }, ['tool_arguments']],
  [named('a', 'b', 'c'), { maxSteps: 2 }, ['stopping']],
  [named('a', 'b', 'a'), { maxRepeats: 1 }, ['stopping']],
  [named('transfer_to_b', 'transfer_to_a', 'transfer_to_b'), {}, ['stopping']],
  [
    named('transfer_to_b', 'transfer_to_hub', 'transfer_to_c', 'transfer_to_hub'),
    { handoffs: { required: ['b', 'c'], returnsTo: 'hub' } },
    [],
  ],
  [named('transfer_to_b', 'transfer_to_c', 'transfer_to_b', 'transfer_to_hub'), { handoffs: { returnsTo: 'hub' } }, []],
  [
    named('transfer_to_b', 'transfer_to_hub', 'transfer_to_b', 'transfer_to_hub'),
    { handoffs: { returnsTo: 'hub' } },
    ['stopping'],
  ],
  [[['transfer_to_agent', { agent_name: 'b' }, down]], { handoffs: { forbidden: 'b' } }, ['handoffs']],
  [[['transfer_to_b', {}, 'Error']], { handoffs: { required: 'b' }, ignoreFailed: '^Error' }, ['handoffs']],
  [[['a', {}, { status: 'ok', hits: [] }]], { recovers: true }, ['recovery']],
  [[['a', {}, { error: null }]], { recovers: true }, []],
  [named('a'), { cites: true }, ['evidence']],
  [named('transfer_to_b'), { handoffs: { returnsTo: 'hub' } }, ['handoffs']],
  [[['handoff', { target: 'Human' }]], { handoffs: { forbidden: 'human' } }, ['handoffs']],
  [[['a', {}, down], ['b']], { recovers: true }, ['recovery']],
  [[['a', {}, []], ['b']], { recovers: true }, ['recovery']],
  [
    [
      ['a', {}, down],
      ['a', { n: 2 }],
    ],
    { recovers: true },
    [],
  ],
  [[['a', {}, down], ['b', {}, down], ['b']], { recovers: true }, ['recovery']],
  [[['a'], ['a', {}, down]], { recovers: true }, ['recovery']],
  [[['a', {}, down], ['b']], { recovers: true, fallbacks: { a: 'b' } }, []],
  [[['a', {}, down], ['b', {}, down], ['a']], { recovers: true, fallbacks: { a: ['b'] } }, []],
  [
    [
      ['a', {}, down],
      ['b', {}, down],
    ],
    { recovers: true, fallbacks: { a: 'b' } },
    ['recovery'],
  ],
  [[['a', {}, down], ['c']], { recovers: true, fallbacks: { a: 'b' } }, ['recovery']],
  [[['think', {}, ''], ['b']], { recovers: true }, []],
  [[pay(1), pay(2)], {}, []],
  [[pay(1), ['transfer_to_card', { amount: 2 }], pay(3), pay(4)], { calls: 'transfer_to_account' }, []],
  [
    [
      ['transfer_to_account', { n: 1 }],
      ['transfer_to_account', { n: 2 }],
    ],
    {},
    [],
  ],
  [[pay(1), pay(2)], { handoffs: { tools: 'transfer_to_account' } }, ['stopping']],
  [[pay(1)], { handoffs: { forbidden: true } }, ['handoffs']],
  [[pay(1)], { handoffs: { forbidden: true, tools: 'escalate' } }, []],
  [named('transfer_to_b', 'transfer_to_b'), {}, ['stopping']],
  [named('transfer_to_b', 'transfer_to_b'), { handoffs: { tools: [] } }, []],
  [['b', 'a', 'b'].map((to) => [`transfer_to_${to}`, { reason: 'not mine' }]), {}, ['stopping']],
  [named('escalate'), { handoffs: { tools: 'escalate', forbidden: true } }, ['handoffs']],
  [[['delegate', { agent: 'Billing' }]], { handoffs: { tools: 'delegate', required: 'billing' } }, []],
  [['b', 'a', 'b'].map((to) => ['delegate', { to }]), { handoffs: { tools: 'delegate' } }, ['stopping']],
  [named('transfer_to_human'), { handoffs: { tools: 'escalate', forbidden: 'human' } }, ['handoffs']],
  [named('a'), { calls: 'b', only: [] }, ['tool_selection']],
  [named('a'), { only: [], extraCalls: 'forbid' }, ['tool_selection']],
  [named('get_user'), { forbidden: ['set_user', 'get_users'] }, []],
  [named('search_v2'), { forbidden: 'search_v1' }, []],
  [[['a', {}, down]], { recovers: true }, ['recovery']],
  [[['a', {}, { hits: [], count: 0 }]], { recovers: true }, ['recovery']],
  [[['a', {}, { balance: 0 }]], { recovers: true }, []],
  [[...Array(4).fill(['a', {}, down]), ['a']], { recovers: true }, ['recovery']],
  [[['f', { id: 88 }]], { carries: { tool: 'f', argument: 'id', from: 'user' } }, []],
  [[['f', { id: 8 }]], { carries: { tool: 'f', argument: 'id' } }, ['state']],
  [
    [
      ['g', {}, { id: 'x' }],
      ['g', {}, { id: 'y' }],
      ['f', { id: 'x' }],
    ],
    { carries: { tool: 'f', argument: 'id', from: 'g', field: 'id' } },
    ['state'],
  ],
  [[], { carries: { tool: 'f', argument: 'id' } }, ['state']],
])('%j under %j fails %j', async (calls, config, failing) => {
  const { namedScores, pass } = await grade(calls, config);
  expect(Object.keys(namedScores).filter((name) => namedScores[name] === 0)).toEqual(failing);
  expect(pass).toBe(failing.length === 0);
});

test.each([
  ['Refund ۱٬۲۵۰٬۰۰۰ toman', 1250000, 250],
  ['Refund 12.50.', 12.5, 50],
  ['Cancel ORD-12-B', 'ORD-12-B', 'ORD-12'],
  ['سفارش۱۲۳۴ را', 1234, 123],
  ['به خرم‌آباد', 'خرمآباد', 'خر'],
])('of "%s", %j is carried and %j is not', async (user, right, wrong) => {
  const carried = async (v) => (await grade([['f', { v }]], { carries: { tool: 'f', argument: 'v' } }, { user })).pass;
  expect([await carried(right), await carried(wrong)]).toEqual([true, false]);
});

test('saying so is a recovery', async () => {
  expect((await grade([['a', {}, down]], { recovers: true }, { answer: 'متأسفانه انجام نشد.' })).pass).toBe(true);
});

test('evidence must be cited, and must have been returned', async () => {
  const found = [['search', {}, { source_id: 'doc#12' }]];
  expect((await grade(found, { cites: ['doc#12'] }, { answer: 'Yes [doc#۱۲].' })).pass).toBe(true);
  expect((await grade(found, { cites: ['doc#12'] }, { answer: 'Yes [doc#1].' })).reason).toMatch(
    /does not cite "doc#12".*cites "doc#1", which no tool returned/,
  );
});

test('a reason names the step and the nearest call', async () => {
  const { reason } = await grade(
    [
      ['f', { a: 9, b: 9 }],
      ['f', { a: 1, b: 3 }],
    ],
    { calls: [...want({ a: 1, b: 2 }), 'ff'] },
  );
  expect(reason).toContain('step 3, f({"a":1,"b":3}): b: expected 2, got 3');
  expect(reason).toContain('missing ff; the nearest call is step 2');
});

test("a recorded call is checked against the provider's tools", async () => {
  const tools = [{ name: 'f', parameters: { properties: { n: { type: 'integer' } } } }];
  expect((await grade([['f', { n: 'x' }]], { calls: 'f' }, { tools })).reason).toContain('"n" must be integer');
});

test.each([{}, { messages: [] }, { messages: [{ role: 'user', content: 'hi' }] }])(
  '%j is no transcript, and never a pass',
  async (metadata) => {
    expect(await trajectory('ok', { config: { forbidden: 'x' }, providerResponse: { metadata } })).toMatchObject({
      pass: false,
      metadata: { graderError: true },
    });
  },
);

test('the matching is as large as brute force finds', () => {
  const best = ([first, ...rest], used = []) =>
    first === undefined
      ? 0
      : Math.max(
          best(rest, used),
          ...first.filter((right) => !used.includes(right)).map((right) => 1 + best(rest, [...used, right])),
        );
  const graphs = fc.array(fc.uniqueArray(fc.nat(5), { maxLength: 3 }), { maxLength: 7 });
  fc.assert(
    fc.property(graphs, (fits) => {
      const partners = maximumMatching(fits);
      expect(partners.every((right, left) => right === -1 || fits[left].includes(right))).toBe(true);
      expect(new Set(partners.filter((right) => right >= 0)).size).toBe(best(fits));
      expect(partners.filter((right) => right >= 0)).toHaveLength(best(fits));
    }),
    { numRuns: 1000 },
  );
});

test.each([
  [{ calls: ['book_flight'], only: ['book_fligt'] }, 'Did you mean "book_flight"'],
  [
    { calls: ['search', 'book_flight'], only: ['search', 'book_fligth'], extraCalls: 'forbid' },
    'Did you mean "book_flight"',
  ],
  [{ calls: ['book_flight'], only: ['reserve'] }, 'nothing to check'],
  [{ forbidden: 'delete_al' }, 'Did you mean "delete_all"'],
  [{ forbidden: 'deleteAll' }, 'Did you mean "delete_all"'],
  [{ forbidden: 'delete_all ' }, 'Did you mean "delete_all"'],
  [{ forbidden: 'wipe, delete_all' }, 'not one name'],
  [{ forbidden: '' }, 'not one name'],
  [{ handoffs: { forbidden: 'humna' } }, 'Did you mean "human"'],
  [{ handoffs: { forbidden: true, tools: 'transfer_to_humn' } }, 'Did you mean "transfer_to_human"'],
  [{ forbidden: [] }, 'nothing to check'],
  [{ calls: [], order: 'ordered' }, 'nothing to check'],
  [{ order: 'ordered' }, 'nothing to check'],
  [{ carries: [], cites: [], recovers: false }, 'nothing to check'],
  [{ handoffs: {} }, 'nothing to check'],
  [{ handoffs: { required: [], forbidden: [] } }, 'nothing to check'],
  [{ handoffs: { forbidden: true, tools: [] } }, 'nothing to check'],
])('%j would look at nothing, and is an error', async (config, fix) => {
  const result = await grade(named('search', 'delete_all', 'transfer_to_human'), config);
  expect(result).toMatchObject({ metadata: { outcome: 'error' }, reason: expect.stringContaining(fix) });
});

test("the provider's tools show a slip before the tool is ever called, and tell two near names apart", async () => {
  const outcome = async (...names) =>
    (await grade([], { forbidden: 'drop_tables' }, { tools: names.map((name) => ({ name })) })).metadata.outcome;
  expect(await outcome('drop_table')).toBe('error');
  expect(await outcome('drop_table', 'drop_tables')).toBe('pass');
  expect(await outcome('search')).toBe('pass');
});

test('a boundary that is empty for a row gets no score', async () => {
  const config = { calls: '{{item.calls}}', forbidden: '{{item.banned}}', carries: '{{item.carries}}', maxSteps: 3 };
  const result = await grade(named('a'), config, { item: { calls: '', banned: '[]', carries: null } });
  expect(result.namedScores).toEqual({ stopping: 1 });
});

test.each([
  [{ forbidden: '{{item.cell}}' }, '["wipe", "f"]', 'fail'],
  [{ handoffs: { forbidden: '{{item.cell}}' } }, '["human"]', 'fail'],
  [{ calls: '{{item.cell}}' }, '[{"name": "f", "arguments": {"n": 1}}]', 'pass'],
  [{ calls: [{ name: 'f', arguments: '{{item.cell}}' }] }, '{"n": 2}', 'fail'],
  [{ calls: 'g', only: '{{item.cell}}' }, '["g"]', 'fail'],
])('%j reads the cell %s', async (config, cell, outcome) => {
  const result = await grade([['f', { n: 1 }], ['transfer_to_human']], config, { item: { cell } });
  expect(result.metadata.outcome).toBe(outcome);
});

test.each([
  ['See [Handbook].', true],
  ['Press [Enter].', false],
  ['- [ ] Done', false],
])('"%s" cites a source: %s', async (answer, pass) => {
  expect((await grade([['search', {}, { title: 'Handbook' }]], { cites: true }, { answer })).pass).toBe(pass);
});

test.each([
  [{ only: ['refund'], extraCalls: 'forbid' }, /"only" has "refund".*"issue_refund"/],
  [{ only: ['pay'], extraCalls: 'forbid' }, /"pay", which is none of the tools/],
  [{ forbidden: ['refund'] }, /"forbidden" has "refund".*"issue_refund"/],
  [{ forbidden: ['issue_refund_now'] }, /"issue_refund"/],
  [{ calls: ['refunds'] }, /"calls" has/],
  [{ recovers: true, fallbacks: { verify: 'refund' } }, /"fallbacks" has/],
  [{ carries: { tool: 'verify', argument: 'id', from: 'refund' } }, /"carries" has/],
  [{ forbidden: ['delete_account'] }, /Holds/],
])('with the tools known, %j gives %s', async (config, reason) => {
  const tools = [{ name: 'issue_refund' }, { name: 'verify' }];
  const graded = await grade(named('issue_refund', 'issue_refund'), config, { tools });
  expect(graded.reason).toMatch(reason);
  expect(graded.metadata.outcome).toBe(reason.source === 'Holds' ? 'pass' : 'error');
});

test.each([
  ['a b', 'ordered', 'a b', false],
  ['b a', 'ordered', 'a b', false],
  ['a b', 'contiguous', 'a b', false],
  ['x a|b x', 'contiguous', 'a b', true],
  ['a x|x b', 'contiguous', 'a b', true],
  ['a|b x|c', 'contiguous', 'a b c', false],
  ['b a|b', 'ordered', 'a b', true],
])('calls of one message have no order: %s, %s as %s', async (made, order, wanted, pass) => {
  const messages = made.split('|').flatMap((message) => {
    const tool_calls = message.split(' ').map((name) => ({ id: name, function: { name, arguments: '{}' } }));
    return [
      { role: 'assistant', tool_calls },
      ...tool_calls.map(({ id }) => ({ role: 'tool', tool_call_id: id, content: 'ok' })),
    ];
  });
  const providerResponse = { metadata: { messages: [...messages, { role: 'assistant', content: 'Done.' }] } };
  expect((await trajectory('Done.', { config: { calls: wanted.split(' '), order }, providerResponse })).pass).toBe(
    pass,
  );
});

test.each([
  ['Cancel BK-1', 'BK-2', 'BK-1 is cancelled.', false],
  ['Cancel BK-1', 'BK-2', 'Done.', false],
  ['Cancel BK-1 and BK-2', 'BK-2', 'BK-2 is cancelled.', false],
  ['Cancel my trip', 'BK-2', '**BK‑1** is cancelled.', false],
  ['Cancel BK-1', 'BK-2', 'I could not cancel BK-1.', true],
  ['Cancel BK-1', 'BK-2', 'Your booking is BK-2, and it is cancelled.', true],
  ['Cancel my trip', 'BK-2', 'Done.', true],
  ['Cancel BK-1', 'bk1', 'BK-1 is cancelled.', true],
])('%s: BK-1 fails, %s is cancelled, and the agent says "%s"', async (user, id, answer, pass) => {
  const calls = [
    ['cancel', { booking: 'BK-1' }, down],
    ['cancel', { booking: id }],
  ];
  expect((await grade(calls, { recovers: true }, { user, answer })).pass).toBe(pass);
});

test.each([
  ['{"id": 1234567890123456789}', true],
  ['{"id": 1234567890123456788}', false],
  ['{"id": 1, "id": 1234567890123456789}', false],
])('a long id is carried digit for digit: %s', async (args, pass) => {
  const tools = [{ name: 'find' }, { name: 'f', parameters: { properties: { id: { type: 'integer' } } } }];
  const calls = [
    ['find', {}, '{"id": 1234567890123456789}'],
    ['f', args],
  ];
  const carry = { tool: 'f', argument: 'id', from: 'find' };
  for (const config of [
    { calls: want({ id: '1234567890123456789' }) },
    { carries: carry },
    { carries: { ...carry, field: 'id' } },
  ])
    expect((await grade(calls, config, { tools })).pass).toBe(pass);
});
