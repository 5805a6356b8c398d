#!/usr/bin/env python3
"""Holds the model against the stored probes, and counts those that it gets right to the cycle. Needs no GPU."""
import argparse
import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any

import readings
from catalogue import all_families
from probe import LINE, Probe, assemble, idle, timed
from sass import INSTRUCTION_BYTES, Op

LEAD_IN = 8  # instructions before the first clock reading
L0_INSTRUCTIONS = 48 * LINE
LIMITS = readings.FOLDER / "thresholds.json"
SAMPLE = 120  # probes of each family that --check replays
SAMPLE_INSTRUCTIONS = 30_000  # and about the most that they may hold


@dataclass(frozen=True)
class Replayed:
    name: str
    code: str
    model: int
    measured: int


def traceable(probe: Probe) -> bool:
    """A trace has no values, so it cannot follow a guard or a forward branch, and its kernels share no barrier."""
    ops = [op for body in probe.bodies for op in (body[:-1] if probe.turns else body)]
    flow = any(op.guard != 7 or op.form in ("BRA", "CALL", "EXIT") for op in ops)
    flow |= probe.by_sub_partition
    return not flow and probe.blocks == 1 and (probe.warps == 1 or all(op.form != "BAR" for op in ops))


def needs_launch(probe: Probe) -> bool:
    """Each kernel of a trace has its own copy of the code, which matters once the copies outgrow the L0 cache."""
    copies_overflow = probe.warps > len(probe.bodies) and probe.warps * len(probe.bodies[-1]) > L0_INSTRUCTIONS
    return probe.launched or not traceable(probe) or (copies_overflow and probe.turns > 0)


def trace_of(probe: Probe, starts: list[int]) -> str:
    """One kernel for each warp, which first reads the clock when the real one did."""
    lines = [f".subpartitions {probe.sub_partitions}"]
    for warp, start in enumerate(starts):
        body = probe.bodies[min(warp, len(probe.bodies) - 1)]
        lead = [Op("NOP").stalled(11 - warp)] + idle(min(start, 60) + 1)
        lines.append(f".kernel warp{warp}")
        first = LEAD_IN + probe.align - len(lead) - 1 + LINE
        for index, op in enumerate([*lead, *timed(body)]):
            place = index - len(lead)
            if probe.turns and place == 1:
                lines.append(f".repeat {probe.turns}")
            text = re.sub(r"(BRA|BSSY B0,) \S+", r"\1 0x0", op.text())
            lines.append(f"{op.control()} /*{(first + index) * INSTRUCTION_BYTES:04x}*/ {text}")
            if probe.turns and place == len(body):
                lines.append(".end")
    return "\n".join(lines) + "\n\f"


def listing_of(probe: Probe) -> str:
    """The whole kernel, after its number of threads. Its first pass warms the caches."""
    lines = [f"{op.control()} /*{index * INSTRUCTION_BYTES:04x}*/ {op.text(index)}"
             for index, op in enumerate(assemble(probe, 2))]
    return f"{32 * (4 * (probe.warps - 1) + probe.sub_partitions)}\n" + "\n".join(lines) + "\n\f"


def span(probe: Probe, rows: list[list[int]]) -> int:
    return max(row[-1] for row in rows) - min(row[int(probe.launched)] for row in rows)


def sample_of(probes: list[Probe]) -> list[Probe]:
    """The same few on every run."""
    chosen = []
    instructions = 0
    for probe in Random(0).sample(probes, min(SAMPLE, len(probes))):
        if instructions < SAMPLE_INSTRUCTIONS:
            chosen.append(probe)
            instructions += sum(map(len, probe.bodies))
    return chosen


def replay(family: str, probes: list[Probe], command: list[str]) -> list[Replayed]:
    measured = readings.load(family)
    codes = [listing_of(probe) if needs_launch(probe) else trace_of(probe, [row[0] for row in measured[probe.name]])
             for probe in probes]
    output = subprocess.run(command, input="".join(codes), text=True, check=True, stdout=subprocess.PIPE).stdout
    return [Replayed(probe.name, code, span(probe, json.loads(line)), span(probe, measured[probe.name]))
            for probe, code, line in zip(probes, codes, output.splitlines(), strict=True)]


def has_got_worse(exact: float, error: float, limit: dict[str, Any]) -> bool:
    return bool(exact < limit["exact"] or error > limit["error"])


