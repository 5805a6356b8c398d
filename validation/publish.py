#!/usr/bin/env python3
"""Tightens the thresholds to a build's errors, and writes its figures into docs/accuracy.md and the README."""
import argparse
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent / "h100"
PAGE = Path(__file__).parent.parent / "docs" / "accuracy.md"
README = PAGE.parent.parent / "README.md"
HEADLINES = {"mix-core": "loops of arithmetic", "app-compute": "compute kernels", "app-shared": "shared memory",
             "app-tensor": "tensor cores", "app-memory": "kernels bound by memory", "app-async": "asynchronous copies",
             "app-data": "paths that follow loaded data"}


def just_above(error: float) -> float:
    return round(error * 1.05 + 0.001, 4)


def thresholds(report: dict[str, Any], old: dict[str, Any], loosened: list[str]) -> str:
    """No limit rises, but those of the groups and cases in `loosened`."""
    groups = {}
    for group in report["groups"]:
        fitting = {"error": just_above(group["error"]), "stall_mix": just_above(group.get("stall_mix", 0)),
                   "counts_off": group["counts_off"]}
        if "time_error" in group:
            fitting["time_error"] = just_above(group["time_error"])
        kept = fitting if group["name"] in loosened else old["groups"].get(group["name"], fitting)
        groups[group["name"]] = {key: min(limit, kept.get(key, limit)) for key, limit in fitting.items()}
    cases = {name: limit if name in loosened else min(limit, old.get("cases", {}).get(name, limit))
             for name, limit in sorted(report["fitting_limits"].items())}

    def lines(limits: dict[str, Any]) -> str:
        return ",\n".join(f"  {json.dumps(name)}: {json.dumps(limit)}" for name, limit in limits.items())

    return f'{{"format": 1, "groups": {{\n{lines(groups)}\n}}, "cases": {{\n{lines(cases)}\n}}}}\n'


def past_their_limits(report: dict[str, Any]) -> list[str]:
    groups = [group["name"] for group in report["groups"]
              if any(group.get(key, 0) > limit for key, limit in group.get("threshold", {}).items())]
    return groups + [case["id"] for case in report["cases"] if case["error"] > case.get("limit", case["error"])]


def with_kernels(group: dict[str, Any], part: str, noun: str = "") -> str:
    """The mean error of the tuning or the held-out cases, and how many different kernels they have."""
    if f"{part}_error" not in group:
        return ""
    kernels = group[f"{part}_kernels"]
    return f"{group[f'{part}_error']:.1%} ({kernels}{noun}{'s' if noun and kernels != 1 else ''})"


def table(report: dict[str, Any]) -> str:
    titles = ["Group", "Kernels", "Cases", "Tuning (kernels)", "Held out (kernels)", "Median", "Worst", "Time",
              "Stall mix"]
    rows = [titles, ["---", *["--:"] * (len(titles) - 1)]]
    rows += [[f"`{group['name']}`", str(group["kernels"]), str(group["cases"]), with_kernels(group, "tuning"),
              with_kernels(group, "held_out"),
              *(f"{group[key]:.1%}" if key in group else ""
                for key in ("median_error", "worst_error", "time_error", "stall_mix"))]
             for group in report["groups"]]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\nMeasured on {report['origin']}.\n"


def headline(groups: list[dict[str, Any]]) -> str:
    by_name = {group["name"]: group for group in groups}
    figures = ", ".join(f"{with_kernels(by_name[name], 'held_out', ' kernel')} for {words}"
                        for name, words in HEADLINES.items())
    return f"Mean error in cycles against an H100, on held-out kernels: {figures}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("smsp", help="the binary")
    parser.add_argument("--loosen", nargs="+", default=[], metavar="NAME",
                        help="groups and cases whose thresholds may rise")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        plot = Path(scratch) / "accuracy.svg"
        run = subprocess.run([options.smsp, "validate", FOLDER, "--json", "--svg", plot], stdout=subprocess.PIPE)
        if run.returncode not in (0, 1):
            sys.exit(run.returncode)
        drawing = plot.read_bytes()
    report = json.loads(run.stdout)
    if unknown := set(options.loosen) - {group["name"] for group in report["groups"]} - set(report["fitting_limits"]):
        sys.exit(f"--loosen names no group or case: {' '.join(sorted(unknown))}")
    if failed := [case["id"] for case in report["cases"] if "failure" in case]:
        sys.exit(f"nothing was published, since these cases failed: {', '.join(failed)}")
    if worse := [name for name in past_their_limits(report) if name not in options.loosen]:
        sys.exit(f"nothing was published, since these got worse; if that is meant, add --loosen {' '.join(worse)}")

    limits = FOLDER / "thresholds.json"
    old = json.loads(limits.read_text()) if limits.exists() else {"groups": {}}
    limits.write_text(thresholds(report, old, options.loosen))
    PAGE.with_suffix(".svg").write_bytes(drawing)
    PAGE.write_text(re.sub(r"(?s)(<!-- figures -->\n).*(<!-- end of figures -->)",
                           lambda marks: marks[1] + table(report) + marks[2], PAGE.read_text()))
    README.write_text(re.sub(r"(?m)^(\| \[Accuracy\]\(docs/accuracy.md\) \| ).*",
                             lambda row: f"{row[1]}{headline(report['groups'])} |", README.read_text()))
    print(table(report))


if __name__ == "__main__":
    main()
