"""What must be known of each framework before it is imported."""

from typing import NamedTuple


class Framework(NamedTuple):
    """A framework that has an adapter."""

    module: str
    package: str
    # The version that the adapter is tested with.
    version: str
    # Variables that get a made-up key, besides those of the models' providers.
    keys: tuple[str, ...] = ()


SPEECH = "ASSEMBLYAI CARTESIA DEEPGRAM ELEVEN GLADIA GOOGLE HUME INWORLD LMNT NEUPHONIC RIME SARVAM SONIOX SPEECHMATICS"

FRAMEWORKS = {
    "livekit": Framework(
        "livekit.agents",
        "livekit-agents",
        "1.8.9",
        ("LIVEKIT_API_KEY", "LIVEKIT_API_SECRET", *(f"{vendor}_API_KEY" for vendor in SPEECH.split())),
    ),
    "pydantic-ai": Framework("pydantic_ai", "pydantic-ai", "2.84.0"),
    "openai-agents": Framework("agents", "openai-agents", "0.30.0"),
}
