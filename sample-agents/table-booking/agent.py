# A LiveKit voice agent. It needs: pip install "livekit-agents>=1.8,<2"
#
# The host answers questions, and hands the call to the booking desk when the caller wants a table. Neither one's
# instructions change during a call: what is learnt goes into tool results, so each request extends the one before.

from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from diary import DISHES, LARGEST_PARTY, Booking, Diary
from livekit.agents import (
    Agent,
    AgentServer,
    AgentSession,
    ChatContext,
    JobContext,
    RunContext,
    ToolError,
    cli,
    function_tool,
)

HOUSE = Path(__file__).with_name("house.md").read_text(encoding="utf-8")

HOST = """\
# Your job

You are the host, and the first voice that a caller hears. Answer questions about the restaurant from the notes above.
For what is in a dish, call look_up_dish every time: the kitchen changes its recipes, and a guess can hurt somebody.
You cannot see the diary. As soon as the caller wants to book or cancel a table, call transfer_to_bookings.
Do not ask for the day or the size of the party first, or they will have to say it twice.
"""

BOOKINGS = """\
# Your job

You keep the diary. The host has passed this caller on, and you have heard it all, so do not greet them again.
To book, learn the day and the size of the party, call find_tables, and offer the two times nearest to their wish.
Once they have chosen, ask for a name, read the booking back, and call book_table only after a clear yes.
Put any allergy, wheelchair or high chair that was mentioned in the booking's note.
To cancel, call find_booking, say which booking you found, and call cancel_booking only after a clear yes.
"""


def instructions(job: str) -> str:
    # The date is last and has no time of day, so all of a day's calls share the text.
    return f"{HOUSE}\n{job}\nToday is {date.today():%A %Y-%m-%d}."


@dataclass
class Caller:
    """What is known of this call. The model sees only what the tools tell it."""

    phone: str | None = None
    day: date | None = None
    party: int | None = None
    offered: list[str] = field(default_factory=list)
    booking: Booking | None = None


class Host(Agent):
    def __init__(self) -> None:
        super().__init__(instructions=instructions(HOST))

    async def on_enter(self) -> None:
        self.session.generate_reply(
            instructions="Greet the caller with the restaurant's name, and ask how you can help."
        )

    @function_tool
    async def look_up_dish(self, dish: str) -> str:
        """Tells what is in a dish on this week's menu, and its allergens.

        Args:
            dish: One word of the dish's name, such as "hake".
        """
        for name, recipe in DISHES.items():
            if dish.lower() in name:
                return f"{name}: {recipe}"
        raise ToolError(f"That is not on this week's menu, which has: {', '.join(DISHES)}.")

    @function_tool
    async def transfer_to_bookings(self) -> Agent:
        """Passes the caller to the booking desk, to book or cancel a table."""
        return BookingDesk(self.chat_ctx.copy(exclude_instructions=True, exclude_function_call=True))


class BookingDesk(Agent):
    def __init__(self, said_so_far: ChatContext) -> None:
        super().__init__(instructions=instructions(BOOKINGS), chat_ctx=said_so_far)
        self.diary = Diary()

    async def on_enter(self) -> None:
        self.session.generate_reply()

    @function_tool
    async def find_tables(self, context: RunContext[Caller], day: date, party: int) -> str:
        """Lists the times at which a table is free.

        Args:
            day: The day of the meal.
            party: How many are coming, children included.
        """
        if party > LARGEST_PARTY:
            raise ToolError("A party of this size needs the Net Loft, which is booked by email.")
        caller = context.userdata
        caller.day, caller.party, caller.offered = day, party, self.diary.free_times(day, party)
        return f"Free on {day:%A}: {', '.join(caller.offered) or 'nothing'}."

    @function_tool
    async def book_table(self, context: RunContext[Caller], time: str, name: str, note: str = "") -> str:
        """Books one of the times that find_tables last gave.

        Args:
            time: The time, such as "19:30".
            name: The name that the table is under.
            note: What the kitchen or the floor should know.
        """
        caller = context.userdata
        if not (caller.day and caller.party and time in caller.offered):
            raise ToolError("That time was not offered. Call find_tables first.")
        caller.booking = self.diary.add(Booking(name, caller.phone, caller.day, time, caller.party, note))
        caller.offered = []
        return f"Booked: {caller.booking}."

    @function_tool
    async def find_booking(self, context: RunContext[Caller], name: str = "") -> str:
        """Finds the caller's booking, by the number that they are calling from or by name.

        Args:
            name: The name that the table is under, if the caller has given it.
        """
        caller = context.userdata
        caller.booking = self.diary.find(caller.phone, name)
        return f"Found: {caller.booking}." if caller.booking else "Nothing found. Ask which name it is under."

    @function_tool
    async def cancel_booking(self, context: RunContext[Caller]) -> str:
        """Cancels the booking that was last found or made."""
        caller = context.userdata
        if not caller.booking:
            raise ToolError("Call find_booking first.")
        self.diary.remove(caller.booking)
        caller.booking = None
        return "Cancelled, at no charge."


server = AgentServer()


@server.rtc_session()
async def answer(ctx: JobContext) -> None:
    await ctx.connect()
    participant = await ctx.wait_for_participant()
    session = AgentSession(
        userdata=Caller(phone=participant.attributes.get("sip.phoneNumber")),
        stt="deepgram/nova-3",
        llm="openai/gpt-5.4-mini",
        tts="cartesia/sonic-3",
    )
    await session.start(Host(), room=ctx.room)


if __name__ == "__main__":
    cli.run_app(server)
