export const messagesBody = (content, stop_reason = 'end_turn') => ({
  type: 'message',
  role: 'assistant',
  model: 'served',
  content: typeof content === 'string' ? [{ type: 'text', text: content }] : content,
  stop_reason,
  usage: { input_tokens: 100, output_tokens: 10 },
});

export const geminiBody = (parts, finishReason = 'STOP') => ({
  candidates: [
    { content: { role: 'model', parts: typeof parts === 'string' ? [{ text: parts }] : parts }, finishReason },
  ],
  usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
  modelVersion: 'served',
});
