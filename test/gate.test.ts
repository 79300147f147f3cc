import { describe, expect, test } from 'vitest';
import { decide, gate, user } from './support/gate.ts';
import { jsonl, project } from './support/project.ts';
import { document, row, run, steady } from './support/results.ts';

const trials = (passes, total) => 'p'.repeat(passes).padEnd(total, 'f');
const rejected = (output_text, more = {}) => ({ metadata: { human_rating: 'fail', sample: { output_text }, ...more } });
const high = { metadata: { risk_level: 'high' } };

describe('evidence', () => {
  test.each([
    [[1, 1], [0, 1], {}, 'suspect', 'inconclusive'],
    [[3, 3], [0, 3], {}, 'suspect', 'inconclusive'],
    [[9, 10], [8, 10], {}, 'noise', 'pass'],
    [[5, 10], [4, 10], {}, 'noise', 'pass'],
    [[9, 10], [5, 10], {}, 'suspect', 'inconclusive'],
    [[5, 5], [0, 5], {}, 'confirmed', 'block'],
    [[1, 1], [0, 1], high, 'suspect', 'block'],
    [[9, 10], [8, 10], high, 'noise', 'pass'],
  ])('%j against %j %j is %s: %s', async (before, after, options, evidence, verdict) => {
    const result = await gate(
      run({ ...steady(3), x: [trials(...before), options] }),
      run({ ...steady(3), x: [trials(...after), options] }),
    );
    expect([result.verdict, result.cases[0]]).toMatchObject([
      verdict,
      { id: 'x', change: 'worse', evidence, candidate: { passes: after[0], trials: after[1] } },
    ]);
    if (evidence === 'suspect') expect(result.why).toContain('To settle it');
  });

  test('cases pair by id, and a rising total hides nothing', async () => {
    const result = await gate(
      run({ a: 'pppppp', b: 'ffffff', c: 'ffffff' }),
      run({ c: 'pppppp', b: 'pppppp', a: 'ffffff' }),
    );
    expect([result.verdict, ...['a', 'b'].map((id) => result.of(id).change)]).toEqual(['block', 'worse', 'better']);
    expect(result.of('a').failing).toEqual(['answer: Expected "yes", got "no"']);
  });

  test('--strict blocks on noise', async () => {
    expect((await gate(run({ x: trials(9, 10) }), run({ x: trials(8, 10) }), '--strict')).verdict).toBe('block');
  });

  test('a reply that came from the cache many times is one trial', async () => {
    const cached = (id) => ({ response: { cached: true, metadata: { request_ids: [id] } } });
    const result = await gate(run({ x: ['pppppp', cached('1')] }), run({ x: ['ffffff', cached('2')] }));
    expect([result.verdict, result.of('x').candidate.trials]).toEqual(['inconclusive', 1]);
  });

  test('a case that never passes is named even when nothing changed', async () => {
    const same = run({ ...steady(9, trials(10, 10)), dead: trials(0, 10) }, { minPassRate: 0.8 });
    const { code, stdout } = await user.cli(['gate', user.write('a.json', same), 'a.json']);
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/pass\^10[\s\S]*Never passed on the candidate, 1 case: dead/),
    ]);
  });

  test('added, removed and edited cases', async () => {
    const result = await gate(
      run({ kept: 'p', gone: 'p', edit: 'p' }),
      run({ kept: 'p', extra: 'f', edit: ['f', { vars: { q: 'new' } }] }),
    );
    expect([result.verdict, ...['gone', 'extra', 'edit'].map((id) => result.of(id).change)]).toEqual([
      'inconclusive',
      'removed',
      'added',
      'edited',
    ]);
  });

  test('an approval settles one version of one case', async () => {
    const sides = [run({ ok: 'p', x: 'pppppp', gone: 'p' }), run({ ok: 'p', x: 'ffffff' })];
    const { of } = await gate(...sides);
    const approvals = ['x', 'gone'].map((id) => ({
      case_id: id,
      case_version: of(id).caseVersion,
      by: 'the release owner',
      reason: 'on purpose',
    }));
    const approved = await gate(...sides, '--approvals', user.write('ok.yaml', { version: 1, approvals }));
    expect([approved.verdict, approved.notes]).toEqual([
      'pass',
      expect.arrayContaining(['x is accepted by the release owner: on purpose']),
    ]);
    approvals[0].case_version = 'older';
    expect((await gate(...sides, '--approvals', user.write('ok.yaml', { approvals }))).verdict).toBe('block');
  });
});

