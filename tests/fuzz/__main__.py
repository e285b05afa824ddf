"""Feed a reader damaged files for a while, and keep each that crashes it or makes it slow."""

import argparse
import random
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.fuzz.mutation import mutate
from tests.fuzz.targets import TARGETS

SLOW_CPU_SECONDS = 3


class TooSlow(BaseException):
    """Not an Exception, so that no reader takes it for damage."""


def _give_up(*_):
    raise TooSlow


def fuzz(name, seconds, seed):
    target, rng = TARGETS[name], random.Random(seed)
    seeds, failures, runs = target.seeds(), set(), 0
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        data = mutate(rng.choice(seeds), rng)
        runs += 1
        try:
            signal.setitimer(signal.ITIMER_PROF, SLOW_CPU_SECONDS)
            target.feed(data)
        except (Exception, TooSlow) as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            if (place := (type(error), last.filename, last.lineno)) not in failures:
                failures.add(place)
                kept = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"), "input")
                kept.write_bytes(data)
                traceback.print_exc(limit=-4)
                print(f"the input is in {kept}", file=sys.stderr)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{name}: {runs} inputs from seed {seed}, {len(failures)} distinct failures")
    return len(failures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
    parser.add_argument("reader", choices=[*TARGETS, "all"])
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time, for each reader")
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments = parser.parse_args()
    signal.signal(signal.SIGPROF, _give_up)
    names = TARGETS if arguments.reader == "all" else [arguments.reader]
    sys.exit(bool(sum(fuzz(name, arguments.seconds, arguments.seed) for name in names)))
