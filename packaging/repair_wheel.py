"""Makes a wheel carry every library but the C and C++ runtimes, with their notices.

Usage: repair_wheel.py WHEEL FOLDER
"""

import hashlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# auditwheel leaves these to the system, but a minimal one need not have them.
ALSO_BUNDLED = ("libexpat.so.1", "libz.so.1")

NOTICE = """\
The folder ukemi.libs holds copies of these libraries, changed only in their names and search paths.
Each package's notice is beside this file, and the licences that the notices cite are in
common-licenses. `apt-get source SOURCE=VERSION` fetches a library's source code.

libcholmod contains modules under the GPL, and some other libraries here are under the GPL or the
LGPL. Whoever passes this wheel on must supply their source, and keep to the GPL for the whole.

"""


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(f"error: {' '.join(map(str, command))}\n{result.stdout}{result.stderr}")
    return result.stdout


def unpack(wheel: Path, folder: Path) -> Path:
    run(sys.executable, "-m", "wheel", "unpack", wheel, "--dest", folder)
    (tree,) = folder.iterdir()
    return tree


def linked_libraries(tree: Path) -> dict[str, Path]:
    """All that the extension module loads, by the name under which it is asked for."""
    (module,) = tree.glob("ukemi/_core.*.so")
    found = re.findall(r"(\S+) => (/.*) \(", run("ldd", module))
    return {name: Path(path).resolve() for name, path in found}


def bundle(tree: Path, name: str, original: Path) -> None:
    """Names the copy by its hash, as auditwheel does, so that no other stands in for it."""
    digest = hashlib.sha256(original.read_bytes()).hexdigest()[:8]
    copy = tree / "ukemi.libs" / original.name.replace(".", f"-{digest}.", 1)
    shutil.copy(original, copy)
    run("patchelf", "--set-soname", copy.name, copy)
    for user in tree.rglob("*.so*"):
        if name in run("patchelf", "--print-needed", user).split():
            run("patchelf", "--replace-needed", name, copy.name, user)
            if user.parent == copy.parent:
                run("patchelf", "--force-rpath", "--set-rpath", "$ORIGIN", user)


def package_of(library: Path) -> str:
    # dpkg knows some files of /usr/lib as /lib.
    for path in (library, Path("/", *library.parts[2:])):
        result = subprocess.run(["dpkg-query", "--search", path], capture_output=True, text=True)
        if result.returncode == 0:
            return result.stdout.split(": ")[0]
    sys.exit(f"error: {library} is from no Debian package, so its notice cannot be found")


def add_notices(tree: Path, originals: dict[str, Path]) -> None:
    (metadata,) = tree.glob("*.dist-info")
    folder = metadata / "licenses" / "bundled"
    (folder / "common-licenses").mkdir(parents=True)
    by_name = {path.name: path for path in originals.values()}
    rows = [("LIBRARY", "NOTICE", "SOURCE=VERSION")]
    for copy in sorted((tree / "ukemi.libs").iterdir()):
        package = package_of(by_name[re.sub(r"-[0-9a-f]{8}\.", ".", copy.name, count=1)])
        name = package.split(":")[0]
        notice = Path("/usr/share/doc", name, "copyright").read_bytes()
        (folder / f"{name}.txt").write_bytes(notice)
        for licence in Path("/usr/share/common-licenses").iterdir():
            if bytes(licence) in notice:
                shutil.copy(licence, folder / "common-licenses")
        source = run("dpkg-query", "-W", "-f", "${source:Package}=${source:Version}", package)
        rows.append((copy.name, f"{name}.txt", source))
    table = "".join(f"{library:44} {file:28} {source}\n" for library, file, source in rows)
    (folder / "README.txt").write_text(NOTICE + table, encoding="utf-8")


def repair(wheel: Path, destination: Path, scratch: Path) -> None:
    originals = linked_libraries(unpack(wheel, scratch / "plain"))
    # It is packed again below, so compressing it here would be wasted.
    run(sys.executable, "-m", "auditwheel", "repair", "-z", "0", "-w", scratch / "audited", wheel)
    (audited,) = (scratch / "audited").iterdir()
    tree = unpack(audited, scratch / "repaired")
    for name in ALSO_BUNDLED:
        if name in linked_libraries(tree):
            bundle(tree, name, originals[name])
    add_notices(tree, originals)
    run(sys.executable, "-m", "wheel", "pack", tree, "--dest-dir", destination)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not shutil.which("dpkg-query"):
        sys.exit("error: the libraries' notices come from Debian's packages, and this has no dpkg")
    with tempfile.TemporaryDirectory() as temporary:
        repair(Path(sys.argv[1]), Path(sys.argv[2]), Path(temporary))
