"""The kernels, built for any processor."""

include "kernels.pxi"


def processor_has_avx2():
    return bool(has_avx2())
