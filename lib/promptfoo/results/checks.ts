import { asNumber, asObject, asObjects, asString, isObject, type JsonObject } from '../../core/json.ts';
import { type Outcome, UNGRADED } from '../../model/check.ts';
import type { TrialCheck } from '../../model/trial.ts';

function outcomeOf(component: JsonObject): Outcome {
  const { type, weight } = asObject(component.assertion);
  const metadata = asObject(component.metadata);
  if (metadata.graderError || metadata.outcome === 'error') return 'error';
  const members = metadata.assertionSet && !component.pass ? asObjects(component.componentResults).map(outcomeOf) : [];
  if (members.includes('error') && !members.includes('fail')) return 'error';
  // Not every one of Promptfoo's graders marks an outage as one.
  if (!component.pass && String(component.reason).startsWith(UNGRADED)) return 'error';
  const negated = String(type).startsWith('not-');
  if (!negated && (metadata.outcome === 'pass' || metadata.outcome === 'fail')) return metadata.outcome;
  // Promptfoo stores a check of weight 0 as passed, whatever it scored.
  const passed = weight === 0 ? (asNumber(component.score) ?? 1) >= 0.5 : component.pass;
  return passed ? 'pass' : 'fail';
}

/** A row's assertion results, without a viewer's rating. */
export function componentsOf(row: JsonObject): JsonObject[] {
  const grading = asObject(row.gradingResult);
  const components = asObjects(grading.componentResults ?? (grading.assertion ? [grading] : []));
  return components.filter((component) => asObject(component.assertion).type !== 'human');
}

/** The calls, cost and request ids of each model that graded the row. Most of Promptfoo's graders tell only their calls. */
export function gradersOf(row: JsonObject): JsonObject[] {
  return componentsOf(row).flatMap(({ metadata, tokensUsed, componentResults }): JsonObject[] => {
    const { judge, grader } = asObject(metadata);
    const calls = componentResults ? 0 : asNumber(asObject(tokensUsed).numRequests);
    if (isObject(judge ?? grader)) return [asObject(judge ?? grader)];
    return calls ? [{ calls, untold: true }] : [];
  });
}

export function thumbOf(row: JsonObject): JsonObject | undefined {
  return asObjects(asObject(row.gradingResult).componentResults).find(
    (component) => asObject(component.assertion).type === 'human',
  );
}

export function checksOf(component: JsonObject): TrialCheck[] {
  const metadata = asObject(component.metadata);
  const assertion = asObject(component.assertion ?? metadata.assertionSet);
  const named = asString(assertion.metric);
  const exported = /^package:.*:(\w+)$/.exec(asString(assertion.value) ?? '')?.[1];
  const own: TrialCheck = {
    metric: named ?? exported ?? asString(assertion.type) ?? 'assertion',
    outcome: outcomeOf(component),
    reason: asString(component.reason) ?? '',
  };
  if (metadata.advisory) own.advisory = true;
  const { fingerprint, errors } = asObject(metadata.judge);
  if (typeof fingerprint === 'string') own.judge = { fingerprint, errors } as TrialCheck['judge'];
  const boundaries = String(assertion.type).startsWith('not-')
    ? []
    : (asObjects(metadata.checks) as unknown as TrialCheck[]);
  if (boundaries.length === 0) return [own];
  // The boundaries carry the reasons. The assertion's own metric stays so that a policy can name it.
  return named ? [...boundaries, { ...own, reason: '' }] : boundaries;
}
