// One tool call, as each agent framework writes it.
export const assistant = (...content) => ({ role: 'assistant', content });
export const [ASK, DONE] = [
  { role: 'user', content: 'Go' },
  { role: 'assistant', content: 'Done' },
];

function langChain({ name, args, value, failed }) {
  return [
    ['human', 'HumanMessage', { content: 'Go' }],
    [
      'ai',
      'AIMessage',
      {
        content: [{ type: 'tool_use', id: 'c', name, input: '' }],
        tool_calls: [{ id: 'c', name, args, type: 'tool_call' }],
        invalid_tool_calls: [],
        additional_kwargs: { tool_calls: [{ id: 'c', function: { name, arguments: JSON.stringify(args) } }] },
      },
    ],
    [
      'tool',
      'ToolMessage',
      { content: JSON.stringify(value), tool_call_id: 'c', name: null, status: failed ? 'error' : 'success' },
    ],
    ['ai', 'AIMessageChunk', { content: 'Done', tool_calls: [], tool_call_chunks: [] }],
  ];
}

function agents({ name, args, value, failed }) {
  const output = { type: 'text', text: failed ? 'An error occurred while running the tool.' : JSON.stringify(value) };
  return [
    { type: 'message', ...ASK },
    { type: 'reasoning', content: [{ type: 'input_text', text: 'Hm' }] },
    { type: 'function_call', id: 'item', callId: 'c', name, arguments: JSON.stringify(args) },
    { type: 'function_call_result', callId: 'c', name, status: 'completed', output },
    { type: 'message', ...assistant({ type: 'output_text', text: 'Done' }) },
  ];
}

const uiMessage = (part) => ({
  role: 'assistant',
  parts: [
    { type: 'step-start' },
    { type: 'reasoning', text: 'Hm' },
    part,
    { type: 'step-start' },
    { type: 'text', text: 'Done' },
  ],
});
export const uiState = ({ args, value, failed }) => ({
  toolCallId: 'c',
  input: args,
  ...(failed ? { state: 'output-error', errorText: 'down' } : { state: 'output-available', output: value }),
});
const orError = ({ value, failed }) => (failed ? { error: 'down' } : value);
const invocation = (run) => ({
  state: 'result',
  step: 0,
  toolCallId: 'c',
  toolName: run.name,
  args: run.args,
  result: orError(run),
});

