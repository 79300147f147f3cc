"""With this folder on PYTHONPATH, Python reaches loopback and nothing else, and the clients do not call home."""

import ipaddress
import os
import socket
import sys

os.environ.update(
    # Traces.
    OPENAI_AGENTS_DISABLE_TRACING="1",
    LANGSMITH_TRACING="false",
    # Price lists, tokenizers and other tables.
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    HF_HUB_OFFLINE="1",
    # LiteLLM's Rust code opens its own sockets, which this guard cannot see.
    LITELLM_RUST="0",
    # Cloud credentials.
    AWS_EC2_METADATA_DISABLED="true",
    NO_GCE_CHECK="true",
    # A proxy on loopback would carry traffic out past the guard.
    NO_PROXY="*",
    no_proxy="*",
)


def is_loopback(host):
    name = host.decode() if isinstance(host, bytes) else host
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def allow(address):
    """Takes a host, or a socket's address. None stands for a socket that is connected already."""
    host = address[0] if isinstance(address, tuple) else address
    if host is None or is_loopback(host):
        return
    # A client may swallow the error, so the tests read this file.
    if "GUARD_LOG" in os.environ:
        with open(os.environ["GUARD_LOG"], "a", encoding="utf-8") as log:
            print(host, file=log)
    raise PermissionError(f"Only loopback connections are allowed here, so {host} was refused.")


ADDRESS_AT = {
    "socket.connect": 1,
    "socket.sendto": 1,
    "socket.sendmsg": 1,
    "socket.getaddrinfo": 0,
    "socket.gethostbyname": 0,
    "socket.gethostbyaddr": 0,
    "socket.getnameinfo": 0,
}
sys.addaudithook(lambda event, args: allow(args[ADDRESS_AT[event]]) if event in ADDRESS_AT else None)


def guard(name, address_in):
    method = getattr(socket.socket, name)

    def guarded(self, *args):
        allow(address_in(args))
        return method(self, *args)

    setattr(socket.socket, name, guarded)


# These look a name up before they raise their audit event.
for each in ("bind", "connect", "connect_ex", "sendto"):
    guard(each, lambda args: args[-1])
guard("sendmsg", lambda args: args[3] if len(args) > 3 else None)
