from google import genai
from google.genai import types
from shop import INSTRUCTIONS, MODEL, QUESTION, STREAM, find_order

client = genai.Client()
config = types.GenerateContentConfig(system_instruction=INSTRUCTIONS, tools=[find_order])
chat = client.chats.create(model=MODEL, config=config)

if STREAM:
    for chunk in chat.send_message_stream(QUESTION):
        print(chunk.text or "", end="", flush=True)
else:
    print(chat.send_message(QUESTION).text)
