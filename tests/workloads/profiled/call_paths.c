// Spends its time at the end of known call paths. `call_paths MODE TURNS [PLUGIN]`
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// The statement after each call keeps it from becoming a jump, and the number keeps like functions apart.
#define CALLED __attribute__((noinline))
#define STAY(number) __asm__ volatile("" : : "r"(number) : "memory")

static long turns;

CALLED void leaf(long count) {
    for (long i = 0; i < count; ++i) {
        STAY(i);
    }
}

static inline __attribute__((always_inline)) void inlined_inner(long count) {
    leaf(count);
    STAY(1);
}

static inline __attribute__((always_inline)) void inlined_outer(long count) {
    inlined_inner(count);
    STAY(2);
}

CALLED void sixty(long count) {
    inlined_outer(6 * count);
}

// An array of variable length makes the frame's address depend on a saved register.
CALLED void thirty(long count) {
    char room[16 + count % 7];
    leaf(3 * count);
    STAY(room);
}

CALLED int compare_slowly(const void* count, const void* other) {
    leaf(*(const long*)count);
    STAY(other);
    return 0;
}

CALLED void ten(long count) {
    long pair[] = {count, count};
    qsort(pair, 2, sizeof *pair, compare_slowly);
    STAY(3);
}

CALLED void recur(long depth) {
    if (depth == 0) {
        leaf(turns);
    } else {
        recur(depth - 1);
    }
    STAY(depth);
}

CALLED void handler(int number) {
    leaf(turns);
    STAY(number);
}

CALLED void interrupted(void) {
    signal(SIGUSR1, handler);
    raise(SIGUSR1);
    STAY(4);
}

CALLED void* in_thread(void* unused) {
    leaf(turns);
    STAY(5);
    return unused;
}

CALLED void in_child(void) {
    leaf(turns);
    STAY(6);
}

CALLED void ask_the_time(void) {
    struct timespec now;
    for (long i = 0; i < turns / 50; ++i) {
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
}

CALLED void through_stubs(const char* text) {
    for (long i = 0; i < turns / 5; ++i) {
        STAY(strlen(text));
    }
}

CALLED void touch(long pages) {
    const long page = sysconf(_SC_PAGESIZE);
    char* memory = mmap(NULL, pages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(memory, pages * page, MADV_NOHUGEPAGE);
    for (long i = 0; i < pages; ++i) {
        ((volatile char*)memory)[i * page] = 1;
    }
    STAY(7);
}

CALLED void load(const char* path) {
    void (*work)(long) = (void (*)(long))dlsym(dlopen(path, RTLD_NOW), "in_plugin");
    work(turns);
    STAY(8);
}

CALLED void everywhere(char** arguments) {
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    if (fork() == 0) {
        // The copy of a stack may end at a page that the child has not used. The arguments lie just above all frames.
        (void)*(char* volatile*)arguments;
        in_child();
        execlp(arguments[0], arguments[0], "shallow", arguments[2], NULL);
        _exit(1);
    }
    wait(NULL);
    interrupted();
    ask_the_time();
    through_stubs(arguments[1]);
    load(arguments[3]);
    STAY(9);
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t held;

CALLED void* queue_up(void* unused) {
    pthread_mutex_lock(&lock);
    pthread_mutex_unlock(&lock);
    STAY(10);
    return unused;
}

CALLED void* join_the_queue(void* unused) {
    pthread_barrier_wait(&held);
    queue_up(unused);
    STAY(11);
    return unused;
}

CALLED void hold_the_lock(long milliseconds) {
    usleep(1000 * milliseconds);
    pthread_mutex_unlock(&lock);
    STAY(12);
}

// Three threads wait for a lock for as long as one sleeps with it.
CALLED void convoy(void) {
    pthread_t threads[3];
    pthread_barrier_init(&held, NULL, 4);
    pthread_mutex_lock(&lock);
    for (int i = 0; i < 3; ++i) {
        pthread_create(&threads[i], NULL, join_the_queue, NULL);
    }
    pthread_barrier_wait(&held);
    hold_the_lock(turns);
    for (int i = 0; i < 3; ++i) {
        pthread_join(threads[i], NULL);
    }
}

int main(int count, char** arguments) {
    if (count < 3) {
        return 2;
    }
    const char* mode = arguments[1];
    turns = atol(arguments[2]);
    if (strcmp(mode, "split") == 0) {
        for (int round = 0; round < 10; ++round) {
            sixty(turns / 100);
            thirty(turns / 100);
            ten(turns / 100);
        }
    } else if (strcmp(mode, "shallow") == 0) {
        recur(100);
    } else if (strcmp(mode, "deep") == 0) {
        recur(20000);
    } else if (strcmp(mode, "touch") == 0) {
        touch(turns);
    } else if (strcmp(mode, "convoy") == 0) {
        convoy();
    } else {
        everywhere(arguments);
    }
    STAY(13);
    return 0;
}
