"""Git repositories around real programs, with commits whose effect is known. No benchmark of its own."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

MAIN = """\
#include "rounds.h"
long work(int rounds);
const char version[] = VERSION;
int main(void) { return work(ROUNDS) > 0 ? 0 : 1; }
"""

SQLITE = """\
#include <sqlite3.h>
long work(int rounds) {
    sqlite3 *db;
    sqlite3_stmt *query;
    long sum = 0;
    if (sqlite3_open(":memory:", &db) || sqlite3_prepare_v2(db,
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 40) "
            "SELECT sum(length(printf('%d-%x', i, i * i))), max(i * 7919 % 101) FROM n GROUP BY i % 7",
            -1, &query, 0)) return 0;
    while (rounds-- > 0) {
        while (sqlite3_step(query) == SQLITE_ROW) sum += sqlite3_column_int(query, 0);
        sqlite3_reset(query);
    }
    return sum;
}
"""

REGEX = """\
#include <map>
#include <regex>
#include <string>
extern "C" long work(int rounds) {
    const std::regex pattern("([a-z]+)([0-9]+)@([a-z]+)\\\\.(com|org)");
    long sum = 0;
    while (rounds-- > 0) {
        std::map<std::string, int> seen;
        for (int i = 0; i < 24; ++i) {
            const std::string line = "to user" + std::to_string(i * 7919 % 101) + "@example.org today";
            std::smatch match;
            if (std::regex_search(line, match, pattern)) ++seen[match[2]];
        }
        sum += seen.size();
    }
    return sum;
}
"""

MAKEFILE = """\
include order.mk
program: main.o order.mk
\t$(CC) -fuse-ld=lld $(ORDER) $(LDFLAGS) -o $@ main.o {object} {libraries}
main.o: main.c rounds.h
\t$(CC) -O2 -c main.c
"""

SUITE = """\
[[benchmark]]
name = "{name}"
build = "make -s"
command = ["./program"]
"""


@dataclass(frozen=True)
class Program:
    name: str
    compiler: str
    suffix: str
    source: str
    libraries: str
    rounds: int  # equal pieces of work, about 20 ms in all


PROGRAMS = (Program("sqlite", "cc", "c", SQLITE, "-l:libsqlite3.a -lm", 600),
            Program("regex", "c++", "cpp", REGEX, "-static-libgcc -l:libstdc++.a -lm", 1000))


class Repository:
    """`make` builds `./program`, and suite.toml measures it. Each method that commits returns the commit."""

    def __init__(self, folder: Path, program: Program = PROGRAMS[0]) -> None:
        self.folder = folder
        self.rounds = program.rounds
        self.edits = 0
        folder.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")
        self.write(".gitignore", "/program\n*.o\n")
        self.write("main.c", MAIN)
        self.write("order.mk", "ORDER =\n")
        self.write("Makefile", MAKEFILE.format(object=self.shared_object(program), libraries=program.libraries))
        self.write("suite.toml", SUITE.format(name=program.name))
        self.first = self.change_nothing("Start")

    def shared_object(self, program: Program) -> Path:
        """The slow part of the build, made once for all repositories of one parent folder."""
        source = self.folder.resolve().parent / f"{program.name}-work.{program.suffix}"
        target = source.with_suffix(".o")
        if not target.exists():
            source.write_text(program.source)
            subprocess.run([program.compiler, "-O2", "-ffunction-sections", "-c", source, "-o", target], check=True)
        return target

    def git(self, *arguments: str) -> str:
        alone = {**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", *arguments],
                              cwd=self.folder, env=alone, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()

    def write(self, name: str, text: str) -> None:
        (self.folder / name).write_text(text)

    def commit(self, subject: str) -> str:
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def change_nothing(self, subject: str = "Raise the version") -> str:
        """The program gets other bytes, but the same code at the same addresses."""
        self.edits += 1
        self.write("rounds.h", f'#define ROUNDS {self.rounds}\n#define VERSION "{self.edits:06}"\n')
        return self.commit(subject)

    def change_link_order(self, seed: int) -> str:
        """The seed is above 0, for which the linker would draw its own."""
        self.write("order.mk", f"ORDER = '-Wl,--shuffle-sections=.text*={seed}'\n")
        return self.commit(f"Link in order {seed}")

    def add_work(self, share: float) -> str:
        """0.05 adds 5% to the rounds. Starting the process, a few percent of a run, stays as it is."""
        self.rounds = round(self.rounds * (1 + share))
        return self.change_nothing(f"Add {share:.0%} of work")

    def break_build(self) -> str:
        """The next `change_nothing` or `add_work` mends it."""
        self.write("rounds.h", "#error broken\n")
        return self.commit("Break the build")
