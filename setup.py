"""Has Autotools build the C code, and puts what it installs into the package."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.bdist_wheel import bdist_wheel
from setuptools.command.build_py import build_py

SOURCE = Path(__file__).resolve().parent


class BuildNative(build_py):
    def run(self):
        super().run()
        if not (SOURCE / "configure").exists():
            subprocess.run(["autoreconf", "--install"], cwd=SOURCE, check=True)
        native = Path(self.build_lib, "swarmtune", "native")
        shutil.rmtree(native, ignore_errors=True)
        with tempfile.TemporaryDirectory() as folder:
            for command in (
                [SOURCE / "configure", "--quiet", "--prefix=/usr/local", "--libdir=/usr/local/lib"],
                ["make", f"-j{len(os.sched_getaffinity(0))}", "install-strip", f"DESTDIR={folder}/staged"],
            ):
                subprocess.run(command, cwd=folder, check=True)
            # A wheel has no links, so each library is kept under one name.
            unused = shutil.ignore_patterns(
                "share", "include", "pkgconfig", "*.la", "*.so.*.*", "libswarmtune-tuner.so"
            )
            shutil.copytree(Path(folder, "staged/usr/local"), native, ignore=unused)


class NativeDistribution(Distribution):
    def has_ext_modules(self):
        return True


class WheelForAnyPython(bdist_wheel):
    def get_tag(self):
        return "py3", "none", super().get_tag()[2]


setup(
    version=re.search(r"AC_INIT\(\[swarmtune\], \[(.+?)\]", (SOURCE / "configure.ac").read_text())[1],
    distclass=NativeDistribution,
    cmdclass={"build_py": BuildNative, "bdist_wheel": WheelForAnyPython},
    options={"build": {"build_base": "build-wheel"}},
)
