// What a provider's model may be able to do, and how a reply shows it.
import { asObject, asObjects, type JsonObject, tryJson } from '../core/json.ts';
import type { Finished } from '../gateway/agent/loop.ts';
import { quote } from '../text/display.ts';
import { flattened, type Settings } from '../wire/route.ts';

export interface Capability {
  name: string;
  option: string;
  /** `options` are the provider's, with its `passthrough` over them. */
  isUsed(options: JsonObject): boolean;
  /** For a call that tries this alone. */
  prompt: string;
  standIn: Partial<Settings>;
  /** Whether the suite's own request is enough to tell. It is, unless this says otherwise. */
  isShown?(run: Finished): boolean;
  fault(run: Finished): string | false;
}

export const SAY_OK = 'Reply with: ok';

const OK_SCHEMA = {
  type: 'object',
  additionalProperties: false,
  required: ['ok'],
  properties: { ok: { type: 'boolean' } },
};

function hasCall({ transcript }: Finished): boolean {
  return transcript.steps.some((step) => step.type === 'call');
}

export function lacksAnswer(run: Finished): string | false {
  const { stop } = run.transcript;
  const fix = stop === 'truncated' ? '. Thinking counts as output, so raise "max_output_tokens".' : '';
  return run.text === '' && !hasCall(run) && `no text came (${stop})${fix}`;
}

export const CAPABILITIES: readonly Capability[] = [
  {
    name: 'tools',
    option: 'tools',
    isUsed: ({ tools, tool_choice }) =>
      tool_choice !== 'none' && asObjects(tools).some((tool) => flattened(tool).type === 'function'),
    prompt: 'Call the tool "report" with ok set to true.',
    standIn: { tools: [{ name: 'report', description: 'Reports a result.', parameters: OK_SCHEMA }] },
    // A model may rightly call none of the suite's tools, and then a gateway that drops them looks the same.
    isShown: hasCall,
    fault: (run) => !hasCall(run) && `the model did not call the tool, and said ${quote(run.text)}`,
  },
  {
    name: 'JSON schema',
    option: 'response_format',
    isUsed: ({ response_format }) => asObject(response_format).type === 'json_schema',
    prompt: 'Is water wet?',
    standIn: { response_format: { type: 'json_schema', name: 'answer', strict: true, schema: OK_SCHEMA } },
    // A refusal, or a reply that was cut short, is not held to the schema.
    fault: ({ text, transcript }) =>
      transcript.stop === 'completed' && tryJson(text) === undefined && `the schema was ignored: ${quote(text)}`,
  },
  {
    name: 'streaming',
    option: 'stream',
    isUsed: ({ stream }) => stream === true,
    prompt: SAY_OK,
    standIn: { stream: true },
    fault: ({ text, exchanges }) =>
      text !== '' && exchanges.at(-1)?.firstTokenMs === undefined && 'the reply came whole, not as a stream',
  },
  {
    name: 'temperature',
    option: 'temperature',
    isUsed: ({ temperature }) => typeof temperature === 'number',
    prompt: SAY_OK,
    standIn: { temperature: 0 },
    fault: () => false,
  },
];
