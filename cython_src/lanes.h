/* Four doubles at a time, and the two other things that Cython cannot say: prefetch and a CPU check. */
#ifndef GENSIM_HYPERBOLIC_LANES_H
#define GENSIM_HYPERBOLIC_LANES_H
#include <math.h>

#if defined(__GNUC__) && !defined(PLAIN_LANES)
typedef double lanes __attribute__((vector_size(32), aligned(8)));
#define LANE(a, i) (a)[i]
#define LANEWISE(name, op) static inline lanes name(lanes a, lanes b) { return a op b; }
/* Without the empty asm, gcc takes a function that only prefetches for one without effect, and drops its calls. */
static inline void prefetch(const void *address) { __builtin_prefetch(address); __asm__ volatile(""); }
#else
typedef struct { double lane[4]; } lanes;
#define LANE(a, i) (a).lane[i]
#define LANEWISE(name, op) \
    static inline lanes name(lanes a, lanes b) { for (int i = 0; i < 4; i++) a.lane[i] op##= b.lane[i]; return a; }
#define prefetch(address) ((void)0)
#endif

LANEWISE(plus, +)
LANEWISE(minus, -)
LANEWISE(times, *)
LANEWISE(over, /)

static inline lanes four(double a, double b, double c, double d) { lanes r = {a, b, c, d}; return r; }
static inline lanes splat(double a) { return four(a, a, a, a); }
/* Not memcpy: gcc splits that in halves, and reading the halves back as one stalls. */
static inline lanes load(const double *from) { return *(const lanes *)from; }
static inline lanes load_floats(const float *from) { return four(from[0], from[1], from[2], from[3]); }
static inline void store(double *to, lanes a) { *(lanes *)to = a; }
static inline lanes squared(lanes a) { return times(a, a); }
static inline lanes square_root(lanes a) {
    return four(sqrt(LANE(a, 0)), sqrt(LANE(a, 1)), sqrt(LANE(a, 2)), sqrt(LANE(a, 3)));
}
static inline double total(lanes a) { return (LANE(a, 0) + LANE(a, 2)) + (LANE(a, 1) + LANE(a, 3)); }
static inline lanes totals(lanes a, lanes b, lanes c, lanes d) {
    lanes ab = plus(four(LANE(a, 0), LANE(b, 0), LANE(a, 2), LANE(b, 2)),
                    four(LANE(a, 1), LANE(b, 1), LANE(a, 3), LANE(b, 3)));
    lanes cd = plus(four(LANE(c, 0), LANE(d, 0), LANE(c, 2), LANE(d, 2)),
                    four(LANE(c, 1), LANE(d, 1), LANE(c, 3), LANE(d, 3)));
    return plus(four(LANE(ab, 0), LANE(ab, 1), LANE(cd, 0), LANE(cd, 1)),
                four(LANE(ab, 2), LANE(ab, 3), LANE(cd, 2), LANE(cd, 3)));
}
#if defined(__AVX2__) && defined(__GNUC__) && !defined(PLAIN_LANES)
static inline int all_positive(lanes a) { return __builtin_ia32_movmskpd256((lanes)(a > splat(0))) == 15; }
#else
static inline int all_positive(lanes a) { return LANE(a, 0) > 0 && LANE(a, 1) > 0 && LANE(a, 2) > 0 && LANE(a, 3) > 0; }
#endif

/* Eight floats, for running maxima. */
#if defined(__AVX2__) && defined(__GNUC__) && !defined(PLAIN_LANES)
typedef float octet __attribute__((vector_size(32), aligned(4)));
static inline octet greater(octet a, const float *b) { return __builtin_ia32_maxps256(*(const octet *)b, a); }
#else
typedef struct { float lane[8]; } octet;
static inline octet greater(octet a, const float *b) {
    for (int i = 0; i < 8; i++) a.lane[i] = b[i] > a.lane[i] ? b[i] : a.lane[i];
    return a;
}
#endif
static inline octet no_octet(void) { octet zeros = {0}; return zeros; }

#if defined(_MSC_VER) && defined(_M_X64)
#include <windows.h>
static inline int has_avx2(void) { return IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE); }
#elif defined(__x86_64__)
static inline int has_avx2(void) { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
#else
static inline int has_avx2(void) { return 0; }
#endif

#endif
