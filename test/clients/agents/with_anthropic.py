from anthropic import Anthropic, beta_tool
from shop import INSTRUCTIONS, MODEL, QUESTION, STREAM, find_order

runner = Anthropic().beta.messages.tool_runner(
    model=MODEL,
    max_tokens=1024,
    system=INSTRUCTIONS,
    tools=[beta_tool(find_order)],
    messages=[{"role": "user", "content": QUESTION}],
    stream=STREAM,
)

if STREAM:
    for stream in runner:
        for text in stream.text_stream:
            print(text, end="", flush=True)
else:
    print(runner.until_done().content[-1].text)
