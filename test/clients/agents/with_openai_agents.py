import asyncio

from agents import Agent, Runner, function_tool
from openai.types.responses import ResponseTextDeltaEvent
from shop import INSTRUCTIONS, MODEL, QUESTION, STREAM, find_order

agent = Agent(name="Shop", model=MODEL, instructions=INSTRUCTIONS, tools=[function_tool(find_order)])


async def main():
    if not STREAM:
        return print((await Runner.run(agent, QUESTION)).final_output)
    async for event in Runner.run_streamed(agent, QUESTION).stream_events():
        if event.type == "raw_response_event" and isinstance(event.data, ResponseTextDeltaEvent):
            print(event.data.delta, end="", flush=True)


asyncio.run(main())
