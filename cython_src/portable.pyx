"""The kernels, built for any processor."""

include "kernels.pxi"


def processor_has_avx2():
    """Return whether this processor can run the other build, which needs AVX2 and FMA."""
    return bool(has_avx2())
