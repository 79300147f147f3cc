from langchain.agents import create_agent
from langchain.messages import AIMessageChunk
from shop import INSTRUCTIONS, MODEL, QUESTION, STREAM, find_order

# create_agent builds a LangGraph graph.
agent = create_agent(model=MODEL, tools=[find_order], system_prompt=INSTRUCTIONS)
state = {"messages": [{"role": "user", "content": QUESTION}]}

if STREAM:
    for token, _ in agent.stream(state, stream_mode="messages"):
        if isinstance(token, AIMessageChunk):
            print(token.text, end="", flush=True)
else:
    print(agent.invoke(state)["messages"][-1].text)
