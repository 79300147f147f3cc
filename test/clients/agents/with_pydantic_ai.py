import asyncio

from pydantic_ai import Agent
from shop import INSTRUCTIONS, MODEL, QUESTION, STREAM, find_order

agent = Agent(MODEL, instructions=INSTRUCTIONS, tools=[find_order])


async def main():
    if not STREAM:
        return print((await agent.run(QUESTION)).output)
    async with agent.run_stream(QUESTION) as result:
        async for text in result.stream_text(delta=True):
            print(text, end="", flush=True)


asyncio.run(main())
