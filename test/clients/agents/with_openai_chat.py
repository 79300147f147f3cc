import json

from openai import OpenAI
from shop import DESCRIPTION, INSTRUCTIONS, MODEL, QUESTION, SCHEMA, STREAM, find_order

client = OpenAI()
tools = [{"type": "function", "function": {"name": "find_order", "description": DESCRIPTION, "parameters": SCHEMA}}]
messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": QUESTION}]


def ask():
    if not STREAM:
        message = client.chat.completions.create(model=MODEL, messages=messages, tools=tools).choices[0].message
        print(message.content or "", end="")
        return message.content, message.tool_calls or []
    text, calls = "", {}
    for chunk in client.chat.completions.create(model=MODEL, messages=messages, tools=tools, stream=True):
        delta = chunk.choices[0].delta
        print(delta.content or "", end="", flush=True)
        text += delta.content or ""
        for piece in delta.tool_calls or []:
            if piece.index in calls:
                calls[piece.index].function.arguments += piece.function.arguments
            else:
                calls[piece.index] = piece
    return text, list(calls.values())


while True:
    text, calls = ask()
    if not calls:
        break
    messages.append({"role": "assistant", "content": text, "tool_calls": calls})
    for call in calls:
        result = find_order(**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
