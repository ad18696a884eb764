"""Lets pip build the Python module with CMake. Makefile.dist lists the packages that it needs."""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
ADVICE = "`make -f Makefile.dist packages` installs what the build needs"


class BuildWithCMake(build_ext):
    def run(self) -> None:
        folder = Path(self.build_temp).resolve()
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
        try:
            subprocess.run(["cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DBNN_PYTHON=ON",
                            "-DBUILD_TESTING=OFF", "-DCMAKE_UNITY_BUILD=ON",
                            f"-DPython3_EXECUTABLE={sys.executable}"], check=True)
            subprocess.run(["cmake", "--build", folder, "-j", jobs, "--target", "bnn_python"],
                           check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            sys.exit(f"{error}; {ADVICE}")
        shutil.copytree(folder / "python", self.build_lib, dirs_exist_ok=True)


[version] = re.findall(r"project\(bnn2cnf VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())
setup(version=version, packages=[], ext_modules=[Extension("bnn2cnf.__init__", [])],
      cmdclass={"build_ext": BuildWithCMake})
