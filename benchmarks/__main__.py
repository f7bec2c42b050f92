"""Run the benchmarks: ``python benchmarks`` for all, or ``python benchmarks NAME ...``."""

import importlib
import sys
from pathlib import Path

import harness

NAMES = sorted({path.stem for path in Path(__file__).parent.glob("[a-z]*.py")} - {"harness"})
chosen = sys.argv[1:] or NAMES
del sys.argv[1:]
if unknown := set(chosen) - set(NAMES):
    sys.exit(f"There is no benchmark {min(unknown)!r}. Choose from: {', '.join(NAMES)}.")
for name in chosen:
    print(f"\n# {name}")
    importlib.import_module(name).main()
sys.exit(f"\nMissed: {'; '.join(harness.missed)}" if harness.missed else 0)
