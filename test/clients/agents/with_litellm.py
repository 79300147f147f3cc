import json

from litellm import completion, stream_chunk_builder
from shop import DESCRIPTION, INSTRUCTIONS, MODEL, QUESTION, SCHEMA, STREAM, find_order

tools = [{"type": "function", "function": {"name": "find_order", "description": DESCRIPTION, "parameters": SCHEMA}}]
messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": QUESTION}]

while True:
    response = completion(model=MODEL, messages=messages, tools=tools, stream=STREAM)
    message = (stream_chunk_builder(list(response), messages=messages) if STREAM else response).choices[0].message
    if not message.tool_calls:
        break
    messages.append(message)
    for call in message.tool_calls:
        result = find_order(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "name": call.function.name, "content": result})

print(message.content)
