#!/usr/bin/env python3
"""Fits the weights of `finer_tokens` to recorded usage, and scores each log with weights fitted without it."""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

KINDS = ["rare", "line_break", "joined", "piece", "after_number"]
OLDER_CLAUDE = re.compile(r"claude-(3|(haiku|sonnet|opus)-4(?!-[78]))")
# A shorter request is mostly the provider's framing.
LEAST_TOKENS = 1000
LONGEST_NAME = 80


@dataclass(frozen=True)
class Sample:
    """A log's first long request that is counted in full."""

    log: str
    recorded: int
    without_extras: int
    counts: list[int]
    say: float

    def error(self, weights: list[float]) -> float:
        predicted = self.without_extras + sum(
            weight * count for weight, count in zip(weights, self.counts, strict=True)
        )
        return 100 * (predicted - self.recorded) / self.recorded


def traced(cutline: str, log: Path, settings: str = "") -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "cutline.toml").write_text(settings)
        command = [cutline, "trace", "--json", shutil.copy(log, folder)]
        return list(json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["requests"])


def variety(line: str) -> int:
    """The packed size of the distinct words in a record's texts, so that repeated filler has little say in the fit."""
    texts = [text for text in re.findall(r'"((?:[^"\\]|\\.)*)"', line) if len(text) > LONGEST_NAME]
    return len(zlib.compress(" ".join(dict.fromkeys(" ".join(texts).split())).encode()))


def sample_of(cutline: str, log: Path) -> Sample | None:
    if "claude" not in log.read_text():
        return None
    for index, request in enumerate(traced(cutline, log)):
        recorded = (request["recorded"] or {}).get("total", 0)
        if not OLDER_CLAUDE.search(request["model"]) or request["partial"] or recorded < LEAST_TOKENS:
            continue
        # With a weight of 1 for one kind, the total grows by the tokens of that kind.
        totals = []
        for counted in [None, *KINDS]:
            weights = ", ".join(f"{kind} = {int(kind == counted)}" for kind in KINDS)
            settings = f"[models.{json.dumps(request['model'])}]\nfiner_tokens = {{ {weights} }}"
            totals.append(traced(cutline, log, settings)[index]["predicted"]["total"])
        say = variety(log.read_text().splitlines()[request["line"] - 1]) * recorded**0.5
        return Sample(log.stem, recorded, totals[0], [total - totals[0] for total in totals[1:]], say)
    return None


def fit(samples: list[Sample]) -> list[float]:
    """Least squares on the relative error, with each weight from 0 to 1."""
    weights = [0.0] * len(KINDS)
    for _ in range(200):
        for kind in range(len(KINDS)):
            shares = [(sample, 100 * sample.counts[kind] / sample.recorded) for sample in samples]
            slope = sum(sample.say * share * sample.error(weights) for sample, share in shares)
            curve = sum(sample.say * share**2 for sample, share in shares)
            weights[kind] = min(1.0, max(0.0, weights[kind] - slope / curve)) if curve else 0.0
    return weights


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", nargs="+", type=Path, help="folders of .jsonl logs with usage")
    parser.add_argument("--cutline", metavar="PROGRAM", default="cutline", help="the binary that counts")
    args = parser.parse_args()

    logs = [log for folder in args.recordings for log in sorted(folder.rglob("*.jsonl"))]
    samples = [sample for log in logs if (sample := sample_of(args.cutline, log))]
    if len(samples) <= len(KINDS):
        print(f"fit_counts: it takes more than {len(KINDS)} logs of Claude up to 4.6", file=sys.stderr)
        return 2
    weights = fit(samples)
    print(", ".join(f"{kind} = {weight:.2f}" for kind, weight in zip(KINDS, weights, strict=True)))
    print(f"\n{'fitted':>7} {'left out':>9}")
    errors = []
    for sample in samples:
        error = sample.error(fit([other for other in samples if other is not sample]))
        errors.append(abs(error))
        print(f"{sample.error(weights):+6.1f}% {error:+8.1f}%  {sample.log}")
    print(f"\n{len(samples)} logs, each left out in turn: median {median(errors):.1f}%, worst {max(errors):.1f}%")
    return 0


if __name__ == "__main__":
    sys.exit(main())
