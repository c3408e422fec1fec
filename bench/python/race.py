"""Times crossfoot beside its peers, in turns, and prints a row for each case."""

import statistics
import time
from collections.abc import Callable, Mapping

HEADER = "case,ms,baseline_ms,ratio,baseline,all"


def race(case: str, work: Mapping[str, Callable[[], object]], runs: int) -> None:
    """`work` has "crossfoot" and the peers. Each runs once unmeasured; the medians count."""
    times: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(runs + 1):
        for name, call in work.items():
            start = time.perf_counter()
            call()
            times[name].append(1000 * (time.perf_counter() - start))
    medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
    ours = medians.pop("crossfoot")
    best = min(medians, key=lambda name: medians[name])
    others = " ".join(f"{name}={taken:.4g}" for name, taken in medians.items())
    print(f"{case},{ours:.4g},{medians[best]:.4g},{ours / medians[best]:.3f},{best},{others}")
