"""The figures of the README and of the pages, each from a stored file or from a run of the model."""
import json
import re
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
README = ROOT / "README.md"
ACCURACY = ROOT / "docs" / "accuracy.md"
PROGRAMS = ROOT / "validation" / "programs"
README_GEMM = "hgemm_7_tma_store-132x384-deep"
HEADLINES = {"mix-core": "loops of arithmetic", "app-compute": "compute kernels", "app-shared": "shared memory",
             "app-tensor": "tensor cores", "app-memory": "kernels bound by memory", "app-async": "asynchronous copies",
             "app-data": "paths that follow loaded data"}
Launch = dict[str, Any]


@dataclass
class Figure:
    """`text` belongs between the one place where `before` stands in the page and the next `after`."""
    page: Path
    before: str
    after: str
    text: str

    def put_into(self, page: str) -> str:
        if page.count(self.before) != 1:
            raise SystemExit(f"{self.page} must have {self.before!r} exactly once")
        start = page.index(self.before) + len(self.before)
        return page[:start] + self.text + page[page.index(self.after, start):]


def block(page: Path, name: str, text: str) -> Figure:
    return Figure(page, f"<!-- {name} -->\n", f"<!-- end of {name} -->", text)


def readme_row(link: str, text: str) -> Figure:
    return Figure(README, f"| {link} | ", " |\n", text)


def table(titles: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in [titles, ["---", *["--:"] * (len(titles) - 1)], *rows])


def errors_of(launches: list[Launch]) -> list[float]:
    return [abs(launch["predicted"] / launch["measured"] - 1) for launch in launches]


def kernels_of(launches: list[Launch]) -> set[str]:
    return {launch["kernel"] for launch in launches}


def total(launches: list[Launch], key: str) -> float:
    return float(sum(launch[key] for launch in launches))


def launch_row(title: str, launches: list[Launch]) -> list[str]:
    errors = errors_of(launches)
    return [title, str(len(kernels_of(launches))), str(len(launches)), f"{mean(errors):.1%}", f"{median(errors):.1%}",
            f"{max(errors):.0%}", f"{mean(error <= 0.15 for error in errors):.0%}",
            f"{mean(launch['in_range'] for launch in launches):.0%}"]


def of_programs(stored: dict[str, Any]) -> list[Figure]:
    least = stored["least_microseconds"]
    held_out, tuning = ([program for program in stored["programs"] if program["split"] == split]
                        for split in ("held_out", "tuning"))
    tuned = {launch["kernel"] for program in tuning for launch in program["launches"]}
    tuned |= {line for line in (PROGRAMS / "tuned_kernels.txt").read_text().splitlines() if not line.startswith("#")}
    long, long_tuning = ([launch for program in programs for launch in program["launches"]
                          if launch["measured"] >= least] for programs in (held_out, tuning))
    new = [launch for launch in long if launch["kernel"] not in tuned]
    shapes = [launch for launch in long if launch["kernel"] in tuned]
    short = [launch for program in held_out for launch in program["launches"] if launch["measured"] < least]
    with_code = [program["launches"] for program in held_out if program["launches"]]
    rows = [launch_row("Held out: new kernels", new), launch_row("Held out: new shapes of tuned kernels", shapes),
            launch_row("Used for tuning", long_tuning), launch_row(f"Held out, under {least} us", short)]
    titles = ["Launches", "Kernels", "Count", "Mean", "Median", "Worst", "Within 15%", "Within the range"]
    sums = mean(abs(total(each, "predicted") / total(each, "measured") - 1) for each in with_code)
    in_libraries = total(held_out, "library_microseconds")
    share = in_libraries / (in_libraries + sum(total(each, "measured") for each in with_code))
    notes = (f"Of the {len(held_out)} held-out programs, {len(with_code)} launch open-source kernels, and the sum of "
             f"those launches is off by {sums:.1%} on average.\nTheir {total(held_out, 'library_calls'):.0f} library "
             f"calls, which no figure counts, take {share:.0%} of the time.\nMeasured on {stored['origin']}.\n")
    errors = errors_of(new)
    headline = (f"On {len(new)} launches of {len(kernels_of(new))} open-source kernels that the model was not tuned on "
                f"(PyTorch's own, FlashAttention and Triton), the median error in time is {median(errors):.1%} and the "
                f"mean {mean(errors):.1%}. {mean(error <= 0.15 for error in errors):.0%} are within 15%. On "
                f"{len(shapes)} new shapes of tuned kernels the mean is {mean(errors_of(shapes)):.1%}. Only launches "
                f"of {least} us or more count, and none of cuBLAS, cuDNN or cuFFT")
    return [block(ACCURACY, "programs", table(titles, rows) + "\n" + notes),
            readme_row("[PyTorch programs](docs/accuracy.md#pytorch-programs)", headline)]


