// The names that the manual shows. One leaves these lists only with its upgrade step in CHANGELOG.md.
import { expect, test } from 'vitest';
import * as index from '../index.ts';
import { ROW_FIELDS } from '../lib/dataset/row.ts';
import { RubricSchema } from '../lib/judge/rubric.ts';
import { PolicySchema } from '../lib/model/policy.ts';
import { EXIT_CODES } from '../lib/model/verdict.ts';
import { project } from './support/project.ts';

const pack = { ...index };
const words = (text) => text.trim().split(/\s+/);
const CONNECTION = 'apiBaseUrl apiKeyEnvar timeoutMs maxAttempts prices';
const MODEL = `model instructions temperature max_output_tokens reasoning_effort service_tier response_format tools
  tool_choice stream keepThinking passthrough toolHandlers mcp fixture inspect beforeTrial afterTrial maxSteps state labels ${CONNECTION}`;
const OPTIONS = {
  Chat: MODEL,
  Responses: MODEL,
  Messages: MODEL,
  Gemini: MODEL,
  App: `command input serve http cwd env fixture inspect beforeTrial afterTrial model labels ${CONNECTION}`,
  Embedding: `model dimensions ${CONNECTION}`,
  Replay: 'labels tools keepThinking',
  casesFrom: 'file schema idField tags images',
  text: 'equals oneOf contains notContains matches exact of',
  json: 'schema fields of',
  budget: 'maxCostUsd maxCostToman maxLatencyMs maxFirstTokenMs maxTokens',
  trajectory: `calls order extraCalls arguments normalize only ignoreFailed forbidden maxSteps maxRepeats recovers
    carries fallbacks handoffs cites`,
  judge: 'rubric calibration authority',
  retrieval: 'relevant retrieved minPrecision minRecall citations',
  safety: 'refusal canaries personalData ignoreThinking',
};

const SIDES = '--baseline --candidate';
const RULES = `${SIDES} --policy --approvals --min-pass-rate --strict --json`;
const CALLS = '-j --max-concurrency';
const RUN = `--tag --max-calls --max-cost --resume --out --lang ${CALLS}`;
const FLAGS = {
  check: `-c --config --against --model --history --shard --repeat --plan --case --failed --only-changed --blame
    --expect-better ${RUN} ${RULES}`,
  rank: `--models --within --by --baseline --json ${RUN}`,
  backtest: `--model --prompt --against --baseline --within --by --rubric --aspects --map --out --json --lang
    --max-calls --max-cost --resume ${CALLS}`,
  record: '-o --output',
  coverage: `--min --draft --draft-model --candidate --json ${RUN}`,
  history: '--candidate --out --json --lang',
  gate: `--all --out --lang --allow-partial --max-age ${RULES}`,
  diff: `--allow-partial ${RULES}`,
  run: `--suite --tag --repeat --cache ${CALLS}`,
  calibrate: `--rubric --model --bar --pass-mark --tune --id-field --out --no-cache --json ${CALLS}`,
  pairwise: `--rubric --no-cache --json ${CALLS} ${SIDES}`,
  monitor: '--against --checks --window --since --by --sample --max-cost --map --out --lang --json',
  mine: '--into --select --request-id --where --map --field --owner --incident --draft --dry-run --json',
  lint: '--schema --id-field --input --label --json',
  'review export': `--out --results --disagreements --sample --seed --schema --id-field --force ${SIDES}`,
  'review page': `-o --out --results --rubric --pairwise --label --sample --disagreements --seed --schema --id-field
    --lang ${SIDES}`,
  'review import': '--into --schema --id-field',
  init: '--ci --sharded --prompt --app --cases --input --expected --check --model --name',
  doctor: '-c --config --json',
  cost: '--wait --json',
  sandbox: '--port --seed --latency --rpm --credit --fault',
};

test('the exports', () => {
  expect(Object.keys(pack).sort()).toEqual(Object.keys(OPTIONS).sort());
});

test.each(Object.entries(OPTIONS))('the options of %s', async (name, options) => {
  const config = Object.fromEntries([...words(options), 'stray'].map((option) => [option, null]));
  const complaint = async () => {
    if (name === 'casesFrom') await pack.casesFrom('.')(config);
    return /^[A-Z]/.test(name) ? new pack[name]({ config }) : (await pack[name]('', { config })).reason;
  };
  expect((await complaint().catch((error) => error.message)).match(/"\w+" is unknown/g)).toEqual([
    '"stray" is unknown',
  ]);
});

test.each([
  [
    'a policy',
    Object.keys(PolicySchema.properties),
    `version minPassRate strict neverFail maxErrorRate maxCostUsd maxCostIncrease
    maxP95LatencyMs maxLatencyIncrease requireReview approvals slices ignoreScores maxFall`,
  ],
  [
    'a rubric',
    Object.keys(RubricSchema.properties),
    `version kind criteria anchors passMark transcript model route temperature
    reasoning_effort max_output_tokens service_tier ${CONNECTION}`,
  ],
  [
    'a row',
    ROW_FIELDS,
    `case_id id item source owner expected_behavior added_after_incident tags risk_level assert rubric
    repeat threshold follow_ups simulated_user tool_results sample trace human_rating output_feedback labelled_by grader_score grader_reason
    earlier_reviews grader_choice grader_choice_swapped`,
  ],
])('the keys of %s', (_, keys, pinned) => {
  expect(keys).toEqual(expect.arrayContaining(words(pinned)));
});

test.each(Object.entries(FLAGS))('the flags of %s, and an example in its help', async (command, flags) => {
  const { code, stdout } = await project().cli([...words(command), '--help']);
  expect(code).toBe(0);
  expect(stdout.match(/(?<=^ {2}|^ {2}-\w, )-[\w-]+/gm)).toEqual(expect.arrayContaining(words(flags)));
  expect(stdout).toMatch(new RegExp(`Examples?:\n {2}avalai-eval ${command}`));
});

test('the exit codes', async () => {
  expect(EXIT_CODES).toEqual({ pass: 0, block: 1, invalid: 2, inconclusive: 3 });
  const home = project();
  expect(await home.cli(['chekc'])).toMatchObject({ code: 2, stderr: expect.stringContaining('Did you mean "check"') });
  expect(await home.cli(['gate', 'run.json', '--strct'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--strict'),
  });
});
