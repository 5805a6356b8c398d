"""Holds the JSON of smsp to docs/report.schema.json. Usage: check.py SMSP"""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

try:
    import jsonschema
except ImportError:
    print("skipped 'Python lacks jsonschema'")
    sys.exit()

ROOT = Path(__file__).resolve().parents[2]
SMSP = Path(sys.argv.pop()).resolve()
SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())

LAUNCH = "--block 256 --smem 4224 --arg ptr --arg ptr --arg u32=64"
COMMANDS = {
    f"simulate examples/row_sums.sass {LAUNCH} --explain --listing --timeline": "run",
    f"simulate examples/row_sums.sass {LAUNCH} --with examples/row_sums_padded.sass {LAUNCH} --phases 2": "run",
    "simulate traces/add_chain.trace --set pipes.alu.lanes=8 --explain": "run",
    "simulate traces/add_chain.trace --with traces/fp64_fma_ilp3.trace --explain": "run",
    "simulate CAPTURE": "capture",
    "sweep traces/add_chain.trace --warps 1..3 --set pipes.alu.lanes=8,16": "sweep",
    "sweep examples/row_sums.sass --block 128/4096 --smem 4224 --arg ptr --arg ptr --arg u32=32": "sweep",
    f"compare examples/row_sums.sass examples/row_sums_padded.sass {LAUNCH} --max-slowdown 3": "comparison",
    "compare CAPTURE CAPTURE --max-slowdown 3": "capture_comparison",
    "compare tests/cli/data/library_old.sass tests/cli/data/library_new.sass --each-kernel --max-slowdown 3":
        "build_comparison",
    "simulate missing.sass": "failure",
}


def write_capture(folder):
    """It has a launch that runs, one that fails, a library call and a copy."""
    (folder / "code.sass").write_text((ROOT / "examples/row_sums.sass").read_text())
    launch = {"id": 1, "kernel": "row_sums", "code": "code.sass", "grid": [132, 1, 1], "block": [256, 1, 1],
              "dynamic_shared_bytes": 4224, "parameters": "00000000007f000000000010007f000040000000"}
    capture = {"version": 1, "launches": [launch, launch | {"id": 2, "kernel": "absent"}], "launches_cut": 1,
               "copies": [{"id": 0, "bytes": 1 << 20, "from": "pageable", "to": "device"}],
               "library_calls": [{"id": 3, "name": "gemm", "shape": "8x8x8", "estimated_microseconds": 5}]}
    (folder / "capture.json").write_text(json.dumps(capture))


def closed(schema):
    """The schema lets later versions add keys, but today's must all be in it."""
    kinds = {name: kind | {"additionalProperties": False} if "properties" in kind else kind
             for name, kind in schema["$defs"].items()}
    return {"$defs": kinds}


class Schema(unittest.TestCase):
    def test_it_is_a_schema(self):
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        self.assertFalse(jsonschema.Draft202012Validator(SCHEMA).is_valid({"schema": 1}))

    def test_it_describes_every_key_of_every_command(self):
        with tempfile.TemporaryDirectory() as folder:
            write_capture(Path(folder))
            for command, kind in COMMANDS.items():
                with self.subTest(command):
                    words = [folder if word == "CAPTURE" else word for word in command.split()]
                    reply = subprocess.run([SMSP, *words, "--json"], cwd=ROOT, capture_output=True, check=False)
                    schema = closed(SCHEMA) | {"$ref": f"#/$defs/{kind}"}
                    self.assertIn({"$ref": schema["$ref"]}, SCHEMA["anyOf"])
                    errors = jsonschema.Draft202012Validator(schema).iter_errors(json.loads(reply.stdout))
                    self.assertEqual([f"{list(error.path)}: {error.message[-200:]}" for error in errors], [])


if __name__ == "__main__":
    unittest.main()
