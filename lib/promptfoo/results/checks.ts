// A row's assertion results, which Promptfoo calls components.
import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from '../../core/json.ts';
import { type Check, type Outcome, UNGRADED } from '../../model/check.ts';
import { sum } from '../../stats/summary.ts';
import { metricName } from './identity.ts';
import { isGuard, readTurnMark } from './marks.ts';

/** Where Promptfoo gives only a score, this much counts as a pass. */
const PASSING_SCORE = 0.5;

function readAssertion(component: JsonObject): JsonObject {
  return asObject(component.assertion ?? asObject(component.metadata).assertionSet);
}

function isSet(component: JsonObject): boolean {
  return asObject(component.metadata).assertionSet !== undefined;
}

function isAdvisory(component: JsonObject): boolean {
  return Boolean(asObject(component.metadata).advisory);
}

/** Promptfoo lists each component's members again, right after it. */
function outermost(components: readonly JsonObject[]): JsonObject[] {
  const found: JsonObject[] = [];
  for (let at = 0; at < components.length; at += 1 + asObjects(components[at]?.componentResults).length)
    found.push(components[at] as JsonObject);
  return found;
}

/** Promptfoo's own rule: the weighted score meets the threshold, or with none every component passes. */
function aggregate(components: readonly JsonObject[], threshold: unknown): { pass: boolean; score: number } {
  const weights = components.map((component) => asNumber(readAssertion(component).weight) ?? 1);
  const score =
    sum(components.map((component, at) => (asNumber(component.score) ?? 0) * (weights[at] ?? 1))) / sum(weights);
  if (Number.isNaN(score)) return { pass: true, score: 1 };
  return { pass: typeof threshold === 'number' ? score >= threshold : components.every(({ pass }) => pass), score };
}

/** A set as it would have ended without its advisory judges. One that holds nothing else is advisory itself. */
function withoutAdvice(component: JsonObject): JsonObject {
  const members = isSet(component) ? asObjects(component.componentResults) : [];
  if (!members.some(isAdvisory)) return component;
  const deciding = decidingAmong(members);
  if (deciding.length === 0) return { ...component, metadata: { ...asObject(component.metadata), advisory: true } };
  return { ...component, ...aggregate(deciding, readAssertion(component).threshold), componentResults: deciding };
}

function decidingAmong(components: readonly JsonObject[]): JsonObject[] {
  return outermost(components)
    .map(withoutAdvice)
    .filter((component) => !isAdvisory(component));
}

/** A row's assertion results, without a viewer's rating. */
export function readComponents(row: JsonObject): JsonObject[] {
  const grading = asObject(row.gradingResult);
  const components = asObjects(grading.componentResults ?? (grading.assertion ? [grading] : []));
  return components.filter(({ assertion }) => asObject(assertion).type !== 'human' && !isGuard(assertion));
}

export function findThumb(row: JsonObject): JsonObject | undefined {
  return asObjects(asObject(row.gradingResult).componentResults).find(
    (component) => asObject(component.assertion).type === 'human',
  );
}

/** Whether the row passes, with its advisory judges neither lifting it over a `threshold` nor dragging it under. */
export function passesWithoutAdvice(row: JsonObject): boolean {
  const components = readComponents(row);
  if (!components.some(isAdvisory) || findThumb(row)) return row.success === true;
  const { threshold, assertScoringFunction } = asObject(row.testCase);
  // A scoring function of the user's own cannot be run again here, so its word stands.
  if (assertScoringFunction || aggregate(outermost(components), threshold).pass !== row.success)
    return row.success === true;
  return aggregate(decidingAmong(components), threshold).pass;
}

/** An error that one of the pack's assertions had to throw comes back inside Promptfoo's own words. */
function readReason(component: JsonObject): string {
  return (asString(component.reason) ?? '').replace(`Custom function threw error: ${UNGRADED}`, UNGRADED);
}

function readOutcome(component: JsonObject): Outcome {
  const { type, weight } = asObject(component.assertion);
  const metadata = asObject(component.metadata);
  if (metadata.graderError || metadata.outcome === 'error') return 'error';
  const members = isSet(component) && !component.pass ? asObjects(component.componentResults).map(readOutcome) : [];
  if (members.includes('error') && !members.includes('fail')) return 'error';
  // Not every one of Promptfoo's graders marks an outage as one.
  if (!component.pass && readReason(component).startsWith(UNGRADED)) return 'error';
  const negated = String(type).startsWith('not-');
  if (!negated && (metadata.outcome === 'pass' || metadata.outcome === 'fail')) return metadata.outcome;
  // Promptfoo stores a check of weight 0 as passed, whatever it scored.
  const passed = weight === 0 ? (asNumber(component.score) ?? 1) >= PASSING_SCORE : component.pass;
  return passed ? 'pass' : 'fail';
}

function checksOfComponent(given: JsonObject): Check[] {
  const component = withoutAdvice(given);
  const [metadata, assertion] = [asObject(component.metadata), readAssertion(component)];
  const own: Check = {
    metric: metricName(assertion),
    outcome: readOutcome(component),
    reason: readReason(component),
  };
  const { fingerprint, errors } = asObject(metadata.judge);
  const negated = String(assertion.type).startsWith('not-');
  const score = asNumber(component.score);
  if (score !== undefined && score !== Number(own.outcome === 'pass')) own.score = score;
  if (metadata.advisory) own.advisory = true;
  if (typeof fingerprint === 'string') own.judge = { fingerprint, errors } as Check['judge'];
  const boundaries = negated ? [] : (asObjects(metadata.checks) as unknown as Check[]);
  // The boundaries carry the reasons. The assertion's own metric stays so that a policy can name it.
  const checks =
    boundaries.length === 0 ? [own] : assertion.metric ? [...boundaries, { ...own, reason: '' }] : boundaries;
  const turn = readTurnMark(assertion);
  const placed = turn
    ? checks.map((check) => ({ ...check, reason: check.reason && `Turn ${turn}: ${check.reason}` }))
    : checks;
  return assertion.weight === 0 ? placed.map((check) => ({ ...check, weightless: true })) : placed;
}

export function readChecks(row: JsonObject): Check[] {
  const checks = readComponents(row).flatMap(checksOfComponent);
  // A user's assertion or hook may report named scores that belong to no component.
  for (const [metric, score] of Object.entries(asObject(row.namedScores)))
    if (typeof score === 'number' && !checks.some((check) => check.metric === metric || check.metric.includes('{{')))
      checks.push({ metric, score, outcome: score >= PASSING_SCORE ? 'pass' : 'fail', reason: '', weightless: true });
  return checks;
}

/** A model that graded a row. Most of Promptfoo's own graders tell only their calls, and are `unnamed`. */
export interface Grader {
  assertion: JsonObject;
  calls: number;
  usd?: number;
  requestIds: unknown;
  cached: boolean;
  unnamed: boolean;
}

export function readGraders(row: JsonObject): Grader[] {
  return readComponents(row).flatMap((component) => {
    const { judge, grader = judge } = asObject(component.metadata);
    const { calls, cost, request_ids: requestIds, cached } = asObject(grader);
    const unnamed = !isObject(grader);
    const made = asNumber(unnamed ? asObject(component.tokensUsed).numRequests : calls) ?? 0;
    if (unnamed && (made === 0 || component.componentResults)) return [];
    return {
      assertion: readAssertion(component),
      calls: made,
      usd: asNumber(cost),
      requestIds,
      cached: cached === true,
      unnamed,
    };
  });
}
