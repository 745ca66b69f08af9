"""Checks the licences of what an unpacked wheel holds, and adds their notices: notices.py FOLDER.

The notices are those of the Debian packages that the files came from.
"""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

# The licence under which each is taken. A shared library that is not here stops the build, until
# somebody has read its licence. Other parts of SuiteSparse are under the GPL, and must stay out.
SHARED = {
    "libamd": "BSD-3-Clause",
    "libassimp": "BSD-3-Clause",
    "libbrotlicommon": "MIT",
    "libbrotlidec": "MIT",
    "libbz2": "bzip2-1.0.6",
    "libcamd": "BSD-3-Clause",
    "libcrypto": "Apache-2.0",
    "libdraco": "Apache-2.0",
    "libfmt": "MIT",
    "libfreetype": "FTL",
    "libglfw": "Zlib",
    "liblzma": "0BSD",
    "libminizip": "Zlib",
    "libpng16": "libpng-2.0",
    "libpugixml": "MIT",
    "libqhull_r": "Qhull",
    "libstb": "MIT",
    "libsuitesparseconfig": "permissive",
    "libtinyobjloader": "MIT",
    "libtinyxml2": "Zlib",
    "libturbojpeg": "IJG, BSD",
    "libzip": "BSD-3-Clause",
    "libzstd": "BSD-3-Clause",
}
# Debian's packages whose headers, static code or data are compiled in.
COMPILED_IN = {
    "fonts-roboto-unhinted": "Apache-2.0",
    "libcli11-dev": "BSD-3-Clause",
    "libeigen3-dev": "MPL-2.0",
    "libimgui-dev": "MIT",
    "libxsimd-dev": "BSD-3-Clause",
    "nlohmann-json3-dev": "MIT",
}
INTRODUCTION = """\
Supple is under the Apache License 2.0. This wheel also holds the works below, unchanged.
Each one's notice is in the file named here, and the licences that those cite are in common/.
A notice covers a whole project, of which only the named part is here.

Portions of this software are copyright The FreeType Project (https://freetype.org).
It is based in part on the work of the Independent JPEG Group.
The source of Eigen is at https://gitlab.com/libeigen/eigen, and that of Qhull at http://qhull.org.

"""


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def bundled_packages(wheel: Path) -> list[tuple[str, str, str]]:
    """The name, licence and Debian package of each shared library that auditwheel has copied."""
    found = []
    for path in sorted((wheel / "supple.libs").iterdir()):
        original = re.sub(r"-[0-9a-f]{8}\.so", ".so", path.name)
        name = original.partition(".so")[0]
        if name not in SHARED:
            sys.exit(
                f"The wheel would hold {original}. Check its licence, and list it in {__file__}"
            )
        package = output("dpkg-query", "--search", f"*/{original}").partition(":")[0]
        found.append((name, SHARED[name], package))
    return found


def copy_notice(package: str, folder: Path) -> None:
    text = Path("/usr/share/doc", package, "copyright").read_text()
    (folder / f"{package}.txt").write_text(text)
    for cited in Path("/usr/share/common-licenses").iterdir():
        if str(cited) in text:
            shutil.copy(cited, folder / "common")


def copy_nanobind_notices(folder: Path) -> None:
    """It has a copy of robin-map, whose licence heads each of its headers."""
    files = {path.name: path for path in metadata.files("nanobind") or []}
    (folder / "nanobind.txt").write_text(files["LICENSE"].read_text())
    (folder / "robin-map.txt").write_text(files["robin_map.h"].read_text().partition("#ifndef")[0])


def main() -> None:
    wheel = Path(sys.argv[1])
    folder = next(wheel.glob("*.dist-info")) / "licenses/third-party"
    (folder / "common").mkdir(parents=True)

    works = bundled_packages(wheel) + [(name, terms, name) for name, terms in COMPILED_IN.items()]
    for _, _, package in works:
        copy_notice(package, folder)
    copy_nanobind_notices(folder)
    works += [("nanobind", "BSD-3-Clause", "nanobind"), ("robin-map", "MIT", "robin-map")]

    table = "".join(f"{name:24}{terms:16}{package}.txt\n" for name, terms, package in works)
    (folder / "README.txt").write_text(INTRODUCTION + table)
    print(table, end="")


if __name__ == "__main__":
    main()