describe('missing evidence', () => {
  test('an outage is neither a regression nor a pass', async () => {
    const few = await gate(run({ ...steady(30), x: ['p', high] }), run({ ...steady(30), x: ['e', high] }));
    expect([few.verdict, few.of('x').change]).toEqual(['inconclusive', 'errored']);
    expect(await gate(run(steady(5)), run(steady(5, 'e')))).toMatchObject({
      verdict: 'invalid',
      why: expect.stringContaining('HTTP 503'),
    });
  });

  test('a grader error is an error, even in a row that Promptfoo passed', async () => {
    const checks = [
      { pass: true, reason: 'junk', assertion: { type: 'not-javascript' }, metadata: { graderError: true } },
    ];
    expect((await gate(run({ x: 'p' }), run({ x: ['p', { checks }] }))).verdict).toBe('invalid');
  });

  const whole = JSON.stringify(run(steady(3)), null, 2);
  const rows = Object.keys(steady(3)).map((id, testIdx) => ({
    ...row(id, 'p', { metadata: { case_position: `${testIdx + 1}/3` } }),
    testIdx,
  }));
  test.each([
    ['', /is empty/],
    ['npm error missing script', /none of Promptfoo's results/],
    [document([]), /no test ran/],
    [whole.slice(0, -40), /cut short/],
    [jsonl(rows).slice(0, -20), /:3: line 3 is cut short/],
    [jsonl(rows.slice(0, 2)), /only the first 2 of the suite's 3/],
    [jsonl([rows[0], rows[2]]), /is partial/],
    [{ results: { version: 3, results: rows, stats: { successes: 4 } } }, /count 4 rows, and it has 3/],
    [
      document([...rows, { ...row('x', 'e'), response: { metadata: { http: { status: 401 } } } }]),
      /aborted on HTTP 401/,
    ],
    [run({ other: 'p' }), /no case in common/],
    [{ avalai_check: { version: 2 }, results: {} }, /later release/],
    [run(steady(3), { minPassrate: 1 }), /Did you mean "minPassRate"/],
    [`{"results":{"results":[${'['.repeat(100_000)}${']'.repeat(100_000)}]}}`, /nested deeper/],
    [`{"success":true,"provider":"p","vars":${'['.repeat(9000)}${']'.repeat(9000)}}\n`, /:1: the row is nested deeper/],
    [JSON.stringify(document(rows)).replace('},{"provider"', '}{"provider"'), /not valid JSON/],
    [document([...rows, null]), /row 4 is not a Promptfoo result/],
  ])('bad results %# are invalid', async (content, message) => {
    expect(await gate(whole, content)).toMatchObject({ verdict: 'invalid', why: expect.stringMatching(message) });
  });

  test('--max-age refuses a file that an interrupted run left behind', async () => {
    const old = { results: { ...run(steady(3)).results, timestamp: '2020-01-01T00:00:00Z' } };
    expect((await gate(old, old, '--max-age', '30')).why).toContain('is stale');
  });

  test('a banner, UTF-16, CRLF and JSONL change nothing', async () => {
    const sides = [run({ کیف: 'p', b: 'p' }), run({ کیف: 'f', b: 'p' })];
    const saved = Buffer.from(
      `\uFEFF\n> pkg@1.0.0 eval\n> node launch.mjs {x}\n\n${JSON.stringify(sides[1], null, 2)}\n`.replaceAll(
        '\n',
        '\r\n',
      ),
      'utf16le',
    );
    const clean = await gate(...sides);
    expect((await gate(jsonl(sides[0].results.results), saved)).cases).toEqual(clean.cases);
  });
});

describe('policy', () => {
  const slow = (latencyMs, cost) => ({ response: { latencyMs, cost } });
  test.each([
    [{}, { ...steady(8), x: 'f' }, 'block', /88.9% is below "minPassRate"/],
    [{ maxCostUsd: 0.01 }, steady(8, ['pp', slow(100, 0.002)]), 'block', /\$0.0160/],
    [{ maxCostUsd: 1 }, steady(8, ['p', slow(100, undefined)]), 'inconclusive', /cost is unknown/],
    [{ maxCostIncrease: 0.5 }, steady(8, ['p', slow(100, 0.0016)]), 'block', /Cost rose/],
    [{ maxCostIncrease: 0.5, maxLatencyIncrease: 0.5 }, steady(8, ['ppp', slow(150, 0.0015)]), 'pass', /No regression/],
    [{ maxP95LatencyMs: 500 }, steady(8, ['p', slow(800)]), 'block', /800 ms/],
    [{ maxLatencyIncrease: 0.5 }, steady(8, ['p', slow(200)]), 'block', /rose from 100 to 200/],
    [{ maxLatencyIncrease: 0.5 }, { ...steady(8), 'ok-0': ['p', slow(900)] }, 'inconclusive', /too few slow calls/],
    [{ neverFail: ['anser'] }, steady(8), 'invalid', /Did you mean "answer"/],
    [{ requireReview: true }, steady(8, ['p', high]), 'inconclusive', /review is missing/],
    [
      { requireReview: ['ok-1'] },
      steady(8, ['p', { metadata: { human_rating: 'pass', labelled_by: 'model' } }]),
      'inconclusive',
      /ok-1/,
    ],
    [{ requireReview: ['ok-1'] }, steady(8, ['p', { metadata: { human_rating: 'pass' } }]), 'inconclusive', /ok-1/],
    [{ requireReview: ['ok-1'] }, steady(8, ['p', rejected('yes', { human_rating: 'pass' })]), 'pass', /No regression/],
    [{ requireReview: ['ok-1'] }, steady(8, ['p', rejected('yes\r\n')]), 'block', /Rated "fail"/],
    [{ requireReview: ['ok-1'] }, steady(8, ['p', rejected('no')]), 'inconclusive', /review is missing/],
    [
      { requireReview: ['ok-1'] },
      steady(8, ['p', rejected('no', { added_after_incident: true })]),
      'inconclusive',
      /review is missing/,
    ],
  ])('%j, case %#', async (policy, cases, verdict, message) => {
    expect(await gate(run(steady(8)), run(cases, policy))).toMatchObject({
      verdict,
      why: expect.stringMatching(message),
    });
  });

  test('neverFail sees through a weighted threshold', async () => {
    const checks = [{ pass: false, reason: 'leak', assertion: { type: 'contains', metric: 'safety' } }];
    expect((await gate(run({ x: 'p' }), run({ x: ['p', { checks }] }, { neverFail: 'safety' }))).why).toContain(
      '"safety" must never fail',
    );
  });

  test('a policy file overrides the suite, and a flag overrides both', async () => {
    const half = run({ a: 'p', b: 'f' });
    const policy = user.write('policy.yaml', 'minPassRate: 0.6\n');
    expect([
      (await gate(half, half, '--policy', policy)).verdict,
      (await gate(half, half, '--policy', policy, '--min-pass-rate', '0.5')).verdict,
    ]).toEqual(['block', 'pass']);
  });
});

test('one file needs its two labels, and diff only shows', async () => {
  user.write('one.json', document([row('x', 'p', { label: 'prod' }), row('x', 'f', { label: 'candidate' })]));
  expect((await decide('one.json')).why).toMatch(/no column labelled "production".*--baseline.*Did you mean "prod"/);
  const { code, stdout } = await user.cli(['diff', 'one.json', '--baseline', 'prod']);
  expect([code, stdout]).toEqual([
    0,
    expect.stringMatching(/x {2}1\/1 → 0\/1 {2}worse, suspect\n.*baseline {2}"yes"\n.*candidate "no"/),
  ]);
});

test("an earlier run's results do not stay beside a later verdict", async () => {
  const good = document([row('a', 'p', { label: 'production' }), row('a', 'p', { label: 'candidate' })]);
  const user = project({ 'runs/good.json': good });
  await user.cli(['gate', 'runs/good.json', '--out', 'out']);
  expect((await user.cli(['gate', 'out'])).code).toBe(0);
  await user.cli(['gate', 'runs/missing.json', '--out', 'out']);
  expect((await user.cli(['gate', 'out'])).code).toBe(2);
  expect(JSON.parse(user.read('out/results.previous.json'))).toEqual(good);
});