def moved(limit: dict[str, Any], exact: float, error: float, reason: str) -> dict[str, Any]:
    """A threshold gets looser only with a reason, and then keeps that and what it `was` until that holds again."""
    fitting = {"exact": round(max(exact - 0.03, 0), 3), "error": round(error * 1.1 + 0.0005, 4)}
    if not limit:
        return fitting
    was: dict[str, Any] = limit.get("was", limit)
    if reason and has_got_worse(exact, error, limit):
        return fitting | {"was": was, "reason": f"{limit.get('reason', '')} {reason}".strip()}
    kept = limit if has_got_worse(exact, error, was) else was
    return kept | {"exact": max(fitting["exact"], kept["exact"]), "error": min(fitting["error"], kept["error"])}


def hold_to_limits(figures: dict[str, tuple[float, float]], tighten: bool, loosened: dict[str, str]) -> None:
    """`figures` has each family's share of exact probes and its mean error, and `loosened` has reasons."""
    limits = json.loads(LIMITS.read_text())
    if bare := [family for family, limit in limits.items() if "was" in limit and not limit.get("reason")]:
        sys.exit(f"{LIMITS}: these thresholds were loosened with no reason: {' '.join(bare)}")
    for family, (exact, error) in figures.items():
        if tighten or family in loosened:
            limits[family] = moved(limits.get(family, {}), exact, error, loosened.get(family, ""))
    if unknown := [family for family in figures if family not in limits]:
        sys.exit(f"these families have no thresholds yet, which --tighten sets: {' '.join(unknown)}")
    if worse := [family for family, (exact, error) in figures.items() if has_got_worse(exact, error, limits[family])]:
        sys.exit(f"these families got worse; if that is meant, run it with --loosen {' '.join(worse)} --reason TEXT")
    if tighten or loosened:
        lines = [f"  {json.dumps(family)}: {json.dumps(limit)}" for family, limit in sorted(limits.items())]
        LIMITS.write_text("{\n" + ",\n".join(lines) + "\n}\n")


def parse_options(families: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"default: {' '.join(families)}")
    parser.add_argument("--program", type=Path, default=Path(__file__).parents[2] / "build" / "probe_replay")
    parser.add_argument("--only", default="", metavar="REGEX", help="the probes to replay")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print the N shortest that are wrong")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change the architecture")
    parser.add_argument("--check", action="store_true", help="replay a sample, and fail if a family has got worse")
    parser.add_argument("--tighten", action="store_true", help="as --check, and move the thresholds up to the results")
    parser.add_argument("--loosen", nargs="+", default=[], metavar="FAMILY", help="likewise, and let these get worse")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why they do; it is stored beside them")
    options = parser.parse_args()
    if options.loosen and not options.reason.strip():
        parser.error("--loosen needs --reason")
    options.check = options.check or options.tighten or bool(options.loosen)
    if unknown := {*options.families, *options.loosen} - set(families):
        parser.error(f"no such family: {' '.join(sorted(unknown))}")
    if options.check and options.only:
        parser.error("the thresholds are those of a fixed sample, so --only does not apply")
    return options


def main() -> None:
    families = all_families()
    options = parse_options(list(families))
    # The kernels of a trace stand for the warps of one block.
    settings = [word for setting in ["scheduler.oldest_block_first=false", *options.set]
                for word in setting.split("=", 1)]
    print(f"{'family':18}{'probes':>7}{'exact':>8}{'mean error':>12}")
    figures = {}
    for name in options.families or families:
        probes = [probe for probe in families[name]() if probe.blocks == 1 and re.search(options.only, probe.name)]
        results = replay(name, sample_of(probes) if options.check else probes, [options.program, *settings])
        if not results:
            continue
        figures[name] = exact, error = (mean(each.model == each.measured for each in results),
                                        mean(abs(each.model / each.measured - 1) for each in results))
        print(f"{name:18}{len(results):7}{exact:8.1%}{error:12.2%}", flush=True)
        wrong = sorted((each for each in results if each.model != each.measured), key=lambda each: len(each.code))
        for each in wrong[:options.show]:
            print(f"{each.name}: model {each.model}, measured {each.measured}\n{each.code}")
    if options.check:
        hold_to_limits(figures, options.tighten, dict.fromkeys(options.loosen, options.reason))


if __name__ == "__main__":
    main()
