// elsewhere WAY N: N rounds of the known loop, around a fork or an exec that is made in one of many ways.
#define _GNU_SOURCE
#include "known_loop.h"

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static long rounds;

static int work(void* unused) {
    (void)unused;
    known_loop(rounds);
    return 0;
}

static void* work_in_thread(void* unused) {
    work(unused);
    return NULL;
}

int main(int argc, char** argv) {
    if (argc != 3) {
        return 2;
    }
    const char* way = argv[1];
    rounds = atol(argv[2]);
    char* idle[] = {argv[0], "plain", "1", NULL};
    if (strcmp(way, "in-child") == 0 || strcmp(way, "in-child-exec") == 0) {
        if (fork() == 0) {
            work(NULL);
            _exit(strcmp(way, "in-child") == 0 ? 0 : execv(idle[0], idle));
        }
    } else if (strcmp(way, "in-clone") == 0) {
        static _Alignas(16) char stack[1 << 16];
        clone(work, stack + sizeof stack, SIGCHLD, NULL);
    } else if (strcmp(way, "in-thread-exec") == 0) {
        pthread_t thread;
        pthread_create(&thread, NULL, work_in_thread, NULL);
        pthread_join(thread, NULL);
        execv(idle[0], idle);
    } else {
        work(NULL);
    }

    if (strcmp(way, "fork") == 0) {
        if (fork() == 0) {
            _exit(0);
        }
    } else if (strcmp(way, "vfork") == 0) {
        if (vfork() == 0) {
            _exit(0);
        }
    } else if (strcmp(way, "spawn") == 0) {
        posix_spawn(NULL, idle[0], NULL, NULL, idle, environ);
    } else if (strcmp(way, "exec") == 0) {
        execv(idle[0], idle);
    } else if (strcmp(way, "fexec") == 0) {
        fexecve(open(idle[0], O_RDONLY), idle, environ);
    } else if (strcmp(way, "raw-exec") == 0) {
        syscall(SYS_execve, idle[0], idle, environ);
    } else if (strcmp(way, "raw-fork") == 0) {
        if (syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0) == 0) {
            _exit(0);
        }
    }
    wait(NULL);
    return 0;
}
