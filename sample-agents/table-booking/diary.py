"""Stands in for the restaurant's booking system."""

from dataclasses import dataclass
from datetime import date

LARGEST_PARTY = 8
SEATS_A_SITTING = 10
SITTINGS = ["18:00", "18:45", "19:30", "20:15", "21:00"]
MONDAY = 0

DISHES = {
    "crab on toast": "brown and white crab, sourdough and lemon mayonnaise. Allergens: crustaceans, gluten, egg.",
    "roast hake": "hake, white beans and a sauce of almonds and red peppers. Allergens: fish, tree nuts.",
    "mussels": "mussels in cider and cream, with chips. Allergens: molluscs, milk, sulphites.",
    "leek pie": "leeks, potato and smoked cheddar in butter pastry. Vegetarian. Allergens: gluten, milk, mustard.",
}


@dataclass
class Booking:
    name: str
    phone: str | None
    day: date
    time: str
    party: int
    note: str = ""

    def __str__(self) -> str:
        return f"{self.name}, a table for {self.party} on {self.day:%A %Y-%m-%d} at {self.time}"


class Diary:
    def __init__(self) -> None:
        self.bookings = [
            Booking("Okafor", "+15550141", date(2026, 5, 15), "19:30", 8),
            Booking("Lindqvist", "+15550177", date(2026, 5, 16), "20:15", 2, "Anniversary"),
        ]

    def free_times(self, day: date, party: int) -> list[str]:
        if day.weekday() == MONDAY:
            return []
        return [time for time in SITTINGS if self.seated(day, time) + party <= SEATS_A_SITTING]

    def seated(self, day: date, time: str) -> int:
        return sum(booking.party for booking in self.bookings if (booking.day, booking.time) == (day, time))

    def find(self, phone: str | None, name: str) -> Booking | None:
        for booking in self.bookings:
            if booking.name.lower() == name.lower() or (phone and booking.phone == phone):
                return booking
        return None

    def add(self, booking: Booking) -> Booking:
        self.bookings.append(booking)
        return booking

    def remove(self, booking: Booking) -> None:
        self.bookings.remove(booking)
