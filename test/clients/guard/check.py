"""Prints what the guard does with each way out. No socket stands behind a foreign address, so nothing can be sent."""

import json
import socket
import sys


def outcome(act):
    try:
        act()
    except PermissionError:
        return "refused"
    except TypeError:
        pass
    return "allowed"


def ways(host):
    address = (host, 80)
    for event in ("connect", "sendto", "sendmsg"):
        yield lambda: sys.audit(f"socket.{event}", None, address)
    for event in ("getaddrinfo", "gethostbyname", "gethostbyaddr"):
        yield lambda: sys.audit(f"socket.{event}", host)
    yield lambda: sys.audit("socket.getnameinfo", address)
    yield lambda: socket.socket.connect(None, address)
    yield lambda: socket.socket.connect_ex(None, address)
    yield lambda: socket.socket.sendto(None, b"", address)
    yield lambda: socket.socket.sendmsg(None, [], [], 0, address)


print(json.dumps({host: sorted({outcome(way) for way in ways(host)}) for host in sys.argv[1:]}))
