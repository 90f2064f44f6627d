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
SPEECH_KEYS = tuple(f"{vendor}_API_KEY" for vendor in SPEECH.split())

FRAMEWORKS = {
    "livekit": Framework(
        "livekit.agents", "livekit-agents", "1.8.9", ("LIVEKIT_API_KEY", "LIVEKIT_API_SECRET", *SPEECH_KEYS)
    ),
    "pipecat": Framework(
        "pipecat",
        "pipecat-ai",
        "1.15.0",
        ("DAILY_API_KEY", "TWILIO_ACCOUNT_SID", "TWILIO_AUTH_TOKEN", *SPEECH_KEYS),
    ),
    "pydantic-ai": Framework("pydantic_ai", "pydantic-ai", "2.84.0"),
    "openai-agents": Framework("agents", "openai-agents", "0.30.0"),
    "langgraph": Framework("langgraph", "langgraph", "1.3.6", ("GOOGLE_API_KEY", "TAVILY_API_KEY")),
}
