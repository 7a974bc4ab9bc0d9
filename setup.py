"""Builds the kernels: once for any processor and, on x86-64, once more for AVX2. The rest is in pyproject.toml.

With GENSIM_HYPERBOLIC_CHECKED=1 the build has bounds checks and AddressSanitizer, for tests.
"""

import os
import sysconfig
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Without -fno-math-errno gcc keeps sqrt scalar. -ffast-math would turn off denormals for the whole process.
SPEED_FLAGS = ["-O3", "-fno-math-errno", "-fno-trapping-math"]
# Checking the indentation of the generated C takes gcc about five seconds for each module.
WARNING_FLAGS = ["-Wno-psabi", "-Wno-misleading-indentation"]
COMMON_FLAGS = {"msvc": ["/O2"], "unix": [*SPEED_FLAGS, *WARNING_FLAGS, "-g0"]}
AVX2_FLAGS = {"msvc": ["/arch:AVX2"], "unix": ["-mavx2", "-mfma"]}
CHECKED = os.environ.get("GENSIM_HYPERBOLIC_CHECKED") == "1"
# With the sanitizer, -O1 and full debug information would make the build several times slower.
SANITIZER_FLAGS = ["-fsanitize=address", "-fno-omit-frame-pointer", "-Og", "-g1"]


class BuildKernels(build_ext):
    def build_extension(self, extension: Extension) -> None:
        family = "msvc" if self.compiler.compiler_type == "msvc" else "unix"
        is_avx2 = extension.name.endswith("avx2")
        extension.extra_compile_args = COMMON_FLAGS[family] + (AVX2_FLAGS[family] if is_avx2 else [])
        if CHECKED:  # the portable build also takes the plain C that MSVC gets
            extension.extra_compile_args += SANITIZER_FLAGS + ([] if is_avx2 else ["-DPLAIN_LANES"])
            extension.extra_link_args = SANITIZER_FLAGS
        super().build_extension(extension)


builds = ["portable", "avx2"] if sysconfig.get_platform().endswith(("x86_64", "amd64")) else ["portable"]
extensions = [
    Extension(
        f"gensim_hyperbolic.core._kernels_{build}",
        [f"cython_src/{build}.pyx"],
        include_dirs=["cython_src"],
        depends=glob("cython_src/*.h"),
    )
    for build in builds
]
directives = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "wraparound": False,
    "initializedcheck": CHECKED,
    "cdivision": True,
}
folder = "build/checked" if CHECKED else "build"
setup(
    ext_modules=cythonize(extensions, build_dir=folder, compiler_directives=directives),
    cmdclass={"build_ext": BuildKernels},
    options={"build": {"build_base": folder}, "build_ext": {"parallel": len(builds)}},
)
