"""Moves the thresholds of validation/h100. One that was raised keeps what it was and the reason beside it."""
import json
from typing import Any

Threshold = float | dict[str, Any]  # a number, or {"limit": ..., "was": ..., "reason": ...}


def just_above(error: float) -> float:
    return round(error * 1.05 + 0.001, 4)


def moved(old: Threshold | None, error: float, fitting: float, reason: str | None) -> Threshold:
    """Only with a `reason` does a threshold rise, and then only if the error has passed it."""
    if old is None:
        return fitting
    limit: float = limit_of(old)
    was: float = old["was"] if isinstance(old, dict) else old
    reasons = [old["reason"]] if isinstance(old, dict) else []
    if error <= was:
        return fitting if fitting <= was else was
    if error <= limit:
        return {"limit": min(fitting, limit), "was": was, "reason": reasons[0]}
    if not reason:
        raise ValueError("a threshold rises only with a reason")
    return {"limit": fitting, "was": was, "reason": " ".join([*reasons, reason])}


def limit_of(threshold: Threshold) -> float:
    return float(threshold["limit"] if isinstance(threshold, dict) else threshold)


def text_for(report: dict[str, Any], old: dict[str, Any], reasons: dict[str, str]) -> str:
    """The new file. `report` is that of `smsp validate`, and `reasons` names the groups and cases that may rise."""
    groups = {}
    for group in report["groups"]:
        errors = {"error": group["error"], "stall_mix": group.get("stall_mix", 0), "counts_off": group["counts_off"]}
        errors |= {"time_error": group["time_error"]} if "time_error" in group else {}
        before = old["groups"].get(group["name"], {})
        groups[group["name"]] = {
            key: moved(before.get(key), error, error if key == "counts_off" else just_above(error),
                       reasons.get(group["name"])) for key, error in errors.items()}
    # The report hides the error of a held-out case that is within its threshold.
    shown = {case["id"]: case["error"] for case in report["cases"]}
    cases = {}
    for name, fitting in sorted(report["fitting_limits"].items()):
        before = old.get("cases", {}).get(name)
        error = shown.get(name, fitting if before is None else min(fitting, limit_of(before)))
        cases[name] = moved(before, error, fitting, reasons.get(name))

    def lines(thresholds: dict[str, Any]) -> str:
        return ",\n".join(f"  {json.dumps(name)}: {json.dumps(each)}" for name, each in thresholds.items())

    return f'{{"format": 1, "groups": {{\n{lines(groups)}\n}}, "cases": {{\n{lines(cases)}\n}}}}\n'


def past_their_limits(report: dict[str, Any]) -> list[str]:
    groups = [group["name"] for group in report["groups"]
              if any(group.get(key, 0) > limit for key, limit in group.get("threshold", {}).items())]
    return groups + [case["id"] for case in report["cases"] if case["error"] > case.get("limit", case["error"])]
