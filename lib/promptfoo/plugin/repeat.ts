import type { CallApiContextParams } from 'promptfoo';
import type { Repeat } from '../../gateway/seed.ts';
import type { Rewrite } from '../../model/rewrite.ts';

/** Promptfoo counts repeats anew in each run, and a check has many runs, so `check` names each repeat itself. */
export type RepeatContext = CallApiContextParams & { avalaiRepeat?: string; avalaiRewrite?: Rewrite };

export function readRepeat(context: RepeatContext | undefined): Repeat {
  const name = context?.avalaiRepeat ?? context?.repeatIndex;
  // With one seed for all cases, they would all be lucky or unlucky together.
  return name ? { name, vars: context?.test?.vars } : undefined;
}

/** How a search wants this one trial's requests changed. */
export function readRewrite(context: RepeatContext | undefined): Rewrite | undefined {
  return context?.avalaiRewrite;
}
