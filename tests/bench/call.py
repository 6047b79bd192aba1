"""call.py SOURCE TARGET ROUNDS: the same as `rigbake_bench_call bake`, through the Python package."""

import sys
import time
from pathlib import Path

import rigbake

source, hero = Path(sys.argv[1]).read_bytes(), rigbake.Character(sys.argv[2])
for _ in range(int(sys.argv[3])):
    start = time.process_time()
    assert rigbake.bake(source, target=hero, threads=1).clips
    print(time.process_time() - start)