def of_examples(stored: dict[str, Any]) -> list[Figure]:
    *most, last = re.findall(r"([\d.]+) us", "\n".join(stored["benchmark"]["measured"]))
    step = next(program for program in stored["programs"] if program["split"] == "example")
    launches = step["launches"]
    return [Figure(README, "On an H100 this one prints ", " us:", f"{', '.join(most)} and {last}"),
            Figure(README, "$ smsp run -- ./benchmark\n", "\nsmsp: predicted",
                   "".join(f"{line}\n" for line in stored["benchmark"]["predicted"])),
            block(README, "training step",
                  f"On an H100, this step's {len(launches)} launches of PyTorch's own kernels take "
                  f"{total(launches, 'measured'):,.0f} us, and smsp predicts {total(launches, 'predicted'):,.0f} us.\n"
                  f"Its {step['library_calls']} calls of NVIDIA's closed libraries keep their measured "
                  f"{step['library_microseconds']:,.0f} us.\n")]


def from_stored_files() -> list[Figure]:
    stored = json.loads((PROGRAMS / "h100.json").read_text())
    cases = json.loads((ROOT / "validation" / "h100" / "measurements.json").read_text())["cases"]
    gemm = next(case for case in cases if case["id"] == README_GEMM)["measured"]["microseconds"]
    billion = re.findall(r"that trace, a billion times +([\d.]+)", (ROOT / "docs" / "speed.md").read_text())[0]
    return [*of_programs(stored), *of_examples(stored),
            Figure(README, "clusters, which takes ", " us on an H100", f"{gemm:.1f}"),
            Figure(README, "a billion iterations of it take ", " ms", billion)]


def with_kernels(group: dict[str, Any], error: str, kernels: str, noun: str = "") -> str:
    """The mean error of some of a group's cases, and how many different kernels they have."""
    if error not in group:
        return ""
    return f"{group[error]:.1%} ({group[kernels]}{noun}{'s' if noun and group[kernels] != 1 else ''})"


def from_validation(report: dict[str, Any]) -> list[Figure]:
    """`report` is that of `smsp validate`."""
    titles = ["Group", "Kernels", "Cases", "Tuning", "New kernels", "New shapes", "Median", "Worst", "Time",
              "Stall mix"]
    rows = [[f"`{group['name']}`", str(group["kernels"]), str(group["cases"]),
             with_kernels(group, "tuning_error", "tuning_kernels"),
             with_kernels(group, "new_kernel_error", "new_kernels"),
             with_kernels(group, "new_shape_error", "new_shape_kernels"),
             *(f"{group[key]:.1%}" if key in group else ""
               for key in ("median_error", "worst_error", "time_error", "stall_mix"))]
            for group in report["groups"]]
    by_name = {group["name"]: group for group in report["groups"]}
    errors = ", ".join(f"{with_kernels(by_name[name], 'new_kernel_error', 'new_kernels', ' kernel')} for {words}"
                       for name, words in HEADLINES.items())
    return [block(ACCURACY, "figures", table(titles, rows) + f"\nMeasured on {report['origin']}.\n"),
            readme_row("[Our own kernels](docs/accuracy.md#our-own-kernels)",
                       f"Mean error in cycles against an H100, on kernels that the model was not tuned on: {errors}")]


def from_estimates(printed: str) -> list[Figure]:
    return [block(ROOT / "docs" / "libraries.md", "estimates", printed)]


def from_clock_law(printed: str) -> list[Figure]:
    return [block(ROOT / "docs" / "h100-chip.md", "clock", printed.partition("\n\n")[0] + "\n")]
