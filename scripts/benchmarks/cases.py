"""Whether ab finds 10% more work in one case of five, and only there, under Go, Catch2 and pytest-benchmark."""

import json
import time

from .harness import Bench

CASES = 5
TRIES = 20
# The budget of one case: an unchanged one would otherwise take 150 runs a side on a noisy machine.
SECONDS = {"go": 4, "catch2": 4, "pytest": 50}

# In each program, the case that SLOW names does 110 steps for the others' 100. Each step waits for the one before.
GO = """package cases

import ("os"; "strconv"; "testing")

var sink uint64

func BenchmarkCase(b *testing.B) {
    for index := 0; index < %d; index++ {
        steps := 100000
        if os.Getenv("SLOW") == strconv.Itoa(index) { steps = 110000 }
        b.Run(strconv.Itoa(index), func(b *testing.B) {
            value := sink
            for i := 0; i < b.N; i++ {
                for step := 0; step < steps; step++ { value = value*value + 1 }
            }
            sink = value
        })
    }
}
""" % CASES

# Catch2 would study its clock for over a second in each process, so it is told the outcome.
CATCH2 = """#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#include <cstdlib>

namespace Catch::Benchmark {
using Duration = FloatDuration<default_clock>;
template <> Environment<Duration> Detail::measure_environment<default_clock>() {
    return {{Duration(30), {}}, {Duration(30), {}}};
}
}

static volatile unsigned long sink;

__attribute__((noinline)) static void measure(int index) {
    const long steps = std::atoi(std::getenv("SLOW")) == index ? 110000 : 100000;
    BENCHMARK(std::to_string(index)) {
        unsigned long value = sink;
        for (long step = 0; step < steps; ++step) value = value * value + 1;
        sink = value;
    };
}
""" + "".join(f'TEST_CASE("case {index}") {{ measure({index}); }}\n' for index in range(CASES))

PYTEST = f"""import binascii
import os
import pytest

@pytest.mark.parametrize("index", range({CASES}))
def test_case(benchmark, index):
    steps = 110000 if os.environ["SLOW"] == str(index) else 100000
    benchmark(binascii.crc_hqx, bytes(steps), 1)
"""


def build(bench: Bench, harness: str) -> str:
    """Returns the command. Its runs take about 10 ms, except with pytest, which is slow to start."""
    if harness == "go":
        (bench.folder / "go.mod").write_text("module cases\n")
        (bench.folder / "cases_test.go").write_text(GO)
        bench.capture(["go", "test", "-c", "-o", "go-cases"])
        return "./go-cases -test.benchtime=70x"
    if harness == "catch2":
        folder = bench.folder / "catch2"  # Go refuses a folder with C++ in it
        folder.mkdir()
        (folder / "main.cpp").write_text("#define CATCH_CONFIG_MAIN\n" + "\n".join(CATCH2.splitlines()[:2]) + "\n")
        (folder / "cases.cpp").write_text(CATCH2)
        bench.capture(["c++", "-std=c++17", "-c", folder / "main.cpp"])
        bench.capture(["c++", "-std=c++17", "-O2", folder / "cases.cpp", "main.o", "-o", "catch2-cases"])
        return "./catch2-cases --benchmark-samples=70 --benchmark-warmup-time=1"
    (bench.folder / "test_cases.py").write_text(PYTEST)
    return "/usr/bin/python3 -m pytest test_cases.py"


def verdicts_of_try(bench: Bench, harness: str, command: str, slow: int) -> list[set[str]]:
    """Those of each case's gated times, in the order of the cases."""
    options = ["--runs", "2", "--warmup", "0"] if bench.quick else ["--max-time", str(SECONDS[harness])]
    done = bench.capture([bench.pmubench, "ab", "--harness", harness, "--format", "json", *options,
                          f"env SLOW={CASES} {command}", f"env SLOW={slow} {command}"], codes=(0, 1, 4))
    verdicts: dict[str, set[str]] = {}
    for row in json.loads(done.stdout)["rows"]:
        if row["metric"] in ("wall-time", "fastest-round"):
            excused = row["verdict"] == "regressed" and not row["gated"]
            verdicts.setdefault(row["benchmark"], set()).add("inconclusive" if excused else row["verdict"])
    if len(verdicts) != CASES:
        raise SystemExit(f"expected {CASES} cases:\n{done.stdout[-2000:]}")
    return list(verdicts.values())


def run(bench: Bench) -> None:
    for harness in SECONDS:
        command = build(bench, harness)
        start = time.perf_counter()
        tries = misses = unsettled = 0
        while tries < (1 if bench.quick else TRIES):
            slow = tries % CASES
            verdicts = verdicts_of_try(bench, harness, command, slow)
            own = verdicts.pop(slow)
            tries += 1
            misses += "regressed" not in own or any(other & {"regressed", "improved"} for other in verdicts)
            unsettled += sum("inconclusive" in other for other in verdicts)
        bench.show(f"{harness}: tries of {tries} that miss the case or flag another", misses,
                   at_most=1,
                   detail=f"{unsettled} other cases inconclusive; {(time.perf_counter() - start) / tries:.1f} s a try")
