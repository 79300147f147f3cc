import { examples } from '../../gate/examples.ts';
import type { CaseResult, CaseSide, Totals } from '../../model/comparison.ts';
import type { Finding } from '../../model/finding.ts';
import { approvalKey } from '../../model/policy.ts';
import type { Verdict } from '../../model/verdict.ts';
import { loggableJson } from '../../text/logged.ts';
import { allCases, describeFaults, postedExamples, worstFirst } from './cases.ts';
import { chosenPart, mainGain, type StatedFinding, statedFindings, stateNotes, stateReasons } from './statement.ts';
import { stateDifferences } from './states.ts';

function tallyJson({ passes, trials }: CaseSide): object {
  return { passes, trials };
}

function caseJson(result: CaseResult): object {
  const { id, suite, column, change, evidence, risk, version, effect, approval } = result;
  // Scrubbing takes time, and most cases have nothing to scrub.
  const posted = describeFaults(examples(result).candidate).length > 0 ? postedExamples(result) : [];
  const state = stateDifferences(result);
  const sides = { baseline: tallyJson(result.baseline), candidate: tallyJson(result.candidate) };
  return {
    id,
    title: (result.candidate.case ?? result.baseline.case)?.title,
    suite,
    column,
    change,
    evidence,
    ...sides,
    risk,
    caseVersion: version,
    effect,
    approval,
    failing: posted.find(({ side }) => side === 'candidate')?.faults,
    state: state.length > 0 ? state : undefined,
  };
}

function totalsJson(provider: string | undefined, { judged: _, simulatedUser: __, ...totals }: Totals): object {
  return { provider, ...totals };
}

function figuresJson(finding: Finding): object {
  if ('changes' in finding) return { changes: finding.changes.map(approvalKey) };
  if ('metric' in finding) return { metric: finding.metric };
  if (!('measure' in finding)) return {};
  const { measure } = finding;
  const metric = 'metric' in measure ? measure.metric : measure.kind === 'pass' ? undefined : measure.kind;
  return {
    measure: measure.kind,
    metric,
    ...('falls' in finding ? { falls: finding.falls } : { slice: finding.slice, fall: finding.fall }),
  };
}

function findingJson({ finding, suite, message }: StatedFinding): object {
  const { rule, effect, column, cases = [] } = finding;
  return { rule, effect, message, suite, column, ...figuresJson(finding), cases: cases.map(({ id }) => id) };
}

/** The verdict as JSON, a case a line, in pieces so that a very large suite is never one string. */
export function* jsonReport(verdict: Verdict): Generator<string> {
  const { suites, startedAt, spend } = verdict;
  const gain = mainGain(verdict);
  const head = {
    version: 1,
    verdict: verdict.verdict,
    partial: chosenPart(verdict),
    startedAt,
    reasons: stateReasons(verdict),
    notes: stateNotes(verdict),
    suites: suites.map(({ name, path, verdict: own, rule, commits, uncommitted, part }) => ({
      name,
      path,
      verdict: own,
      rule,
      commits,
      uncommitted,
      unchanged: part?.kind === 'changed' ? part.of - part.cases : undefined,
    })),
    findings: statedFindings(verdict).map(findingJson),
    changes: suites.flatMap(({ name, changes }) => changes.map((change) => ({ ...change, suite: name }))),
    causes: suites.some(({ causes }) => causes)
      ? suites.flatMap(({ name, causes = [] }) => causes.map((cause) => ({ ...cause, suite: name })))
      : undefined,
    gain: gain && { status: gain.status, difference: gain.difference, interval: gain.interval, cases: gain.cases },
    // Sums of small prices end in digits that mean nothing.
    spend: { calls: spend.calls, usd: Number(spend.usd.toFixed(10)), unpriced: spend.unpriced || undefined },
    columns: suites
      .flatMap(({ columns }) => columns)
      .map(({ name, suite, baseline, candidate, totals, detectableFall }) => ({
        name,
        suite,
        baseline: totalsJson(baseline?.provider, totals.baseline),
        candidate: totalsJson(candidate?.provider, totals.candidate),
        detectableFall,
      })),
  };
  yield `${loggableJson(head).slice(0, -1)},"cases":[`;
  for (const [index, result] of worstFirst(allCases(verdict)).entries())
    yield `${index > 0 ? ',' : ''}\n${loggableJson(caseJson(result))}`;
  yield '\n]}\n';
}
