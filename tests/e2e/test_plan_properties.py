"""`hoist plan` against brute force. PLAN_PROBLEMS sets the number of problems of each kind: see tests/slow/plans."""

import os
import sys

from harness import HoistTest
from small_plans import Problem, check_adding, check_making_room, check_shrinking

PROBLEMS = int(os.environ.get("PLAN_PROBLEMS", "12"))


class BruteForce(HoistTest):
    def hold_to_the_best(self, check):
        missed = []
        for seed in range(PROBLEMS):
            with self.subTest(seed=seed):
                missed += [] if check(Problem(self, seed)) else [seed]
        print(f"{check.__name__}: {PROBLEMS - len(missed)} of {PROBLEMS} are the best; not: {missed}", file=sys.stderr)
        self.assertLessEqual(len(missed), PROBLEMS * 0.05)

    def test_adding(self):
        self.hold_to_the_best(check_adding)

    def test_shrinking(self):
        self.hold_to_the_best(check_shrinking)

    def test_making_room(self):
        self.hold_to_the_best(check_making_room)
