"""The same tool loop as routes.mjs, on the official Python SDK."""

import sys

from openai import OpenAI

route, mode, question = sys.stdin.read().split(" ", 2)
client = OpenAI()
TOOL = {"name": "find_order", "parameters": {"type": "object", "properties": {"order": {"type": "integer"}}}}
RESULT = '{"city":"Tabriz"}'


def chat():
    messages = [{"role": "user", "content": question}]
    while True:
        request = {"model": "gpt-5.5", "messages": messages, "tools": [{"type": "function", "function": TOOL}]}
        if mode == "stream":
            with client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
                reply = stream.get_final_completion()
        else:
            reply = client.chat.completions.create(**request)
        message = reply.choices[0].message
        if not message.tool_calls:
            return message.content
        messages += [message, {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": RESULT}]


def responses():
    items = [{"role": "user", "content": question}]
    while True:
        request = {"model": "gpt-5.5", "input": items, "tools": [{"type": "function", **TOOL}]}
        if mode == "stream":
            *_, last = client.responses.create(**request, stream=True)
            reply = last.response
        else:
            reply = client.responses.create(**request)
        calls = [item for item in reply.output if item.type == "function_call"]
        if not calls:
            return reply.output_text
        items += [*reply.output, {"type": "function_call_output", "call_id": calls[0].call_id, "output": RESULT}]


client.embeddings.create(model="text-embedding-3-small", input=question)
print({"chat": chat, "responses": responses}[route]())
