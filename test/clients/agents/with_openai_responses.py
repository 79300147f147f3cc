import json

from openai import OpenAI
from shop import DESCRIPTION, INSTRUCTIONS, MODEL, QUESTION, SCHEMA, STREAM, find_order

client = OpenAI()
tools = [{"type": "function", "name": "find_order", "description": DESCRIPTION, "parameters": SCHEMA}]


def ask(**request):
    if not STREAM:
        response = client.responses.create(model=MODEL, instructions=INSTRUCTIONS, tools=tools, **request)
        print(response.output_text, end="")
        return response
    with client.responses.stream(model=MODEL, instructions=INSTRUCTIONS, tools=tools, **request) as stream:
        for event in stream:
            if event.type == "response.output_text.delta":
                print(event.delta, end="", flush=True)
        return stream.get_final_response()


response = ask(input=QUESTION)
while calls := [item for item in response.output if item.type == "function_call"]:
    results = [
        {"type": "function_call_output", "call_id": call.call_id, "output": find_order(**json.loads(call.arguments))}
        for call in calls
    ]
    response = ask(input=results, previous_response_id=response.id)
