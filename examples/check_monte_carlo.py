"""Checks that the Monte Carlo example's exact figures do not depend on the grid.

usage: check_monte_carlo.py PROGRAM
"""

import os
import subprocess
import sys

SKIPPED = 77

done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, text=True)
print(done.stdout, end="")
if done.returncode != 0:
    may_skip = done.returncode == SKIPPED and os.environ.get("CROSSFOOT_REQUIRE_GPU") != "1"
    sys.exit(SKIPPED if may_skip else 1)

lines = done.stdout.splitlines()
exact = [line.partition(":")[2] for line in lines if line.startswith("exact")]
naive = [line.partition(":")[2] for line in lines if line.startswith("naive")]
if len(exact) < 2 or len(set(exact)) != 1:
    sys.exit("the exact figures depend on the grid")
if "nan" in exact[0]:
    sys.exit("the exact figures failed")
if len(set(naive)) == 1:
    sys.exit("the naive figures do not depend on the grid, so the example shows nothing")
