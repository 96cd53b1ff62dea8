/* Three callers share one helper, which works in the C library. Of 100 calls in a round, `index_words` makes 20, or as
   many as the first argument says. The second is the number of rounds. */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
enum { count = 200, width = 24 };
static char words[count][width];
static const char* order[count];
static volatile int sink;

static int by_text(const void* a, const void* b) {
    return memcmp(*(const char* const*)a, *(const char* const*)b, width);
}

APART static void sort_words(void) {
    for (int i = 0; i < count; ++i) {
        order[i] = words[i];
    }
    qsort(order, count, sizeof *order, by_text);
    sink += order[0][0];
}

#define CALLER(name, mark)                                                                                             \
    APART static void name(int times) {                                                                                \
        for (int i = 0; i < times; ++i) {                                                                              \
            sort_words();                                                                                              \
        }                                                                                                              \
        sink += (mark);                                                                                                \
    }
CALLER(load_words, 1)
CALLER(index_words, 2)
CALLER(print_words, 3)

int main(int argc, char** argv) {
    const int times = argc > 1 ? atoi(argv[1]) : 20;
    const int rounds = argc > 2 ? atoi(argv[2]) : 30;
    for (int round = 0; round < rounds; ++round) {
        for (int i = 0; i < count; ++i) {
            words[i][rand() % width] = (char)('a' + rand() % 26);
        }
        load_words(50);
        index_words(times);
        print_words(30);
    }
    return 0;
}
