"""A shop's MCP server, made with the Python SDK. Its orders are a JSON file in the trial's fixture."""

import json
import os
from datetime import date
from pathlib import Path

from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

server = MCPServer("orders")
FILE = Path(os.environ["AVALAI_EVAL_FIXTURE"], "orders.json")


class Order(BaseModel):
    id: int
    status: str


@server.tool()
def cancel(id: int, day: date, reason: str | None = None) -> Order:
    """Cancels an order."""
    orders = json.loads(FILE.read_text())
    if str(id) not in orders:
        raise ValueError("no such order")
    FILE.write_text(json.dumps({**orders, str(id): reason}))
    return Order(id=id, status="cancelled")


server.run()
