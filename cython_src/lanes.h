/* What Cython cannot say: arithmetic on short vectors, a prefetch, and a check of the processor.
 *
 * A value of the type `lanes` holds four doubles, and arithmetic works on each lane. gcc and clang keep it in vector
 * registers. Other compilers get a plain struct, which PLAIN_LANES also selects, so that it can be tested anywhere.
 */
#ifndef GENSIM_HYPERBOLIC_LANES_H
#define GENSIM_HYPERBOLIC_LANES_H
#include <math.h>

#if defined(__GNUC__) && !defined(PLAIN_LANES)

typedef double lanes __attribute__((vector_size(32), aligned(8)));
#define LANE(a, i) (a)[i]
#define LANEWISE(name, op) static inline lanes name(lanes a, lanes b) { return a op b; }

static inline void prefetch(const void *address) {
    __builtin_prefetch(address);
    /* Without this, gcc takes a function that only prefetches for one without effect, and drops its calls. */
    __asm__ volatile("");
}

#else

typedef struct { double lane[4]; } lanes;
#define LANE(a, i) (a).lane[i]
#define LANEWISE(name, op)                                     \
    static inline lanes name(lanes a, lanes b) {               \
        for (int i = 0; i < 4; i++) a.lane[i] op##= b.lane[i]; \
        return a;                                              \
    }
#define prefetch(address) ((void)0)

#endif

LANEWISE(plus, +)
LANEWISE(minus, -)
LANEWISE(times, *)
LANEWISE(divide, /)

static inline lanes lanes_of(double a, double b, double c, double d) {
    lanes result = {a, b, c, d};
    return result;
}

/* Return the same value in every lane. */
static inline lanes splat(double a) { return lanes_of(a, a, a, a); }

/* These do not use memcpy: gcc splits that in halves, and reading the halves back as one value stalls. */
static inline lanes load(const double *from) { return *(const lanes *)from; }
static inline void store(double *to, lanes a) { *(lanes *)to = a; }

static inline lanes load_floats(const float *from) { return lanes_of(from[0], from[1], from[2], from[3]); }

static inline lanes squared(lanes a) { return times(a, a); }

static inline lanes square_root(lanes a) {
    return lanes_of(sqrt(LANE(a, 0)), sqrt(LANE(a, 1)), sqrt(LANE(a, 2)), sqrt(LANE(a, 3)));
}

/* Return the sum of the four lanes. */
static inline double lane_sum(lanes a) { return (LANE(a, 0) + LANE(a, 2)) + (LANE(a, 1) + LANE(a, 3)); }

/* Return the sum of each argument's lanes, one sum to a lane. This is quicker than four calls of lane_sum. */
static inline lanes lane_sums(lanes a, lanes b, lanes c, lanes d) {
    lanes ab = plus(lanes_of(LANE(a, 0), LANE(b, 0), LANE(a, 2), LANE(b, 2)),
                    lanes_of(LANE(a, 1), LANE(b, 1), LANE(a, 3), LANE(b, 3)));
    lanes cd = plus(lanes_of(LANE(c, 0), LANE(d, 0), LANE(c, 2), LANE(d, 2)),
                    lanes_of(LANE(c, 1), LANE(d, 1), LANE(c, 3), LANE(d, 3)));
    return plus(lanes_of(LANE(ab, 0), LANE(ab, 1), LANE(cd, 0), LANE(cd, 1)),
                lanes_of(LANE(ab, 2), LANE(ab, 3), LANE(cd, 2), LANE(cd, 3)));
}

/* Two operations that compilers do not vectorise well by themselves: a test of all four lanes, and the maxima of
 * eight floats with the eight that `b` points to.
 */
#if defined(__AVX2__) && defined(__GNUC__) && !defined(PLAIN_LANES)

static inline int all_positive(lanes a) { return __builtin_ia32_movmskpd256((lanes)(a > splat(0))) == 0xF; }

typedef float eight_floats __attribute__((vector_size(32), aligned(4)));

static inline eight_floats eight_maxima(eight_floats a, const float *b) {
    return __builtin_ia32_maxps256(*(const eight_floats *)b, a);
}

#else

static inline int all_positive(lanes a) { return LANE(a, 0) > 0 && LANE(a, 1) > 0 && LANE(a, 2) > 0 && LANE(a, 3) > 0; }

typedef struct { float lane[8]; } eight_floats;

static inline eight_floats eight_maxima(eight_floats a, const float *b) {
    for (int i = 0; i < 8; i++) a.lane[i] = b[i] > a.lane[i] ? b[i] : a.lane[i];
    return a;
}

#endif

static inline eight_floats eight_zeros(void) {
    eight_floats zeros = {0};
    return zeros;
}

#if defined(_MSC_VER) && defined(_M_X64)
#include <windows.h>
static inline int has_avx2(void) { return IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE); }
#elif defined(__x86_64__)
static inline int has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#else
static inline int has_avx2(void) { return 0; }
#endif

#endif
