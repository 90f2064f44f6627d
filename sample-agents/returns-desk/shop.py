"""The shop's orders, and the tools that work on them."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Literal

from agents import RunContextWrapper, function_tool

RETURN_DAYS = 30
LABEL_FEE = 6


@dataclass
class Order:
    email: str
    delivered: date
    prices: dict[str, int]


ORDERS = {
    "FP-20417": Order("noor@example.com", date(2026, 3, 2), {"Ridge boots, size 39": 168, "Merino socks": 22}),
    "FP-18852": Order("emil@example.com", date(2025, 11, 14), {"Tarn 2 tent": 340}),
}


@dataclass
class Visit:
    """What the desk has found out and done in one chat."""

    order: str | None = None
    returns: list[str] = field(default_factory=list)
    ticket: str | None = None


@function_tool
def find_order(run: RunContextWrapper[Visit], number: str, email: str) -> str:
    """Finds an order, with its items and its day of delivery.

    Args:
        number: The order's number, such as FP-12345.
        email: The address that the order was placed with.
    """
    order = ORDERS.get(number)
    if not order or order.email != email.lower():
        return "No order has that number and that address."
    run.context.order = number
    items = "; ".join(f"{item} (${price})" for item, price in order.prices.items())
    return f"Delivered on {order.delivered:%d %B %Y}. Items: {items}."


@function_tool
def start_return(run: RunContextWrapper[Visit], item: str, outcome: Literal["refund", "exchange", "credit"]) -> str:
    """Starts the return of one item of the order that was found, and emails the label.

    Args:
        item: The item's name, as the order has it.
        outcome: What the customer chose.
    """
    order = ORDERS.get(run.context.order or "")
    if not order or item not in order.prices:
        return "Find the order first, and name one of its items."
    if date.today() > order.delivered + timedelta(days=RETURN_DAYS):
        return "The time for a return has passed."
    run.context.returns.append(item)
    if outcome == "exchange":
        return "The label is sent, free of charge."
    amount = order.prices[item] - (LABEL_FEE if outcome == "refund" else 0)
    return f"The label is sent. The {outcome} will be ${amount}."


@function_tool
def open_ticket(run: RunContextWrapper[Visit], team: Literal["repairs", "carriers", "manager"], summary: str) -> str:
    """Passes the case to a team, which answers by email.

    Args:
        team: Who should take it.
        summary: What happened and what the customer wants, so that nobody has to ask again.
    """
    run.context.ticket = f"{team[0].upper()}-4471"
    return f"Ticket {run.context.ticket} is open."


TOOLS = [find_order, start_return, open_ticket]
