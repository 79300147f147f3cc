import { InputError } from '../lib/core/errors.ts';
import { invalidity, loadTools } from '../lib/gateway/agent/tools.ts';
import { type Assertion, combine, defineAssertion } from '../lib/promptfoo/plugin/assertion.ts';
import { gradeTrajectory } from '../lib/trajectory/boundaries.ts';
import { ExpectationSchema } from '../lib/trajectory/expectation.ts';

/** Grades an agent's whole run, with a named score for each boundary. */
export const trajectory: Assertion = defineAssertion('trajectory', ExpectationSchema, async (subject, expectation) => {
  const { transcript } = subject;
  if (!transcript) {
    throw new InputError(
      'There is no transcript. Use Chat, Responses or Replay, or have your provider return metadata.messages or metadata.trace.',
    );
  }
  // A recorded run, or one by the user's own agent, has not had its arguments checked against the tools.
  const tools = await loadTools(subject.context.provider?.config?.tools, subject.suiteFolder);
  const steps = transcript.steps.map((step) =>
    tools && step.type === 'call' ? { ...step, invalid: invalidity(step, tools) } : step,
  );
  return combine(gradeTrajectory({ ...transcript, steps }, expectation, subject.output));
});
