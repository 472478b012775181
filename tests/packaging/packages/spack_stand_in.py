# SPDX-License-Identifier: BSD-3-Clause
"""Do with a recipe what Spack's MakefilePackage would, on this machine's libraries.

Usage: spack_stand_in.py RECIPE PREFIX
"""

import hashlib
import runpy
import subprocess
import sys
import tempfile
import types
import urllib.request

checksums: dict[str, str] = {}


def version(number: str, sha256: str) -> None:
    checksums[number] = sha256


def ignore(*_args: object, **_kwargs: object) -> None:
    pass


class MakefilePackage:
    prefix: str = sys.argv[2]


api = sys.modules["spack.package"] = types.ModuleType("spack.package")
vars(api).update(MakefilePackage=MakefilePackage, version=version)
vars(api).update(depends_on=ignore, license=ignore, requires=ignore)
recipe = runpy.run_path(sys.argv[1])["Kpapi"]()

tarball = urllib.request.urlopen(recipe.url).read()
assert list(checksums.values()) == [hashlib.sha256(tarball).hexdigest()]
with tempfile.TemporaryDirectory() as stage:
    subprocess.run(["tar", "-xz", "--strip-components=1"], input=tarball, cwd=stage, check=True)
    for targets in recipe.build_targets, recipe.install_targets:
        subprocess.run(["make", "-s", *targets], cwd=stage, check=True)
