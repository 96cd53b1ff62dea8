#include "collector/cli/options/command.h"
#include "collector/spawn/spawner.h"

#include <unistd.h>

#include <iostream>

int main(int argc, char** argv) {
    if (argc > 1 && (argv[1] == std::string_view("run") || argv[1] == std::string_view("ab"))) {
        pmubench::Spawner::start_early();
    }
    std::ios::sync_with_stdio(false);
    pmubench::Console console{std::cout, std::cerr, isatty(STDOUT_FILENO) == 1, isatty(STDERR_FILENO) == 1};
    return pmubench::run_command_line({argv + 1, argv + argc}, console);
}
