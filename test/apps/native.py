"""The same tool loop as routes.mjs on the vendors' own routes, with only the standard library."""

import json
import os
import sys
import urllib.request

route, mode, question = sys.stdin.read().split(" ", 2)
SCHEMA = {"type": "object", "properties": {"order": {"type": "integer"}}}
RESULT = {"city": "Tabriz"}


def post(url, headers, body):
    request = urllib.request.Request(url, json.dumps(body).encode(), {"content-type": "application/json", **headers})
    with urllib.request.urlopen(request) as reply:
        return [json.loads(line[5:]) for line in reply if line.startswith(b"data:")] if mode == "stream" else [json.load(reply)]


def messages():
    turns = [{"role": "user", "content": question}]
    tools = [{"name": "find_order", "input_schema": SCHEMA}]
    while True:
        body = {"model": "claude-sonnet-4-6", "max_tokens": 500, "messages": turns, "tools": tools, "stream": mode == "stream"}
        headers = {"x-api-key": os.environ["ANTHROPIC_API_KEY"], "anthropic-version": "2023-06-01"}
        events = post(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", headers, body)
        blocks = events[0].get("content") or [event["content_block"] for event in events if "content_block" in event]
        pieces = lambda name: "".join(event.get("delta", {}).get(name, "") for event in events)
        if blocks[-1]["type"] == "text":
            return blocks[-1]["text"] + pieces("text")
        blocks[-1]["input"] = blocks[-1]["input"] or json.loads(pieces("partial_json"))
        result = {"type": "tool_result", "tool_use_id": blocks[-1]["id"], "content": json.dumps(RESULT)}
        turns += [{"role": "assistant", "content": blocks}, {"role": "user", "content": [result]}]


def gemini():
    turns = [{"role": "user", "parts": [{"text": question}]}]
    tools = [{"functionDeclarations": [{"name": "find_order", "parameters": SCHEMA}]}]
    action = "streamGenerateContent?alt=sse" if mode == "stream" else "generateContent"
    url = f"{os.environ['GOOGLE_GEMINI_BASE_URL']}/v1beta/models/gemini-3.8-flash:{action}"
    while True:
        events = post(url, {"x-goog-api-key": os.environ["GEMINI_API_KEY"]}, {"contents": turns, "tools": tools})
        parts = [part for event in events for each in event.get("candidates", []) for part in each.get("content", {}).get("parts", [])]
        if not any("functionCall" in part for part in parts):
            return "".join(part.get("text", "") for part in parts)
        result = {"functionResponse": {"name": "find_order", "response": RESULT}}
        turns += [{"role": "model", "parts": parts}, {"role": "user", "parts": [result]}]


print({"messages": messages, "gemini": gemini}[route]())
