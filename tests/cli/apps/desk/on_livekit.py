import desk
from livekit.agents import Agent, AgentServer, AgentSession, JobContext, RunContext, function_tool


class Front(Agent):
    @function_tool
    async def note(self, run: RunContext[desk.Visit], name: str) -> str:
        """Notes the caller's name."""
        noted = desk.note(run.userdata, name)
        await self.update_instructions(desk.instructions(run.userdata))
        return noted

    @function_tool
    async def look(self, run: RunContext[desk.Visit], at: str) -> str:
        """Looks something up."""
        return desk.look(run.userdata, at)

    @function_tool
    async def transfer_to_repairs(self) -> Agent:
        """Passes the caller on."""
        return Repairs(instructions=desk.REPAIRS, chat_ctx=self.chat_ctx.copy(exclude_instructions=True))


class Repairs(Agent):
    async def on_enter(self) -> None:
        self.session.generate_reply()


server = AgentServer()


@server.rtc_session()
async def entry(job: JobContext) -> None:
    visit = desk.Visit()
    session = AgentSession(llm="openai/gpt-5.4", userdata=visit)
    await session.start(Front(instructions=desk.instructions(visit)), room=job.room)
