"""Time and memory of parts, harnesses, tables and their readers, at ten times their usual size."""

import json
import sys
from collections.abc import Callable
from functools import partial

from .harness import Bench, Command

Case = Callable[[Bench, int], Command]
ONCE = ["-r", "3", "--warmup", "0"]


def written(bench: Bench, name: str, text: str) -> str:
    path = bench.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def measuring(bench: Bench, options: list[str], *command: str) -> Command:
    """Saves the result and writes the HTML report too."""
    return [bench.pmubench, "run", *ONCE, "-o", "result.json", "--export", "report.html", *options, "--", *command]


def threads(bench: Bench, size: int) -> Command:
    return measuring(bench, ["--per-thread"], bench.workload("named_threads"), f"worker:0:0:{size}")


def thread_names(bench: Bench, size: int) -> Command:
    return measuring(bench, ["--per-thread"], bench.workload("named_threads"), f"worker#:1:0:{size}")


def regions(bench: Bench, names: int, entries: int, options: list[str]) -> Command:
    marks = [f"{sign}region{entry % names}" for entry in range(entries) for sign in "+-"]
    return measuring(bench, ["--regions", *options], bench.workload("marked_regions"), *marks)


def intervals(bench: Bench, size: int) -> Command:
    return measuring(bench, ["--interval", "1ms", "-r", "1"], "sleep", str(size / 1000))


def services(bench: Bench, size: int) -> Command:
    server = bench.workload("page_server")
    options = [f"--service=s{index}=exec {server} serve socket{index} 1 0" for index in range(size)]
    return measuring(bench, options, server, "ask", "socket0")


def service_threads(bench: Bench, size: int) -> Command:
    server = f"import threading; [threading.Thread(target=threading.Event().wait).start() for _ in range({size})]"
    ready = "open('up', 'w'); threading.Event().wait()"
    service = f'--service=db=exec {sys.executable} -c "{server}; {ready}"'
    return measuring(bench, [service, "--ready=db=rm up"], "true")


def alternating_runs(bench: Bench, size: int) -> Command:
    return measuring(bench, ["--schedule", "alternate", "-r", str(size)], "true")


# For each format: its start, one benchmark whose name is @, what separates two, and its end.
FORMATS = {
    "jmh": ("[", '{"benchmark": "@", "mode": "avgt", "primaryMetric": {"score": 2, "scoreUnit": "ms/op", '
                 '"rawData": [[1, 3], [2, 2.1]]}}', ",\n", "]"),
    "pytest-benchmark": ('{"benchmarks": [', '{"name": "@", "stats": {"mean": 0.5, "data": [0.4, 0.6]}}', ",\n", "]}"),
    "libtest": ("running 2 tests\n", "test @ ... bench: 1,234 ns/iter (+/- 56)", "\n", "\ntest result: ok.\n"),
    "catch2": ('<Catch2TestRun><TestCase name="t">', '<BenchmarkResults name="@"><mean value="5"/></BenchmarkResults>',
               "\n", '<OverallResult success="true"/></TestCase></Catch2TestRun>'),
    "lnt": ('{"format_version": "2", "tests": [', '{"name": "@", "execution_time": [1.5, 1.6]}', ",\n", "]}"),
    "go -json": ("", '{"Action":"output","Package":"p","Output":"Benchmark@-2 \\t 5\\t 1275 ns/op\\n"}', "\n",
                 '\n{"Action":"output","Package":"p","Output":"PASS\\n"}\n'),
    "Google Benchmark's CSV": ("name,iterations,real_time,cpu_time,time_unit\n", '"@",30,4.25,4.125,us', "\n", "\n"),
    "hyperfine's CSV": ("command,mean,stddev,median,user,system,min,max\n", "@,2,0.1,2,1,1,1.9,2.1", "\n", "\n"),
}


def file_in(bench: Bench, name: str, size: int) -> str:
    start, benchmark, between, end = FORMATS[name]
    text = between.join(benchmark.replace("@", f"Case{index}") for index in range(size))
    return written(bench, f"benchmarks-{size}", start + text + end)


def reading(name: str, bench: Bench, size: int) -> Command:
    path = file_in(bench, name, size)
    return [bench.pmubench, "compare", path, path]


def writing(report: str, bench: Bench, size: int) -> Command:
    return [bench.pmubench, "report", file_in(bench, "lnt", size), "--format", report]


def criterion(bench: Bench, size: int) -> Command:
    for index in range(size):
        folder = f"{size}/criterion/case{index}/new"
        written(bench, f"{folder}/benchmark.json", json.dumps({"full_id": f"case{index}"}))
        written(bench, f"{folder}/sample.json", json.dumps({"iters": [1, 2], "times": [100, 210]}))
    return [bench.pmubench, "report", f"{size}/criterion"]


def reported_cases(bench: Bench, size: int) -> Command:
    command = f"cat {file_in(bench, 'libtest', size)}"
    return [bench.pmubench, "ab", *ONCE, "--harness", "output", "-o", "result.json", command, command]


