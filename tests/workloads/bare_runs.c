// bare_runs RUNS COUNTERS PROGRAM: the least that it takes to run a program under up to four new software counters.
#define _GNU_SOURCE
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { most_counters = 4 };

static int become(void* command) {
    execv(*(char**)command, command);
    _exit(127);
}

static int open_counter(int index, int is_for_child) {
    const struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attr,
                                         .config = PERF_COUNT_SW_TASK_CLOCK + index,
                                         .disabled = 1,
                                         .exclude_kernel = 1,
                                         .inherit = is_for_child,
                                         .enable_on_exec = is_for_child};
    const long descriptor = syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) {
        exit(1);
    }
    return (int)descriptor;
}

int main(int argc, char** argv) {
    static _Alignas(16) char stack[65536];
    const long counters = argc == 4 ? strtol(argv[2], NULL, 10) : -1;
    if (counters < 0 || counters > most_counters) {
        return 2;
    }
    for (int index = 0; index < counters; ++index) {
        open_counter(index, 0); // or the kernel would patch its code for every run
    }
    for (long runs = strtol(argv[1], NULL, 10); runs > 0; --runs) {
        int descriptors[most_counters];
        for (int index = 0; index < counters; ++index) {
            descriptors[index] = open_counter(index, 1);
        }
        int status = 1;
        waitpid(clone(become, stack + sizeof stack, CLONE_VM | SIGCHLD, argv + 3), &status, 0);
        for (int index = 0; index < counters; ++index) {
            uint64_t count = 0;
            status |= read(descriptors[index], &count, sizeof count) != sizeof count;
            close(descriptors[index]);
        }
        if (status != 0) {
            return 1;
        }
    }
    return 0;
}
