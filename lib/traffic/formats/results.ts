// A failed trial of an eval, as an incident.
import { isObject, type JsonObject } from '../../core/json.ts';
import { toMessages } from '../../model/messages.ts';
import type { Content, Trial } from '../../model/trial.ts';
import { recordsIn, trialIn } from '../../promptfoo/results/read.ts';
import type { LogEntry } from '../files.ts';
import { findSignals, type Incident, stopSignals } from '../incident.ts';
import type { LogOptions } from '../read.ts';
import { type LogSetting, labelsIn } from '../span.ts';

/** Promptfoo's JSON is one document, with one of these keys first, and npm may have put its banner above. */
const RESULTS_HEAD = /^(> |\{\s*"(evalId|results)"|\{\s*\n\s*"(config|avalai_check)")/;

function evalIncident({ outcome, error, labels, requestIds, content }: Trial): Incident {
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
    signals: findSignals(signals),
  };
}

async function* resultEntries(path: string): AsyncGenerator<LogEntry> {
  for await (const record of recordsIn(path)) yield { place: path, record };
}

/** Promptfoo's results, read as if they were a log. */
export function evalResults(reading: LogSetting): LogOptions['extra'] {
  return {
    entries: (path, head) => (RESULTS_HEAD.test(head) ? resultEntries(path) : undefined),
    request(record: JsonObject, place) {
      const trial = trialIn(record);
      if (!trial) return undefined;
      const incident = evalIncident(trial);
      const id = incident.requestId ?? '';
      const labels = labelsIn([record], reading) ?? {};
      const ungraded = trial.outcome === 'error' && incident.signals.length === 0;
      return { ...incident, ungraded, id, ids: [id], place, failed: trial.outcome === 'error', calls: 0, labels };
    },
  };
}
