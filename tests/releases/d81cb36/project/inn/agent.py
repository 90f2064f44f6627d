from typing import Literal

from pinecall import Agent, tool


class Inn(Agent):
    """You answer for an inn."""

    stage: Literal["ask", "tell"] = "ask"
    code: str = "none"

    @tool(stage="ask")
    def find(self, code: str) -> dict[str, bool]:
        """Finds a booking."""
        self.code, self.stage = code, "tell"
        return {"ready": True}

    @tool(when=lambda inn: inn.code != "none")
    def finish(self) -> None:
        """Ends the call."""
        self.collapse("It was found.")
