const OUTCOMES = { p: 'pass', f: 'fail', e: 'error' };

export const dayOf = (run) => new Date(Date.UTC(2026, 2, 21 + run, 8)).toISOString();

/** A file as `check --history` writes it. `{ a: 'ppf' }` is a case with three trials, and `a@2` its second version. */
export function storedRun(
  run,
  cases,
  { labels = {}, score = undefined, commit = undefined, shard = undefined, ...column } = {},
) {
  const trial = (letter) => ({
    outcome: OUTCOMES[letter],
    checks: letter === 'e' ? [] : [{ metric: 'answer', outcome: OUTCOMES[letter] }, ...tone],
    ...{ costUsd: 0.002, costToman: 540, latencyMs: 800 + 10 * run },
  });
  const tone = score === undefined ? [] : [{ metric: 'tone', outcome: 'pass', score }];
  const stored = Object.entries(cases).map(([name, letters]) => {
    const [id, version = '1'] = name.split('@');
    return { id, version, key: name, trials: [...letters].map(trial) };
  });
  const whole = {
    ...{ suite: 'desk.yaml', side: 'candidate', provider: 'production', prompt: 'first', ...column },
    labels: { model: 'gpt-5.5', served_model: 'gpt-5.5-january', ...labels },
    cases: stored,
  };
  return { version: 1, startedAt: dayOf(run), commit, shard, columns: [whole] };
}

/** The files of a history folder, for `project`. */
export const historyFolder = (runs, folder = 'history') =>
  Object.fromEntries(runs.map((run, index) => [`${folder}/${run.startedAt.replace(/[:.]/g, '-')}-${index}.json`, run]));

/** Twelve runs with a case in each state. The prompt changes in the ninth, and the served model in the fifth. */
export const TWELVE_RUNS = Array.from({ length: 12 }, (_, run) =>
  storedRun(
    run,
    {
      steady: 'ppp',
      broken: run < 8 ? 'ppp' : 'fff',
      fixed: run < 6 ? 'fff' : 'ppp',
      'پیگیری سفارش': ['ppp', 'pfp', 'fpf', 'ppf'][run % 4],
      '<img src=x onerror=alert(1)>': 'fff',
      [run < 9 ? 'edited' : 'edited@2']: run < 9 ? 'ppp' : 'fff',
      outage: run < 11 ? 'ppp' : 'eee',
      ...(run < 5 && { removed: 'ppp' }),
    },
    {
      commit: String(1 + Math.floor(run / 4)).padEnd(40, 'a'),
      prompt: run < 8 ? 'first' : 'second',
      labels: run < 4 ? {} : { served_model: 'gpt-5.5-march' },
      score: 0.95 - 0.01 * run,
    },
  ),
);