def listed_cases(bench: Bench, size: int) -> Command:
    """A script stands in for a Go program, which would spend time of its own on each case."""
    script = written(bench, f"cases-{size}.sh", rf"""
        for word; do case $word in -test.bench=*) chosen=${{word#*[?]}};; esac; done
        case $chosen in Case*) names=${{chosen%?}};; *) names=$(seq -f Case%g {size});; esac
        printf 'Benchmark%s \t 2\t 1275 ns/op\n' $names; echo PASS""")
    return measuring(bench, ["--harness", "go"], "sh", script, "-test.benchtime=2x")


def overhead(bench: Bench, programs: int, tools: int) -> Command:
    rows = [f"program{program},tool{tool},{metric},{(1 + tool) * (100 + run + program % 7)}\n"
            for program in range(programs) for tool in range(1 + tools)
            for metric in ("wall-time", "user-time", "system-time", "page-faults") for run in range(5)]
    path = written(bench, f"overhead-{programs}-{tools}.csv", "benchmark,variant,metric,value\n" + "".join(rows))
    return [bench.pmubench, "compare", "--overhead", path, "--details", "--export", "report.html", "--export", "t.tex"]


def table_metrics(bench: Bench, metrics: int, benchmarks: int, options: list[str]) -> Command:
    """A made-up table, whose metrics are a top-down tree, over stored counts."""
    def group(index: int) -> str:
        return "all;TopdownL1" if index < 4 else f"all;TopdownL2;tma_m{index % 4}_group"

    events = [{"EventName": f"WORK.E{index}", "EventCode": hex(1 + index % 250), "UMask": hex(index // 250)}
              for index in range(metrics)]
    formulas = [{"MetricName": f"tma_m{index}", "MetricExpr": f"WORK.E{index} / (4 * cycles)", "ScaleUnit": "100%",
                 "MetricGroup": group(index), "MetricThreshold": f"tma_m{index} > 0.1"} for index in range(metrics)]
    written(bench, f"tables-{metrics}/x86/mapfile.csv", "GenuineIntel-6-55,v1,cpu,core\n")
    written(bench, f"tables-{metrics}/x86/cpu/table.json", json.dumps(events + formulas))
    rows = [f"b{benchmark},{name},{1000 + run}\n" for benchmark in range(benchmarks) for run in range(3)
            for name in ["cycles", *(event["EventName"] for event in events)]]
    path = written(bench, f"counts-{metrics}-{benchmarks}.csv", "benchmark,metric,value\n" + "".join(rows))
    return ["env", f"PMUBENCH_EVENT_TABLES={bench.folder}/tables-{metrics}", bench.pmubench, "report", path,
            "--cpu-id", "GenuineIntel-6-55-4", *options]


def timelines(bench: Bench, size: int) -> Command:
    rows = [f"{second}.000000000,{100 + second % 7},,event{event},9,100.00,,\n"
            for second in range(1, 101) for event in range(size)]
    return [bench.pmubench, "report", written(bench, f"intervals-{size}", "".join(rows)), "--format", "html"]


# What grows, its usual size, and the command for a size.
CASES: list[tuple[str, int, Case]] = [
    ("threads", 100, threads),
    ("names of threads", 25, thread_names),
    ("names of regions", 25, lambda bench, size: regions(bench, size, size, [])),
    ("entries of regions", 1000, lambda bench, size: regions(bench, 4, size, ["--interval", "1ms"])),
    ("intervals", 200, intervals),
    ("timelines", 20, timelines),
    ("services", 2, services),
    ("threads of a service", 50, service_threads),
    ("alternating runs", 100, alternating_runs),
    ("cases that a harness lists", 20, listed_cases),
    ("cases of --harness output", 500, reported_cases),
    *((f"benchmarks in {name}", 2000, partial(reading, name)) for name in FORMATS),
    ("benchmarks in criterion", 200, criterion),
    *((f"benchmarks to --format {name}", 2000, partial(writing, name)) for name in ("lnt", "bencher")),
    ("programs of an overhead table", 100, lambda bench, size: overhead(bench, size, 4)),
    ("tools of an overhead table", 5, lambda bench, size: overhead(bench, 20, size)),
    ("metrics of an event table", 50, lambda bench, size: table_metrics(bench, size, 5, ["-M", "all"])),
    ("nodes of a top-down tree", 50, lambda bench, size: table_metrics(bench, size, 5, ["--topdown", "2"])),
    ("benchmarks with a top-down tree", 50, lambda bench, size: table_metrics(bench, 20, size, ["--topdown", "2"])),
]


def run(bench: Bench) -> None:
    for what, usual, command_for in CASES:
        size = max(usual // 10, 1) if bench.quick else usual
        small, large = bench.tenfold(command_for(bench, size), command_for(bench, 10 * size), codes=(0, 1, 4))
        bench.show(f"{10 * size:,} {what}: time over a tenth", large.seconds / small.seconds, 12,
                   f"{large.seconds:.2f} s")
        bench.show(f"{10 * size:,} {what}: memory", large.peak_bytes / small.peak_bytes, 12,
                   f"{large.peak_bytes / 1e6:.0f} MB")
