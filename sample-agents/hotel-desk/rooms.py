"""The hotel's rooms and prices. It stands in for a booking system, and keeps nothing."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

RoomName = Literal["snug", "garden", "harbour", "loft"]
Extra = Literal["breakfast", "parking", "dog", "late checkout"]

LONGEST_STAY = 14
WEEKEND_SUPPLEMENT = 20
PER_NIGHT: dict[Extra, int] = {"parking": 12, "dog": 15}
BREAKFAST = 16
LATE_CHECKOUT = 25


@dataclass(frozen=True)
class Room:
    name: RoomName
    sleeps: int
    rate: int
    step_free: bool = False
    takes_dogs: bool = False


@dataclass(frozen=True)
class Guest:
    name: str
    phone: str
    stays: int = 0


@dataclass(frozen=True)
class Stay:
    arrival: date
    nights: int
    guests: int

    @property
    def dates(self) -> list[date]:
        return [self.arrival + timedelta(days=night) for night in range(self.nights)]


@dataclass(frozen=True)
class Offer:
    room: RoomName
    price: int
    step_free: bool
    takes_dogs: bool


ROOMS = [
    Room("snug", sleeps=2, rate=110),
    Room("garden", sleeps=2, rate=140, step_free=True, takes_dogs=True),
    Room("harbour", sleeps=3, rate=175),
    Room("loft", sleeps=4, rate=220),
]
REGULARS = {"+15550162": Guest("Imogen Achterberg", "+15550162", stays=4)}
# The regatta fills the house every year.
FULL_ON = {(6, 19), (6, 20)}


def offers_for(stay: Stay) -> list[Offer]:
    if any((night.month, night.day) in FULL_ON for night in stay.dates):
        return []
    supplement = WEEKEND_SUPPLEMENT * sum(night.weekday() in (4, 5) for night in stay.dates)
    return [
        Offer(room.name, room.rate * stay.nights + supplement, room.step_free, room.takes_dogs)
        for room in ROOMS
        if room.sleeps >= stay.guests
    ]


def price_of(extra: Extra, stay: Stay) -> int:
    if extra == "breakfast":
        return BREAKFAST * stay.guests * stay.nights
    if extra == "late checkout":
        return LATE_CHECKOUT
    return PER_NIGHT[extra] * stay.nights