/** One run, as each framework writes it: the user says "Go", one tool answers or fails, and the model says "Done". */
export const WRITERS = {
  'AI SDK 4 model messages': ({ name, args, value, failed }) => [
    ASK,
    assistant({ type: 'reasoning', text: 'Hm' }, { type: 'tool-call', toolCallId: 'c', toolName: name, args }),
    {
      role: 'tool',
      content: [{ type: 'tool-result', toolCallId: 'c', toolName: name, result: value, isError: failed }],
    },
    DONE,
  ],
  'AI SDK 5 model messages': ({ name, args, value, failed }) => [
    ASK,
    assistant(
      { type: 'tool-call', toolCallId: 'c', toolName: name, input: args },
      { type: 'tool-approval-request', toolCallId: 'c' },
    ),
    { role: 'tool', content: [{ type: 'tool-approval-response', approved: true }] },
    {
      role: 'tool',
      content: [
        {
          type: 'tool-result',
          toolCallId: 'c',
          toolName: name,
          output: { type: failed ? 'error-json' : 'json', value },
        },
      ],
    },
    DONE,
  ],
  'AI SDK 4 UI messages': (run) => [
    ASK,
    {
      ...uiMessage({ type: 'tool-invocation', toolInvocation: invocation(run) }),
      content: 'Done',
      toolInvocations: [invocation(run)],
    },
  ],
  'AI SDK 4 UI messages with no parts': (run) => [ASK, { ...DONE, toolInvocations: [invocation(run)] }],
  'AI SDK 5 UI messages': (run) => [ASK, uiMessage({ type: `tool-${run.name}`, ...uiState(run) })],
  'AI SDK 5 dynamic tools': (run) => [ASK, uiMessage({ type: 'dynamic-tool', toolName: run.name, ...uiState(run) })],
  'LangChain objects': (run) => langChain(run).map(([type, , fields]) => ({ type, ...fields })),
  'LangChain stored': (run) => langChain(run).map(([type, , data]) => ({ type, data })),
  'LangChain serialised': (run) =>
    langChain(run).map(([, name, kwargs]) => ({
      lc: 1,
      type: 'constructor',
      id: ['langchain_core', 'messages', name],
      kwargs,
    })),
  Anthropic: ({ name, args, value, failed }) => [
    ASK,
    assistant({ type: 'thinking', thinking: 'Hm' }, { type: 'tool_use', id: 'c', name, input: args }),
    {
      role: 'user',
      content: [
        {
          type: 'tool_result',
          tool_use_id: 'c',
          content: [{ type: 'text', text: JSON.stringify(value) }],
          is_error: failed,
        },
      ],
    },
    DONE,
  ],
  'Anthropic server tools': ({ name, args, value, failed }) => [
    ASK,
    assistant(
      { type: 'server_tool_use', id: 'c', name, input: args },
      {
        type: 'web_search_tool_result',
        tool_use_id: 'c',
        content: failed ? { type: 'web_search_tool_result_error' } : value,
      },
      { type: 'text', text: 'Do' },
      { type: 'text', text: 'ne' },
    ),
  ],
  Gemini: (run) => [
    { role: 'user', parts: [{ text: 'Go' }] },
    {
      role: 'model',
      parts: [
        { text: 'Hm', thought: true },
        { functionCall: { name: run.name, args: run.args }, thoughtSignature: 's' },
      ],
    },
    { role: 'user', parts: [{ functionResponse: { name: run.name, response: orError(run) } }] },
    { role: 'model', parts: [{ text: 'Done', thoughtSignature: 's' }] },
  ],
  'ADK events from Python': (run) =>
    [
      ['user', { text: 'Go' }],
      ['model', { function_call: { id: null, name: run.name, args: run.args } }],
      ['user', { function_response: { id: null, name: run.name, response: orError(run) } }],
      ['model', { text: 'Done' }],
    ].map(([role, part]) => ({
      author: 'a',
      content: { role, parts: [{ text: null, function_call: null, ...part }] },
    })),
  'Bedrock Converse': ({ name, args, value, failed }) => [
    { role: 'user', content: [{ text: 'Go' }, { cachePoint: { type: 'default' } }] },
    assistant(
      { reasoningContent: { reasoningText: { text: 'Hm' } } },
      { toolUse: { toolUseId: 'c', name, input: args } },
    ),
    {
      role: 'user',
      content: [{ toolResult: { toolUseId: 'c', content: [{ json: value }], status: failed ? 'error' : 'success' } }],
    },
    assistant({ text: 'Done' }),
  ],
  'Pydantic AI': ({ name, args, value, failed }) => [
    { kind: 'request', parts: [{ part_kind: 'user-prompt', content: ['Go', { kind: 'image-url' }] }] },
    {
      kind: 'response',
      parts: [
        { part_kind: 'thinking', content: 'Hm' },
        { part_kind: 'tool-call', tool_name: name, args, tool_call_id: 'c' },
      ],
    },
    {
      kind: 'request',
      parts: [
        { part_kind: failed ? 'retry-prompt' : 'tool-return', tool_name: name, content: value, tool_call_id: 'c' },
      ],
    },
    { kind: 'response', parts: [{ part_kind: 'text', content: 'Done' }] },
  ],
  'OpenAI Agents history': agents,
  'OpenAI Agents run items': (run) => agents(run).map((rawItem) => ({ type: 'run_item', rawItem })),
  'an approved MCP call': ({ name, args, value, failed }) => [
    ASK,
    { type: 'mcp_list_tools', tools: [{ name }] },
    { type: 'mcp_approval_request', id: 'r', name, arguments: JSON.stringify(args) },
    { type: 'mcp_approval_response', approval_request_id: 'r', approve: true },
    {
      type: 'mcp_call',
      id: 'c',
      approval_request_id: 'r',
      name,
      output: failed ? null : JSON.stringify(value),
      error: failed ? 'down' : null,
    },
    DONE,
  ],
  OpenTelemetry: (run) => [
    { role: 'user', parts: [{ type: 'text', content: 'Go' }] },
    { role: 'assistant', parts: [{ type: 'tool_call', id: 'c', name: run.name, arguments: run.args }] },
    { role: 'tool', parts: [{ type: 'tool_call_response', id: 'c', response: orError(run) }] },
    { role: 'assistant', parts: [{ type: 'text', content: 'Done' }] },
  ],
  'Chat in camelCase': (run) => [
    ASK,
    { role: 'assistant', toolCalls: [{ id: 'c', function: { name: run.name, arguments: JSON.stringify(run.args) } }] },
    { role: 'tool', toolCallId: 'c', content: JSON.stringify(orError(run)) },
    DONE,
  ],
};
