import os
import sys

from benchmarks.cost import fetch, merge, rate_limit, start, sweep

PARTS = {"start": start, "merge": merge, "sweep": sweep, "rate_limit": rate_limit, "fetch": fetch}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"There is no part {', '.join(sorted(unknown))}. Choose from {', '.join(PARTS)}.")
    os.environ["NO_PROXY"] = "127.0.0.1"
    missed = []
    for name in names:
        print(f"\n{PARTS[name].__doc__}\n", flush=True)
        missed += [target for target, is_met in PARTS[name].measure().items() if not is_met]
    sys.exit(f"Missed: {'; '.join(missed)}." if missed else 0)


main()
