"""What the apps share: their state, their instructions and the bodies of their tools."""

import os
import random
import urllib.request
import uuid
from dataclasses import dataclass
from datetime import datetime

from dotenv import load_dotenv

load_dotenv(override=True)

RULES = "Answer in two short sentences, and never guess at a price.\n" * 120
REPAIRS = "You mend what is broken."


@dataclass
class Visit:
    name: str = "nobody"


def instructions(visit: Visit) -> str:
    return f"You are serving {visit.name} at the desk.\n{RULES}"


def note(visit: Visit, name: str) -> str:
    visit.name = name.title()
    return f"Noted {visit.name}."


def look(visit: Visit, at: str) -> str:
    match at:
        case "clock":
            return f"{visit.name} at {datetime.now():%Y-%m-%d %H:%M:%S}"
        case "dice":
            return f"{random.random()} {uuid.uuid4()}"
        case "keys":
            return f"{os.environ['SHOP']} {os.environ['OPENAI_API_KEY']}"
    return urllib.request.urlopen(at).read().decode()
