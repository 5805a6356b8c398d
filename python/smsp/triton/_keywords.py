"""Tells the keywords of a call from those of its simulation."""
import os
from typing import Any

from ._driver import default_arch
from ._specialisation import jit_function_in

_KEYWORDS_OF_SIMULATE = ("arch", "settings", "cold", "every_block", "trips", "taken", "access", "explain", "listing",
                         "findings", "timeline", "max_instructions")


def split_keywords(kernel: Any, keywords: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those of the call, and those for the simulation. The kernel's parameters have first claim to a name."""
    parameters = jit_function_in(kernel).arg_names
    ours = {name: keywords[name] for name in _KEYWORDS_OF_SIMULATE if name in keywords and name not in parameters}
    ours["arch"] = os.fspath(ours.get("arch") or default_arch())
    return {name: value for name, value in keywords.items() if name not in ours or name in parameters}, ours
