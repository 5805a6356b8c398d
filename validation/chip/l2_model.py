#!/usr/bin/env python3
"""Holds a small model of L2 against the traffic that the probes l2_reread, l2_writes, l2_streams and l2_survival saw.

L2 has two halves, each with sets of 16 lines. A line has a home half, and an SM of the other half keeps a clean copy
in its own. A sample of the sets is simulated.
"""
import json
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

MIB = 1 << 20
WAYS, SAMPLED_SETS = 16, 24
LINES_PER_MIB = 2 * SAMPLED_SETS * WAYS / 50
OPERANDS = {"copy": 2, "add": 3}
Reading = dict[str, Any]


@dataclass(frozen=True)
class Rules:
    copies: bool = True
    most_dirty: int = 8  # in a set
    dirty_lines_linger: bool = True


@dataclass
class Line:
    dirty: bool = False
    evict_first: bool = False
    passed_over: bool = False
    last_use: int = 0
    last_write: int = 0


class Cache:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        # Each set runs from its least recently used line to its most.
        self.sets: list[dict[int, Line]] = [{} for _ in range(2 * SAMPLED_SETS)]
        self.reads = self.writes = self.uses = 0
        self.random = Random(0)

    def clean(self, line: Line) -> None:
        self.writes += line.dirty
        line.dirty = line.passed_over = False

    def evict(self, lines: dict[int, Line]) -> None:
        victim = next((address for address, line in lines.items() if line.evict_first), next(iter(lines)))
        dirty = [line for line in lines.values() if line.dirty]
        if dirty and self.rules.dirty_lines_linger and not lines[victim].evict_first:
            victim = next((address for address, line in lines.items() if not line.dirty), victim)
            stalest = min(dirty, key=lambda line: line.last_write)
            if stalest.last_write <= lines[victim].last_use:
                if stalest.passed_over:
                    self.clean(stalest)
                else:
                    stalest.passed_over = True
        self.clean(lines.pop(victim))

    def touch(self, half: int, address: int, write: bool, evict_first: bool) -> bool:
        lines = self.sets[address // 2 % SAMPLED_SETS * 2 + half]
        found = lines.pop(address, None)
        if len(lines) == WAYS:
            self.evict(lines)
        line = lines[address] = found or Line()
        self.uses += 1
        line.last_use, line.evict_first = self.uses, evict_first
        if write:
            line.dirty, line.last_write = True, self.uses
        if write and len(dirty := [each for each in lines.values() if each.dirty]) > self.rules.most_dirty:
            self.clean(dirty[0])
        return found is not None

    def access(self, address: int, half: int, write: bool, evict_first: bool = False) -> None:
        home = address % 2
        copied = self.rules.copies and half != home and self.touch(half, address, False, evict_first)
        if write:
            self.touch(home, address, True, evict_first)
        elif not copied:
            self.reads += not self.touch(home, address, False, evict_first)

    def stream(self, access: str, mib: float, order: str, backwards: bool = False, offset: int = 0) -> None:
        """As `stream` of l2.cu."""
        count, first = round(mib * LINES_PER_MIB), round(offset * LINES_PER_MIB)
        owners = Random(offset) if order == "same SMs" else self.random
        halves = [{"all SMs": [0, 1], "one SM": [0]}.get(order, [owners.getrandbits(1)]) for _ in range(count)]
        for index in range(count)[::-1 if backwards else 1]:
            for half in halves[index]:
                address = first + index
                if access != "write":
                    self.access(address, half, False, access == "read evict-first")
                if access == "add":
                    self.access(address + 2 * count, half, False)
                if not access.startswith("read"):
                    self.access(address + count * (access in OPERANDS), half, True)


def traffic(reading: Reading, rules: Rules) -> tuple[float, float]:
    """The MiB that the measured kernel reads from device memory, and those that it writes."""
    cache, order = Cache(rules), reading["order"]
    access, mib, after = reading.get("access", "read"), reading.get("mib", 4), reading.get("after")
    cache.stream("read", 80, "blocks", offset=2000)
    if "passing" in reading:
        for _ in range(reading["touches"]):
            cache.stream(reading["first"], mib, order)
        cache.stream(reading["passing"], reading["passing_mib"], order, offset=64)
    elif after == "write" or reading.get("backwards"):
        cache.stream(after or "read", mib, order)
    elif after != "flush":
        for _ in range(2):
            cache.stream(access, mib, order)
    cache.reads = cache.writes = 0
    cache.stream(access, mib, order, reading.get("backwards", False))
    return cache.reads / LINES_PER_MIB, cache.writes / LINES_PER_MIB


def footprint(reading: Reading) -> float:
    return float(reading.get("mib", 4) * OPERANDS.get(reading.get("access", ""), 1))


def main() -> None:
    readings = [reading for probe in ("l2_reread", "l2_writes", "l2_streams", "l2_survival")
                for reading in json.loads((Path(__file__).parent / "readings" / f"{probe}.json").read_text())
                if "order" in reading and 16 <= reading.get("passing_mib", footprint(reading)) <= 64]
    print(f"Mean error over {len(readings)} cases of 16 to 64 MiB, as a share of the kernel's bytes")
    for name, rules in {"the model": Rules(), "dirty lines go like any other": Rules(dirty_lines_linger=False),
                        "no limit on dirty lines": Rules(most_dirty=WAYS), "no copies": Rules(copies=False)}.items():
        predicted = [traffic(reading, rules) for reading in readings]
        reads, writes = (mean(abs(both[index] - reading[key] / MIB) / footprint(reading)
                              for both, reading in zip(predicted, readings))
                         for index, key in enumerate(("device_read_bytes", "device_write_bytes")))
        print(f"{name:32} reads {reads:6.1%}  writes {writes:6.1%}")


if __name__ == "__main__":
    main()
