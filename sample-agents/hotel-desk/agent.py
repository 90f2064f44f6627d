from datetime import date
from typing import Literal

from pinecall import Agent, CallWorld, EventMeta, ToolFailed, state, tool

from .rooms import LONGEST_STAY, REGULARS, Extra, Guest, Offer, RoomName, Stay, offers_for, price_of


class HotelDesk(Agent):
    """You are the reservations desk of the Tern House, a twelve-room hotel on the quay at Port Averil.
    You are warm and brief, you quote whole prices in dollars, and you never take card details yourself.
    """

    accepts = {"deposit.paid": ["app"]}

    stage: Literal["identify", "search", "review", "booked"] = "identify"
    guest: Guest | None = state(pii=True)
    stay: Stay | None = None
    offers: list[Offer] = []
    held: Offer | None = None
    extras: list[Extra] = []
    reference: str | None = None
    deposit_paid: bool = False
    waitlisted: bool = False

    @property
    def total(self) -> int:
        if not (self.held and self.stay):
            return 0
        return self.held.price + sum(price_of(extra, self.stay) for extra in self.extras)

    @property
    def sold_out(self) -> bool:
        return self.stay is not None and not self.offers

    def on_call(self, call: CallWorld) -> None:
        if regular := REGULARS.get(call.from_):
            self.guest = regular
            self.stage = "search"

    def on_event(self, name: str, data: dict, meta: EventMeta) -> None:
        if data.get("reference") == self.reference:
            self.deposit_paid = True

    def on_end(self, call: CallWorld) -> None:
        self.log("outcome", {"stage": self.stage, "total": self.total})

    @tool(stage="identify", pii=("name", "phone"))
    def note_guest(self, name: str, phone: str) -> dict:
        """Notes who the booking is for, and finds them if they have stayed before.

        Args:
            name: the guest's full name.
            phone: a number that reaches them, with its country code.
        """
        self.guest = REGULARS.get(phone, Guest(name, phone))
        self.stage = "search"
        return {"earlier_stays": self.guest.stays}

    @tool(stage=("search", "review"), preview=3)
    def find_rooms(self, arrival: date, nights: int, guests: int = 2) -> list[Offer]:
        """Lists the rooms that are free for a stay, cheapest first. It lets go of any room that was held.

        Args:
            arrival: the first night.
            nights: how many nights.
            guests: how many people, children included.
        """
        if self.call.today and arrival < date.fromisoformat(self.call.today):
            raise ToolFailed("That date has passed. Ask for the arrival date again.")
        if not 1 <= nights <= LONGEST_STAY:
            raise ToolFailed(f"A stay is from 1 to {LONGEST_STAY} nights.")
        self.stay = Stay(arrival, nights, guests)
        self.offers = offers_for(self.stay)
        self.held, self.extras, self.waitlisted = None, [], False
        self.stage = "search"
        return self.offers

    @tool(stage="search", when=lambda desk: desk.sold_out and not desk.waitlisted)
    def join_waitlist(self) -> str:
        """Puts the guest on the waiting list for dates that are sold out."""
        self.waitlisted = True
        return "They are on the list."

    @tool(stage=("search", "review"), when=lambda desk: desk.offers)
    def hold_room(self, room: RoomName) -> Offer:
        """Holds one of the offered rooms while the guest decides."""
        offer = next((offer for offer in self.offers if offer.room == room), None)
        if offer is None:
            raise ToolFailed(f"The {room} room is not on offer for this stay.")
        self.held = offer
        self.extras = [extra for extra in self.extras if extra != "dog" or offer.takes_dogs]
        self.stage = "review"
        return offer

    @tool(stage="review")
    def add_extra(self, extra: Extra) -> dict:
        """Adds an extra to the held room, for the whole stay."""
        if extra == "dog" and not self.held.takes_dogs:
            raise ToolFailed("Dogs stay in the garden rooms only.")
        if extra not in self.extras:
            # A new list, because the view is rendered again on assignment and not on `append`.
            self.extras = [*self.extras, extra]
        return {"price": price_of(extra, self.stay), "total": self.total}

    @tool(stage="review", confirm="You are booked, under {{result.reference}}.")
    def book_room(self) -> dict:
        """Books the held room. Call it only after the guest has heard the total and said yes."""
        self.reference = f"TH-{self.stay.arrival:%m%d}-{self.held.room[0].upper()}"
        self.stage = "booked"
        self.collapse(f"The guest compared rooms and booked the {self.held.room} room, as {self.reference}.")
        return {"reference": self.reference, "total": self.total}

    @tool
    async def look_up(self, question: str) -> list[str]:
        """Searches the town guide, for what the hotel's own page does not answer."""
        return [found.text for found in await self.knowledge.search(question, k=2)]

    @tool
    def ask_for_manager(self, reason: str) -> str:
        """Has the duty manager ring the guest back, for a group, a complaint or a refund."""
        number = self.guest.phone if self.guest else self.call.from_
        if not number:
            raise ToolFailed("Take their name and number first.")
        self.call.callback(number, note=reason)
        return "The manager will ring within the hour."
