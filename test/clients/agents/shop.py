"""What the agents share. Each is run as `AGENT.py MODEL [stream]`, with the question on standard input."""

import sys

MODEL = sys.argv[1]
STREAM = "stream" in sys.argv[2:]
QUESTION = sys.stdin.read()
INSTRUCTIONS = "You help a shop's customers. Look an order up before you say where it is."


def find_order(order_id: int) -> str:
    """Says where an order is.

    Args:
        order_id: The order's number.
    """
    return f"سفارش {order_id} در تبریز است"


DESCRIPTION = "Says where an order is."
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "integer"}}, "required": ["order_id"]}
