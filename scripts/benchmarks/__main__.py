"""Runs the benchmark modules that are named, or all of them."""

import argparse
import importlib
import os
import pkgutil
import tempfile
from pathlib import Path

from .harness import Bench


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])
             if module.name not in ("__main__", "harness", "repository")]
    parser = argparse.ArgumentParser(prog="scripts/bench",
                                     epilog="PMUBENCH_BUILD names a build folder to use as it is.")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, to check that the benchmarks work")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of: {', '.join(names)}")
    arguments = parser.parse_args()
    for name in arguments.names:
        if name not in names:
            parser.error(f"there is no benchmark '{name}'")
    for name in arguments.names or names:
        module = importlib.import_module(f"{__package__}.{name}")
        print(f"\n== {name}: {module.__doc__}", flush=True)
        with tempfile.TemporaryDirectory(prefix="pmubench-bench-") as folder:
            module.run(Bench(Path(os.environ["PMUBENCH_BUILD"]).resolve(), Path(folder), arguments.quick))


main()
