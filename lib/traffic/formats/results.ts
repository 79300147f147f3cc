// A failed trial of an eval, as an incident.
import { isObject } from '../../core/json.ts';
import { toMessages } from '../../model/messages.ts';
import type { Content, Trial } from '../../model/trial.ts';
import { type Incident, signalsOf, stopSignals } from '../incident.ts';

export function evalIncident({ outcome, error, labels, requestIds, content }: Trial): Incident {
  const { vars, followUps, output, stop, transcript, reason, answered } = content as Content;
  // A grader that was down says nothing against the answer, and a refusal that its test wanted is no failure.
  const signals =
    outcome === 'fail'
      ? { failed: true, ...stopSignals(stop, output) }
      : outcome === 'error' && !answered
        ? { errors: true, ...stopSignals(stop, output) }
        : {};
  return {
    sent: [],
    reply: toMessages(transcript?.steps ?? []),
    item: isObject(vars.item) ? vars.item : vars,
    followUps,
    output,
    stop,
    error: answered ? undefined : error,
    feedback: outcome === 'fail' ? reason : undefined,
    model: typeof labels?.model === 'string' ? labels.model : undefined,
    requestId: requestIds?.at(-1),
    signals: signalsOf(signals),
  };
}
