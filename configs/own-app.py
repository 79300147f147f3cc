"""Stands in for your own program: a booking desk that needs only Python. It knows nothing of the eval."""

import json
import os
import sys
import urllib.request
from pathlib import Path

MODEL = "gpt-5.5"
MAX_STEPS = 6
BOOKINGS = {
    "BK-1001": {"status": "confirmed", "refundable": True},
    "BK-1002": {"status": "confirmed", "refundable": False},
}


def search_flights(origin, destination, date):
    """Lists the flights between two airports (IATA codes) on a day (YYYY-MM-DD)."""
    return {"flights": [{"flight_id": "IR-310", "price": 5200000}, {"flight_id": "W5-104", "price": 3900000}]}


def get_booking(booking_id):
    """Gives the status of a booking."""
    return BOOKINGS.get(booking_id, {"error": "no such booking"})


def cancel_booking(booking_id):
    """Cancels a booking."""
    return {"status": "cancelled"} if booking_id in BOOKINGS else {"error": "no such booking"}


TOOLS = {tool.__name__: tool for tool in (search_flights, get_booking, cancel_booking)}


def described(tool):
    names = tool.__code__.co_varnames[: tool.__code__.co_argcount]
    parameters = {"type": "object", "required": names, "properties": {name: {"type": "string"} for name in names}}
    return {"type": "function", "function": {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters}}


def ask_model(messages):
    # All that App needs of a program: the base URL and the key come from the environment.
    request = urllib.request.Request(
        os.environ["AVALAI_BASE_URL"] + "/chat/completions",
        json.dumps({"model": MODEL, "messages": messages, "tools": list(map(described, TOOLS.values()))}).encode(),
        {"Authorization": "Bearer " + os.environ["AVALAI_API_KEY"], "Content-Type": "application/json"},
    )
    with urllib.request.urlopen(request) as reply:
        return json.load(reply)["choices"][0]["message"]


def answer(conversation):
    instructions = Path(__file__).with_name("own-app.prompt.txt").read_text(encoding="utf-8")
    messages = [{"role": "system", "content": instructions}, *conversation]
    for _ in range(MAX_STEPS):
        message = ask_model(messages)
        if not message.get("tool_calls"):
            return message["content"]
        messages.append(message)
        for call in message["tool_calls"]:
            tool = TOOLS.get(call["function"]["name"])
            result = tool(**json.loads(call["function"]["arguments"])) if tool else {"error": "no such tool"}
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": json.dumps(result)})
    sys.exit(f"No answer after {MAX_STEPS} steps.")


print(answer(json.load(sys.stdin)["messages"]))
