"""The folder that `smsp validate` reads: measurements.json, and a listing for each kernel under sass/."""
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from . import toolkit
from .catalogue import TURNS, Launch

FORMAT = 1


def versions() -> dict[str, str]:
    card, driver = toolkit.output_of("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader",
                                     "--id=0").strip().split(", ")
    tools = {name: re.findall(r"V(?:ersion )?(\d[\d.]+)", toolkit.output_of(tool, "--version"))[0]
             for name, tool in (("toolkit", "nvcc"), ("profiler", "ncu"))}
    return {"card": card, "driver": driver, **tools}


class Store:
    """Cases that are not measured again stay as they are."""

    def __init__(self, folder: Path) -> None:
        (folder / "sass").mkdir(parents=True, exist_ok=True)
        self.file = folder / "measurements.json"
        earlier = json.loads(self.file.read_text())["cases"] if self.file.exists() else []
        self.cases = {case["id"]: case for case in earlier}
        self.header = {"format": FORMAT, "arch": "h100", **versions()}
        self.resources: dict[str, tuple[int, int]] = {}

    def add_listing(self, launch: Launch) -> None:
        (self.file.parent / "sass" / f"{launch.listing}.sass").write_text(toolkit.listing(launch))
        self.resources[launch.listing] = toolkit.resources(launch)

    def add(self, launches: list[Launch], measured: dict[str, Any]) -> None:
        name = "+".join(launch.id for launch in launches)
        kernels = [{"sass": f"sass/{launch.listing}.sass", "grid": launch.grid, "block": launch.block,
                    "regs": self.resources[launch.listing][0], "smem": self.resources[launch.listing][1],
                    "args": launch.smsp_arguments(), **({"cluster": launch.cluster} if launch.cluster else {}),
                    **({"cooperative": True} if launch.cooperative else {})} for launch in launches]
        self.cases[name] = {"id": name, "group": launches[0].group, "held_out": launches[0].held_out,
                            "kernels": kernels, "measured": measured}

    def as_stored(self, launch: Launch) -> Launch | None:
        """The launch with the length that it was measured at, if it is stored and its code has not changed."""
        if launch.id not in self.cases:
            return None
        kernel = self.cases[launch.id]["kernels"][0]
        if (self.file.parent / kernel["sass"]).read_text() != toolkit.listing(launch):
            return None
        return replace(launch, arguments=tuple(stored if word == TURNS else word
                                               for word, stored in zip(launch.arguments, kernel["args"])))

    def save(self) -> None:
        """One case to a line, so that a new measurement makes a readable diff."""
        cases = sorted(self.cases.values(), key=lambda case: (case["group"], case["id"]))
        lines = ",\n".join(json.dumps(case, separators=(",", ":")) for case in cases)
        self.file.write_text(f'{json.dumps(self.header)[:-1]}, "cases": [\n{lines}\n]}}\n')
