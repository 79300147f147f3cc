import type { SideName } from '../../model/trial.ts';
import type { Spend } from './spend.ts';

// What the command and its hook inside Promptfoo say to each other.

export const ORDER_VARIABLE = 'AVALAI_EVAL_ORDER';

export interface ListedTest {
  id: string;
  tags: string[];
  repeat?: number;
  /** The providers that may run it. */
  providers: string[];
}

/** A suite as Promptfoo loaded it. */
export interface Listing {
  tests: ListedTest[];
  providers: { label: string; id: string; config: unknown }[];
  prompts: string[];
  /** The mean length of a test's variables, in bytes. */
  meanInputBytes: number;
  hasScenarios: boolean;
  /** Changes with any test, prompt or provider. */
  fingerprint: string;
  policy?: unknown;
}

export interface Draw {
  test: number;
  sides: Record<string, SideName>;
  prompt?: string;
  count: number;
  fresh: boolean;
}

export interface Caps {
  maxCalls?: number;
  maxCost?: number;
}

export type Order =
  | { kind: 'list'; file: string }
  | { kind: 'tag'; tag: string }
  | { kind: 'draw'; draws: Draw[]; journal: string; spent: Spend; caps: Caps; opening: boolean };

export type Halt = 'calls' | 'cost' | 'unpriced' | 'errors' | 'interrupted';

export type Report = { spent: Spend } | { halt: Halt };

/** The cap that one more trial would break, with `running` trials still to be paid for. */
export function capReached({ maxCalls, maxCost }: Caps, spent: Spend, running = 0): Halt | undefined {
  if (maxCalls !== undefined && spent.calls + running >= maxCalls) return 'calls';
  if (maxCost === undefined) return undefined;
  if (spent.unpriced > 0) return 'unpriced';
  const perCall = spent.calls > 0 ? spent.usd / spent.calls : 0;
  return spent.usd + (running + 1) * perCall >= maxCost ? 'cost' : undefined;
}
