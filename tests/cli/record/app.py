"""An app that knows nothing of the recorder. It asks each API twice, whole and streamed, and prints the replies."""

import anthropic
import openai
from google import genai

QUESTION = "Where are the maps?"
MESSAGES = [{"role": "user", "content": QUESTION}]


def system(time):
    text = f"It is {time}.\n" + "Maps are lent for two weeks.\n" * 300
    return [{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}]


claude = anthropic.Anthropic()
asking = {"model": "claude-sonnet-4-6", "max_tokens": 50, "messages": MESSAGES}
print(claude.messages.create(system=system("09:14"), **asking).content[0].text)
with claude.messages.stream(system=system("09:15"), **asking) as stream:
    print("".join(stream.text_stream))

gpt = openai.OpenAI()
print(gpt.chat.completions.create(model="gpt-4.1", messages=MESSAGES).choices[0].message.content)
chunks = gpt.chat.completions.create(
    model="gpt-4.1", messages=MESSAGES, stream=True, stream_options={"include_usage": True}
)
print("".join(choice.delta.content for chunk in chunks for choice in chunk.choices))

print(gpt.responses.create(model="gpt-5.4", input=QUESTION).output_text)
events = gpt.responses.create(model="gpt-5.4", input=QUESTION, stream=True)
print("".join(event.delta for event in events if event.type == "response.output_text.delta"))

gemini = genai.Client()
print(gemini.models.generate_content(model="gemini-3.8-flash", contents=QUESTION).text)
parts = gemini.models.generate_content_stream(model="gemini-3.8-flash", contents=QUESTION)
print("".join(part.text for part in parts))
