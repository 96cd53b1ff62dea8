// known_callers LEFT RIGHT [thread|fork|exec]: one helper, of exactly 2 instructions a round, reached along several
// paths.
#include "known_loop.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
static volatile long calls;

APART void helper(long rounds) {
    known_loop(rounds);
}

APART void left(long rounds) {
    helper(rounds);
    ++calls;
}

APART void* right(void* rounds) {
    helper((long)rounds);
    ++calls;
    return NULL;
}

APART void pong(int depth);

APART void ping(int depth) {
    helper(10000);
    if (depth > 0) {
        pong(depth - 1);
    }
    ++calls;
}

APART void pong(int depth) {
    ping(depth);
    calls += 2;
}

int main(int count, char** words) {
    const char* way = count > 3 ? words[3] : "";
    void* rounds = (void*)atol(words[2]); // NOLINT(performance-no-int-to-ptr): a thread's argument
    left(atol(words[1]));
    ping(4);
    if (strcmp(way, "thread") == 0) {
        pthread_t thread;
        return pthread_create(&thread, NULL, right, rounds) || pthread_join(thread, NULL);
    }
    if (strcmp(way, "fork") == 0 && fork() > 0) {
        return wait(NULL) < 0;
    }
    right(rounds);
    if (strcmp(way, "exec") == 0) {
        execl(words[0], words[0], words[1], words[2], "fork", NULL);
    }
    return 0;
}
