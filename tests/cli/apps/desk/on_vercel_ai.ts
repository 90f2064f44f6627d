// The SDK has no handoff of its own. A tool ends the first agent's run, and the route starts the second.

import { openai } from "@ai-sdk/openai";
import * as ai from "ai";
import { z } from "zod";
import * as desk from "./desk";

const model = openai("gpt-5.4");
const visit = new desk.Visit();

const front = new ai.ToolLoopAgent({
  id: "front",
  model,
  runtimeContext: visit,
  prepareStep: () => ({ instructions: desk.instructions(visit) }),
  stopWhen: ai.hasToolCall("transfer_to_repairs"),
  tools: {
    note: ai.tool({
      description: "Notes the caller's name.",
      inputSchema: z.object({ name: z.string() }),
      execute: ({ name }) => desk.note(visit, name),
    }),
    look: ai.tool({
      description: "Looks something up.",
      inputSchema: z.object({ at: z.string() }),
      execute: ({ at }) => desk.look(visit, at),
    }),
    transfer_to_repairs: ai.tool({
      description: "Passes the caller on.",
      inputSchema: z.object({}),
      execute() {
        speaker = repairs;
        return "Passed on.";
      },
    }),
  },
});
const repairs = new ai.ToolLoopAgent({ id: "repairs", model, instructions: desk.REPAIRS });
let speaker = front;

export async function POST(request: Request): Promise<Response> {
  const messages = await ai.convertToModelMessages((await request.json()).messages);
  const stream = ai.createUIMessageStream({
    async execute({ writer }) {
      for (let last; last !== speaker;) {
        last = speaker;
        const result = await last.stream({ messages });
        for await (const chunk of ai.toUIMessageStream({ stream: result.stream })) writer.write(chunk);
        messages.push(...(await result.responseMessages));
      }
    },
  });
  return ai.createUIMessageStreamResponse({ stream });
}
