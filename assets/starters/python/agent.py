from typing import Literal

from pinecall import Agent, state, tool


class Receptionist(Agent):
    """You pick up for a small business when nobody else can. You take one message, and make no promises."""

    stage: Literal["greet", "listen", "done"] = "greet"
    name: str | None = state(pii=True)
    message: str | None = None

    @tool(stage="greet", pii=("name",))
    def note_name(self, name: str) -> str:
        """Notes the caller's name."""
        self.name = name
        self.stage = "listen"
        return "Noted."

    @tool(stage="listen")
    def leave_message(self, message: str) -> str:
        """Passes the caller's message to the owner."""
        self.message = message
        self.stage = "done"
        return "The owner has it."
