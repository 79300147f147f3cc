/** One of Promptfoo's rows. `outcome` is p (pass), f (fail) or e (error). */
export function row(id, outcome, { label = 'model', metadata = {}, response = {}, checks, vars = { q: id } } = {}) {
  const pass = outcome === 'p';
  const componentResults = checks ?? [
    {
      pass,
      score: Number(pass),
      reason: pass ? 'ok' : 'Expected "yes", got "no"',
      assertion: { type: 'equals', metric: 'answer' },
    },
  ];
  const graded = {
    response: { output: pass ? 'yes' : 'no', cost: 0.001, latencyMs: 100, ...response },
    gradingResult: { pass, componentResults },
  };
  return {
    provider: { id: 'p', label },
    prompt: { label: 'prompt', raw: id },
    promptIdx: 0,
    testCase: { vars, metadata: { case_id: id, ...metadata } },
    vars,
    success: pass,
    failureReason: { p: 0, f: 1, e: 2 }[outcome],
    ...(outcome === 'e' ? { error: 'HTTP 503' } : graded),
  };
}

export const document = (rows, gate = { minPassRate: 0 }) => ({
  evalId: 'eval',
  results: { version: 3, results: rows },
  config: { metadata: { gate } },
});

/** `{ a: 'ppf' }` is a case with three trials. `{ a: ['ppf', options] }` passes options to each row. */
export function run(cases, gate?) {
  const rows = Object.entries(cases).flatMap(([id, spec]) => {
    const [outcomes, options] = [spec].flat();
    return [...outcomes].map((outcome) => row(id, outcome, options));
  });
  return document(rows, gate);
}

export const steady = (count, spec = 'p') =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`ok-${index}`, spec]));
