"""Builds the kernels: once for any processor and, on x86-64, once more for AVX2. The rest is in pyproject.toml."""

import sysconfig
from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# Without -fno-math-errno gcc keeps sqrt scalar. -ffast-math would turn off denormals for the whole process.
COMMON_FLAGS = {"msvc": ["/O2"], "unix": ["-O3", "-fno-math-errno", "-fno-trapping-math", "-Wno-psabi", "-g0"]}
AVX2_FLAGS = {"msvc": ["/arch:AVX2"], "unix": ["-mavx2", "-mfma"]}


class BuildKernels(build_ext):
    def build_extension(self, extension: Extension) -> None:
        family = "msvc" if self.compiler.compiler_type == "msvc" else "unix"
        is_avx2 = extension.name.endswith("avx2")
        extension.extra_compile_args = COMMON_FLAGS[family] + (AVX2_FLAGS[family] if is_avx2 else [])
        super().build_extension(extension)


builds = ["portable", "avx2"] if sysconfig.get_platform().endswith(("x86_64", "amd64")) else ["portable"]
extensions = [
    Extension(
        f"gensim_hyperbolic._kernels_{build}",
        [f"cython_src/{build}.pyx"],
        include_dirs=["cython_src"],
        depends=glob("cython_src/*.h"),
    )
    for build in builds
]
directives = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}
setup(
    ext_modules=cythonize(extensions, build_dir="build", compiler_directives=directives),
    cmdclass={"build_ext": BuildKernels},
    options={"build_ext": {"parallel": len(builds)}},
)
