#!/usr/bin/env python3
"""Holds `cutline trace` against the usage that providers recorded. Exits 1 if a target is missed."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from math import inf
from pathlib import Path
from statistics import median
from typing import NoReturn

ROOT = Path(__file__).resolve().parent.parent

PROVIDERS = {"claude": "Anthropic", "gpt": "OpenAI", "gemini": "Gemini", "deepseek": "DeepSeek"}

EVERY_PROVIDER = "all"


@dataclass(frozen=True)
class Target:
    """The least share of hits and misses that must be right, and the most that median errors may be."""

    right_percent: float = 0.0
    total_percent: float = inf
    share_points: float = inf


TARGETS = {"Anthropic": Target(100, 10, 3), "OpenAI": Target(100, 2, 3)}
HARDER_TARGETS = {"Anthropic": Target(90, 4), "OpenAI": Target(total_percent=1), EVERY_PROVIDER: Target(85)}

# By file and line: requests whose outcome the bodies cannot show.
UNKNOWABLE = {
    ("anthropic-auto-multi-turn", 1): "an earlier run left it cached",
    ("openai-chat-tool-loop", 1): "an earlier run left it cached",
    ("openai-responses-unkeyed-miss", 2): "an identical request missed",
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
    is_first: bool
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


def provider_of(model: str) -> str:
    name = model.rsplit("/", 1)[-1]
    own = next((provider for start, provider in PROVIDERS.items() if name.startswith(start)), "other")
    return "other" if name.startswith("gpt-oss") else own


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
            is_first=index == 0,
            provider=provider_of(request["model"]),
            predicted=Usage(request["predicted"]["total"], request["predicted"]["read"]),
            recorded=Usage(request["recorded"]["total"], request["recorded"]["read"] or 0),
        )
        for index, request in enumerate(json.loads(result.stdout)["requests"])
        if request["recorded"]
    ]


def report(provider: str, requests: list[Request], judged: list[Request], target: Target) -> list[str]:
    """Prints a row, and returns the targets that it misses. Hit or miss is scored on `judged` alone."""
    right = sum(request.agrees for request in judged)
    total_errors = [request.total_error for request in requests]
    # Requests that read nothing on both sides would pull this median to zero.
    hits = [request for request in judged if request.predicted.read or request.recorded.read]
    share_errors = [request.share_error for request in hits] or [0.0]
    print(
        f"{provider:10} {f'{right} of {len(judged)}':>12} {median(total_errors):12.1f}% {max(total_errors):6.1f}%"
        f" {len(hits):6} {median(share_errors):14.1f} {max(share_errors):6.1f}"
    )
    missed = []
    if 100 * right < target.right_percent * len(judged):
        missed.append(f"{provider}: hit or miss is right on under {target.right_percent:g}%")
    if median(total_errors) > target.total_percent:
        missed.append(f"{provider}: totals are off by more than {target.total_percent:g}% at the median")
    if median(share_errors) > target.share_points:
        missed.append(f"{provider}: the share read is off by more than {target.share_points:g} points at the median")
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
    parser.add_argument(
        "--harder",
        action="store_true",
        help="for recordings that were not picked to be clean: set apart only a log's first request, if it reads",
    )
    args = parser.parse_args()
    cargo_run = ["cargo", "run", "--quiet", "--manifest-path", str(ROOT / "Cargo.toml"), "--"]
    command = [args.cutline] if args.cutline else cargo_run

    requests = [request for log in sorted(args.recordings.rglob("*.jsonl")) for request in traced(command, log)]
    if not requests:
        give_up(f"{args.recordings} holds no .jsonl log with recorded usage")
    if args.harder:
        # A first request that reads was left cached by an earlier run, which no log can show.
        judged = [request for request in requests if not (request.is_first and request.recorded.read)]
    else:
        judged = [request for request in requests if (request.log, request.line) not in UNKNOWABLE]
    targets = HARDER_TARGETS if args.harder else TARGETS

    print(f"{'provider':10} {'hit or miss':>12} {'total: median':>13} {'worst':>7}", end=" ")
    print(f"{'hits':>6} {'share: median':>14} {'worst':>6}")
    missed: list[str] = []
    for provider in [*PROVIDERS.values(), "other", EVERY_PROVIDER]:
        own = [request for request in requests if provider in (request.provider, EVERY_PROVIDER)]
        if own:
            own_judged = [request for request in own if request in judged]
            missed += report(provider, own, own_judged, targets.get(provider, Target()))
    later = [request for request in requests if not request.is_first]
    print(f"\nWith every request counted: {sum(request.agrees for request in requests)} of {len(requests)}.")
    print(f"Without any log's first request: {sum(request.agrees for request in later)} of {len(later)}.")
    for request in requests:
        if reason := UNKNOWABLE.get((request.log, request.line)):
            print(f"  set apart: {request} ({reason})")
        elif request in judged and not request.agrees:
            print(f"  wrong: {request}")
    print("", *([f"MISSED: {target}" for target in missed] or ["Every target is met."]), sep="\n")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
