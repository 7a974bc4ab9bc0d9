/* Does the least that a training step can do: it reads each listed row, and writes a row. */
#include <stdint.h>

void touch_rows(const double *from, double *to, int64_t stride, const int32_t *rows, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        for (int64_t k = 0; k < stride; k += 4) {
            const double *read = from + rows[i] * stride + k;
            double *write = to + rows[i] * stride + k;
            double block[4]; /* `from` and `to` may overlap, so only a local block lets the loops vectorise */
            for (int lane = 0; lane < 4; lane++) block[lane] = write[lane] + 1e-30 * read[lane];
            for (int lane = 0; lane < 4; lane++) write[lane] = block[lane];
        }
    }
}
