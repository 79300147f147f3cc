import type { Approval } from './policy.ts';
import type { Spend } from './spend.ts';

/** Worth knowing, whatever the verdict. It is plain data, so results can store it. */
export type Note =
  | { kind: 'simulated' | 'stored_baseline' | 'one_shard' | 'same_moment' | 'older_candidate' }
  | { kind: 'nothing_differs'; ownCode: boolean }
  | { kind: 'same_requests' }
  | { kind: 'no_baseline'; ref: string }
  | { kind: 'dependencies'; files: string[]; installed: boolean }
  | { kind: 'advisory' | 'override' | 'trusted' | 'unbounded_score'; metric: string }
  | { kind: 'advisory_fall'; metric: string; before: number; after: number; names: string[] }
  | { kind: 'different_judges'; metric: string; before: string; after: string }
  | { kind: 'accepted' | 'stale_approval'; approval: Approval }
  | { kind: 'unpaired_columns' | 'never_passed' | 'unchecked' | 'added_passing' | 'added_failing'; names: string[] }
  | {
      kind: 'cached' | 'copies' | 'errored' | 'awaiting_review' | 'recalled' | 'unpriced' | 'unrecorded';
      count: number;
    }
  | { kind: 'cut_replies' | 'crashes' | 'out_of_turns'; baseline: number; candidate: number }
  | { kind: 'coverage'; path: string; ran: number; total: number }
  | { kind: 'unnamed_approvals'; path: string }
  | { kind: 'tag'; tag: string }
  | { kind: 'spend'; spend: Spend; shard?: number }
  | { kind: 'could_miss'; fall: number; caseRate: number }
  | { kind: 'text'; text: string };
