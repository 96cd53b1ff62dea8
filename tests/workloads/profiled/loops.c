// Loops of many shapes. Tests compile this themselves, and find the heads by the comments at the ends of their lines.
// loops N: runs some of them, with work in known proportions.
#define APART __attribute__((noinline))
#define INLINE static inline __attribute__((always_inline))
#define WORK(nops) __asm__ volatile(".rept " #nops "\nnop\n.endr" ::: "memory")

void abort(void);
long atol(const char* text);
volatile long sink;

APART void nested(long rows, long columns) {
    // room for an edit
    for (long row = 0; row < rows; ++row) { // outer
        WORK(10);
        for (long column = 0; column < columns; ++column) { // inner
            WORK(300);
        }
    }
    for (long row = 0; row < rows * columns; ++row) { // after
        WORK(100);
    }
}

INLINE void step(long value) {
    sink = sink * 3 + value;
    WORK(100);
}

APART void share_a_body(long first, long second) {
    for (long i = 0; i < first; ++i) { // first
        step(i);
    }
    for (long i = 0; i < second; ++i) { // second
        step(i);
    }
}

INLINE void repeat(long count) {
    for (long i = 0; i < count; ++i) { // helper
        WORK(100);
    }
}

APART void share_a_loop(long first, long second) {
    repeat(first); // call one
    sink = 1;
    repeat(second); // call two
}

APART void switches(const unsigned char* codes, long count) {
    for (long i = 0; i < count; ++i) { // switch one
        switch (codes[i]) {
        case 0: sink += 3; break;
        case 1: sink ^= 5; break;
        case 2: sink *= 7; break;
        case 3: sink >>= 1; break;
        case 4: sink |= i; break;
        case 5: sink &= i; break;
        case 6: sink -= i; break;
        case 7: sink = i; break;
        case 8: sink <<= 2; break;
        case 9: sink = ~sink; break;
        case 10: sink /= 3; break;
        case 11: WORK(21); break; // in switch one
        }
    }
    for (long i = 0; i < count; ++i) { // switch two
        switch (codes[i + count]) {
        case 0: sink += 13; break;
        case 1: sink ^= 15; break;
        case 2: sink *= 17; break;
        case 3: sink >>= 2; break;
        case 4: sink |= 2 * i; break;
        case 5: sink &= 2 * i; break;
        case 6: sink -= 2 * i; break;
        case 7: sink = 2 * i; break;
        case 8: sink <<= 3; break;
        case 9: sink = -sink; break;
        case 10: sink /= 5; break;
        case 11: WORK(22); break; // in switch two
        }
    }
}

APART __attribute__((cold)) void complain(long value) {
    sink = value;
}

APART void with_cold_code(const long* values, long count) {
    if (count < 0) {
        abort();
    }
    for (long i = 0; i < count; ++i) { // cold
        if (values[i] == -1) {
            abort();
        }
        if (values[i] < 0) {
            complain(i);
            WORK(23); // in cold
        }
        WORK(5);
    }
}

APART void scale(float* restrict to, const float* restrict from, long count) {
    for (long i = 0; i < count; ++i) { // vector
        to[i] = 3 * from[i];
    }
}

int main(int count, char** words) {
    const long size = count > 1 ? atol(words[1]) : 1;
    nested(size, size);
    share_a_body(size * 100, size * 300);
    share_a_loop(size * 100, size * 200);
    return 0;
}
