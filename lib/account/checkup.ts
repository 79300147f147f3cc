// What `doctor` finds. `doctor --json` prints it as it is.

export interface ProbeResult {
  name: string;
  ok: boolean;
  /** The suite cannot run without it. */
  needed: boolean;
  detail: string;
}

/** What a model's first reply showed. */
export interface FirstReply {
  latencyMs: number;
  inputTokens?: number;
  outputTokens: number;
  /** The tier that served it, or else the one that was asked for. */
  serviceTier?: string;
  requestsPerMinute?: number;
  tokensPerMinute?: number;
  simulated?: boolean;
}

export interface Forecast {
  calls: number;
  tokensPerCall: { input: number; output: number };
  usd?: number;
  minutes: number;
}

/** About one account, or one model with its options. */
export interface Section {
  title: string;
  findings: ProbeResult[];
  /** Where the replies differ from what AvalAI documents. */
  departures: string[];
  sample?: FirstReply;
  forecast?: Forecast;
}

export interface Checkup {
  ok: boolean;
  simulated: boolean;
  sections: Section[];
  /** The providers and graders that are not this pack's, that only Promptfoo can build, or that run a program. */
  notProbed: string[];
}
