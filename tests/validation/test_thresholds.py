"""The scripts that move the thresholds of validation/."""
import subprocess
import sys
import unittest
from pathlib import Path

VALIDATION = Path(__file__).resolve().parents[2] / "validation"
sys.path[:0] = [str(VALIDATION), str(VALIDATION / "probes")]

import replay  # noqa: E402
import thresholds  # noqa: E402


class Thresholds(unittest.TestCase):
    def test_a_threshold_rises_only_with_a_reason_and_keeps_it(self):
        with self.assertRaises(ValueError):
            thresholds.moved(0.1, 0.2, 0.21, None)
        raised = thresholds.moved(0.1, 0.2, 0.21, "Why.")
        self.assertEqual(raised, {"limit": 0.21, "was": 0.1, "reason": "Why."})
        self.assertEqual(thresholds.moved(raised, 0.3, 0.31, "More."),
                         {"limit": 0.31, "was": 0.1, "reason": "Why. More."})
        self.assertEqual(thresholds.moved(raised, 0.15, 0.16, None), raised | {"limit": 0.16})
        self.assertEqual(thresholds.moved(raised, 0.099, 0.104, None), 0.1)

    def test_a_reason_raises_nothing_that_still_holds(self):
        self.assertEqual(thresholds.moved(0.1, 0.099, 0.104, "Why."), 0.1)

    def test_a_family_of_probes_keeps_its_reason_until_it_is_as_good_again(self):
        first = {"exact": 0.9, "error": 0.01}
        self.assertEqual(replay.moved(first, 0.5, 0.1, ""), first)
        loosened = replay.moved(first, 0.5, 0.1, "Why.")
        self.assertEqual(loosened, {"exact": 0.47, "error": 0.1105, "was": first, "reason": "Why."})
        self.assertEqual(replay.moved(loosened, 0.6, 0.1, ""), loosened | {"exact": 0.57})
        self.assertEqual(replay.moved(loosened, 0.91, 0.01, ""), first)

    def test_the_scripts_refuse_to_loosen_with_no_reason(self):
        for script, *words in (["publish.py", "smsp", "--loosen", "triton"], ["probes/replay.py", "--loosen", "pair"]):
            run = subprocess.run([sys.executable, "-B", VALIDATION / script, *words], capture_output=True, text=True)
            self.assertEqual(run.returncode, 2)
            self.assertIn("--loosen needs --reason", run.stderr)
