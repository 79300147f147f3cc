"""Runs an agent under real instrumentation, as `traced.py WAY AGENT.py MODEL [stream]`. Spans go to COLLECTOR."""

import importlib
import os
import runpy
import sys

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

family, _, library = sys.argv[1].partition(":")
sys.argv = sys.argv[2:]
os.environ.update(
    # The instrumentation below replaces that SDK's own exporter.
    OPENAI_AGENTS_DISABLE_TRACING="0",
)

if family == "langfuse":
    from langfuse import Langfuse

    langfuse = Langfuse(public_key="pk-lf-test", secret_key="sk-lf-test", base_url=os.environ["COLLECTOR"])
    root, flush = langfuse.start_as_current_observation(name="request"), langfuse.flush
else:
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(os.environ["COLLECTOR"] + "/v1/traces")))
    trace.set_tracer_provider(provider)
    root, flush = trace.get_tracer("shop").start_as_current_span("request"), provider.force_flush

if library == "pydantic_ai":
    from pydantic_ai import Agent

    Agent.instrument_all()
elif (family, library) == ("langfuse", "openai"):
    import langfuse.openai
elif (family, library) == ("langfuse", "langchain"):
    from contextvars import ContextVar

    from langchain_core.tracers.context import register_configure_hook
    from langfuse.langchain import CallbackHandler

    register_configure_hook(ContextVar("langfuse", default=CallbackHandler()), True)
else:
    module = importlib.import_module(f"{family}.instrumentation.{library}")
    own = [kind for name, kind in vars(module).items() if name.endswith("Instrumentor") and name != "BaseInstrumentor"]
    own[0]().instrument()

with root:
    runpy.run_path(sys.argv[0])
flush()
