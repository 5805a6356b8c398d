#!/usr/bin/env python3
"""Writes every measured figure of the README and docs/accuracy.md, and tightens the thresholds to a build's errors.

With no binary, it writes only the figures that come from stored files.
"""
import argparse
import difflib
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import figures
import thresholds

FOLDER = Path(__file__).parent / "h100"
THRESHOLDS = FOLDER / "thresholds.json"
CLOCK_READINGS = Path(__file__).parent / "chip" / "readings"
LIBRARY_READINGS = Path(__file__).parent / "libraries" / "readings"


def validation_by(smsp: str) -> tuple[dict[str, Any], str]:
    """Returns the report and its plot."""
    with tempfile.TemporaryDirectory() as scratch:
        plot = Path(scratch) / "accuracy.svg"
        run = subprocess.run([smsp, "validate", FOLDER, "--json", "--svg", plot], stdout=subprocess.PIPE)
        if run.returncode not in (0, 1):
            sys.exit(run.returncode)
        return json.loads(run.stdout), plot.read_text()


def refuse_what_got_worse(report: dict[str, Any], loosened: list[str]) -> None:
    if unknown := set(loosened) - {group["name"] for group in report["groups"]} - set(report["fitting_limits"]):
        sys.exit(f"--loosen names no group or case: {' '.join(sorted(unknown))}")
    if failed := [f"{case['id']}: {case['failure']}" for case in report["cases"] if "failure" in case]:
        sys.exit("\n".join(["these cases failed:", *failed]))
    if worse := [name for name in thresholds.past_their_limits(report) if name not in loosened]:
        sys.exit("these are past a threshold, as `smsp validate validation` shows. If that is meant, run "
                 f"validation/publish.py with --loosen {' '.join(worse)} --reason TEXT")


def pages_with(all_figures: list[figures.Figure]) -> dict[Path, str]:
    pages = {figure.page: figure.page.read_text() for figure in all_figures}
    for figure in all_figures:
        pages[figure.page] = figure.put_into(pages[figure.page])
    return pages


def check(pages: dict[Path, str]) -> None:
    differences = [line for page, text in pages.items()
                   for line in difflib.unified_diff(page.read_text().splitlines(), text.splitlines(), str(page),
                                                    "what the figures are", n=0, lineterm="")]
    if differences:
        sys.exit("\n".join([*differences, "validation/publish.py, without --check, writes them."]))


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("smsp", nargs="?", help="the binary")
    parser.add_argument("--clock-law", metavar="PROGRAM", help="build/clock_law, for the table in docs/h100-chip.md")
    parser.add_argument("--estimates", metavar="PROGRAM", help="build/library_estimates, for docs/libraries.md")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="write nothing, and fail if a page shows other figures")
    mode.add_argument("--loosen", nargs="+", default=[], metavar="NAME",
                      help="groups and cases whose thresholds may rise")
    parser.add_argument("--reason", default="", metavar="TEXT", help="why they do; it is stored beside them")
    options = parser.parse_args()
    if options.loosen and not (options.reason.strip() and options.smsp):
        parser.error("--loosen needs --reason and the binary")
    return options


def main() -> None:
    options = parse_options()
    all_figures = figures.from_stored_files()
    files = {}
    if options.clock_law:
        all_figures += figures.from_clock_law(subprocess.check_output([options.clock_law, CLOCK_READINGS], text=True))
    if options.estimates:
        all_figures += figures.from_estimates(subprocess.check_output([options.estimates, LIBRARY_READINGS], text=True))
    if options.smsp:
        report, files[figures.ACCURACY.with_suffix(".svg")] = validation_by(options.smsp)
        refuse_what_got_worse(report, options.loosen)
        all_figures += figures.from_validation(report)
        files[THRESHOLDS] = thresholds.text_for(report, json.loads(THRESHOLDS.read_text()),
                                                dict.fromkeys(options.loosen, options.reason))
    pages = pages_with(all_figures)
    if options.check:
        check(pages)
        return
    for path, text in (files | pages).items():
        path.write_text(text)


if __name__ == "__main__":
    main()
