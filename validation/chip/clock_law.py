#!/usr/bin/env python3
"""Fits the law of the clock to the probe clock_by_load, and prints its numbers and errors.

The clock is its ceiling, less a droop in proportion to the chip's load beyond a threshold. The load is a sum over what
an average SM does in a cycle, in the MHz that it costs once the voltage regulator has settled.
"""
import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

SMS = 132
L2_MIB = 50
LIGHTEST_DUTY = 0.2  # Below it the pipe pauses for so long that the clock switches back and forth.
Law = dict[str, float]


@dataclass
class Point:
    activity: dict[str, float]
    ceiling: float
    first: float  # MHz in the first launch after a rest
    settled: float


def points_in(file: Path) -> list[Point]:
    """Each kind of work is held against its own clock on a few SMs, since the ceiling wanders by 1% over seconds."""
    readings = [reading for reading in json.loads(file.read_text()) if reading["duty"] >= LIGHTEST_DUTY]
    ceilings = {reading["work"]: reading["mhz"][-1] for reading in readings if reading["sms"] == SMS // 4}
    points = []
    for reading in readings:
        share, work = reading["sms"] / SMS, reading["work"]
        kind = "wgmma bf16 with softmax" if "softmax" in work else " ".join(work.split()[:2])
        copied = share * reading["bytes_per_cycle"]
        activity = {f"{kind}, {reading['data']}": share * reading["utilisation"] * (work != "idle"),
                    "byte into an SM": copied, "byte of device memory": copied * (reading["footprint_mib"] > L2_MIB)}
        points.append(Point(activity, ceilings[work], reading["mhz"][0], mean(reading["mhz"][3:])))
    return points


def errors(law: Law, point: Point) -> tuple[float, float]:
    load = sum(law[name] * amount for name, amount in point.activity.items())
    first = point.ceiling - law["slope at first"] * max(0, load - law["threshold at first"])
    gentle = law["slope at first"] * (load - law["gentle threshold"])
    settled = point.ceiling - max(0, gentle, load - law["threshold"])
    return first - point.first, settled - point.settled


def fitted(points: list[Point]) -> Law:
    """Least squares, by ever smaller steps along each number in turn."""
    law = {name: 3.0 if name.startswith("byte") else 600.0 for point in points for name in point.activity}
    law |= {"threshold": 550, "gentle threshold": 450, "threshold at first": 250, "slope at first": 0.3}
    touched = {name: [point for point in points if point.activity.get(name)] or points for name in law}

    def cost(name: str, value: float) -> float:
        changed = law | {name: value}
        return sum(error ** 2 for point in touched[name] for error in errors(changed, point))

    for step in [0.1] * 20 + [0.02] * 40 + [0.004] * 60:
        for name, value in law.items():
            law[name] = min((value, value * (1 + step), value * (1 - step)), key=lambda each: cost(name, each))
    return law


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="READINGS",
                        default=sorted((Path(__file__).parent / "readings").glob("clock_by_load*.json")))
    points = [point for file in parser.parse_args().files for point in points_in(file)]
    law = fitted(points)
    for name, value in law.items():
        if not name.startswith("idle"):
            print(f"{name:40} {value:8.2f}")
    for index, regime in enumerate(("at first", "settled")):
        misses = [abs(errors(law, point)[index]) for point in points]
        print(f"error {regime}, over {len(points)} loads: mean {mean(misses):.0f} MHz, worst {max(misses):.0f}")


if __name__ == "__main__":
    main()
