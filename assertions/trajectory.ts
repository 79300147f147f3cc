import { InputError } from '../lib/core/errors.ts';
import { asObject, asObjects, asStrings } from '../lib/core/json.ts';
import { listServers } from '../lib/gateway/agent/mcp.ts';
import { invalidity, loadTools } from '../lib/gateway/agent/tools.ts';
import { UNRECORDED, USE_THE_RECORDER } from '../lib/model/call-record.ts';
import { unreadFault } from '../lib/model/messages.ts';
import { toolCalls } from '../lib/model/transcript.ts';
import { type Assertion, combine, defineAssertion } from '../lib/promptfoo/plugin/assertion.ts';
import { nothingToCheck } from '../lib/promptfoo/plugin/options.ts';
import { gradeTrajectory, idleOptions } from '../lib/trajectory/boundaries.ts';
import { ExpectationSchema } from '../lib/trajectory/expectation.ts';
import { refuseMisspeltNames } from '../lib/trajectory/names.ts';
import { flattened } from '../lib/wire/route.ts';

/** Grades an agent's whole run, with a named score for each boundary. */
export const trajectory: Assertion = defineAssertion('trajectory', ExpectationSchema, async (subject, expectation) => {
  const { transcript } = subject;
  if (!transcript) {
    throw new InputError(
      "There is no transcript. Use one of this pack's providers, or have your provider return metadata.messages or metadata.trace.",
    );
  }
  const unread = unreadFault(transcript);
  if (unread) throw new InputError(unread);
  // A recorded run, or one by the user's own agent, has not had its arguments checked against the tools.
  const tools = await loadTools(subject.context.provider?.config?.tools, subject.suiteFolder);
  const declared = asStrings(tools?.map((tool) => flattened(tool).name));
  const sent = asObjects(asObject(subject.metadata.sent).requests).flatMap((request) =>
    Object.keys(asObject(request.tools)),
  );
  // Where servers or a rewrite gave the tools, the provider has checked the calls already, and has sent the whole list.
  const hasOthers =
    listServers(subject.context.provider?.config?.mcp).length > 0 || (tools && subject.metadata.unmatched);
  const complete = hasOthers ? sent.length > 0 : declared.length === tools?.length;
  const offered = { names: [...new Set([...declared, ...sent])], complete };
  refuseMisspeltNames(expectation, toolCalls(transcript), offered);
  const steps = transcript.steps.map((step) =>
    tools && !hasOthers && step.type === 'call' ? { ...step, invalid: invalidity(step, tools) } : step,
  );
  const grading = combine(gradeTrajectory({ ...transcript, steps }, expectation, subject.output));
  const idle = idleOptions(expectation);
  if (grading.outcome === 'pass' && idle.length > 0) throw nothingToCheck('trajectory', idle);
  if (grading.outcome === 'pass' && subject.metadata.unrecorded === true)
    throw new InputError(`${UNRECORDED}, so its tool calls are unknown. ${USE_THE_RECORDER}`);
  return grading;
});
