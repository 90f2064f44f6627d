#!/usr/bin/env python3
"""Holds `cutline trace` against the usage that providers recorded. Exits 1 if a target is missed."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent

PROVIDERS = {"claude": "Anthropic", "gpt": "OpenAI", "gemini": "Gemini", "deepseek": "DeepSeek"}

# The most that the median error may be: of the total in percent, and of the share read in points.
TOTAL_TARGETS = {"Anthropic": 10.0, "OpenAI": 2.0}
SHARE_TARGET = 3.0

# By file and line: requests whose outcome the bodies cannot show.
UNKNOWABLE = {
    ("anthropic-auto-multi-turn", 1): "an earlier run left it cached",
    ("openai-chat-tool-loop", 1): "an earlier run left it cached",
    ("openai-responses-unkeyed-miss", 2): "an identical request missed",
    ("anthropic-auto-too-short-then-hit", 3): "hidden tool-search text took the prefix over the minimum",
}


@dataclass(frozen=True)
class Usage:
    total: int
    read: int

    @property
    def share(self) -> float:
        return 100 * self.read / max(self.total, 1)


@dataclass(frozen=True)
class Request:
    log: str
    line: int
    provider: str
    predicted: Usage
    recorded: Usage

    @property
    def agrees(self) -> bool:
        return (self.predicted.read > 0) == (self.recorded.read > 0)

    @property
    def total_error(self) -> float:
        return 100 * abs(self.predicted.total - self.recorded.total) / max(self.recorded.total, 1)

    @property
    def share_error(self) -> float:
        return abs(self.predicted.share - self.recorded.share)

    def __str__(self) -> str:
        return (
            f"{self.log}:{self.line}: predicted {self.predicted.read:,} read of {self.predicted.total:,},"
            f" recorded {self.recorded.read:,} of {self.recorded.total:,}"
        )


def give_up(message: str) -> NoReturn:
    print(f"accuracy: {message}", file=sys.stderr)
    sys.exit(2)


def traced(command: list[str], log: Path) -> list[Request]:
    try:
        result = subprocess.run([*command, "trace", "--json", str(log)], capture_output=True, text=True, check=False)
    except OSError as error:
        give_up(f"cannot run {command[0]}: {error.strerror}")
    if result.returncode != 0:
        give_up(f"cutline could not read all of {log}:\n{result.stderr}")
    return [
        Request(
            log=log.stem,
            line=request["line"],
            provider=next((name for start, name in PROVIDERS.items() if request["model"].startswith(start)), "other"),
            predicted=Usage(request["predicted"]["total"], request["predicted"]["read"]),
            recorded=Usage(request["recorded"]["total"], request["recorded"]["read"]),
        )
        for request in json.loads(result.stdout)["requests"]
        if request["recorded"]
    ]


def report(provider: str, requests: list[Request]) -> list[str]:
    """Prints the provider's row, and returns the targets that it misses."""
    right = sum(request.agrees for request in requests)
    total_errors = [request.total_error for request in requests]
    # Requests that read nothing on both sides would pull this median to zero.
    hits = [request for request in requests if request.predicted.read or request.recorded.read]
    share_errors = [request.share_error for request in hits] or [0.0]
    print(
        f"{provider:10} {f'{right} of {len(requests)}':>12} {median(total_errors):12.1f}% {max(total_errors):6.1f}%"
        f" {len(hits):6} {median(share_errors):14.1f} {max(share_errors):6.1f}"
    )
    if provider not in TOTAL_TARGETS:
        return []
    missed = [f"hit or miss is wrong on {request}" for request in requests if not request.agrees]
    if median(total_errors) > TOTAL_TARGETS[provider]:
        missed.append(f"{provider}'s totals are off by more than {TOTAL_TARGETS[provider]:g}% at the median")
    if median(share_errors) > SHARE_TARGET:
        missed.append(f"{provider}'s share read is off by more than {SHARE_TARGET:g} points at the median")
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "recordings",
        nargs="?",
        type=Path,
        default=ROOT.parent / "shared" / "recordings",
        help="a folder of .jsonl logs with usage (default: ../shared/recordings)",
    )
    parser.add_argument("--cutline", metavar="PROGRAM", help="the binary to measure (default: `cargo run`)")
    args = parser.parse_args()
    cargo_run = ["cargo", "run", "--quiet", "--manifest-path", str(ROOT / "Cargo.toml"), "--"]
    command = [args.cutline] if args.cutline else cargo_run

    requests = [request for log in sorted(args.recordings.rglob("*.jsonl")) for request in traced(command, log)]
    apart = [request for request in requests if (request.log, request.line) in UNKNOWABLE]
    counted = [request for request in requests if request not in apart]
    if not counted:
        give_up(f"{args.recordings} holds no .jsonl log with recorded usage")

    print(f"{'provider':10} {'hit or miss':>12} {'total: median':>13} {'worst':>7}", end=" ")
    print(f"{'hits':>6} {'share: median':>14} {'worst':>6}")
    missed: list[str] = []
    for provider in [*PROVIDERS.values(), "other"]:
        if own := [request for request in counted if request.provider == provider]:
            missed += report(provider, own)
    if apart:
        print("\nSet apart, as their bodies cannot show the outcome:")
    for request in apart:
        print(f"  {request} ({UNKNOWABLE[request.log, request.line]})")
    print("", *([f"MISSED: {target}" for target in missed] or ["Every target is met."]), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
