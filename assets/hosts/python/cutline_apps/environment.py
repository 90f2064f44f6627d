"""The variables that let an app start with no key, and keep its telemetry at home."""

import os
from collections.abc import Iterable

from cutline_host.network import MADE_UP

HAS_NETWORK = "CUTLINE_HOST_NETWORK" in os.environ

SWITCHES = {
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
    "PYDANTIC_AI_NO_BANNER": "1",
    "LOGFIRE_SEND_TO_LOGFIRE": "false",
    "LANGSMITH_TRACING": "false",
    "LANGFUSE_TRACING_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
    # Its thread would also make the parent unsafe to fork.
    "ORT_DISABLE_TELEMETRY": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    # LiteLLM then sends through httpx, where requests are caught.
    "DISABLE_AIOHTTP_TRANSPORT": "True",
}
PROVIDERS = "ANTHROPIC AZURE_OPENAI CEREBRAS DEEPSEEK FIREWORKS GEMINI GROQ MISTRAL OPENAI OPENROUTER TOGETHER XAI"


def install(keys: Iterable[str]) -> None:
    """Call it before `network.install`, which keeps a `.env` from replacing what is made up by then."""
    os.environ.update(SWITCHES)
    for name in (*keys, *(f"{provider}_API_KEY" for provider in PROVIDERS.split())):
        if not HAS_NETWORK:
            os.environ[name] = MADE_UP
        else:
            os.environ.setdefault(name, MADE_UP)
