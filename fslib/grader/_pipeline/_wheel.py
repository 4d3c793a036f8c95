"""The students' wheel: this installation of fslib, without any homework."""

import base64
import hashlib
import io
import json
import re
import zipfile
from importlib import metadata
from pathlib import Path

import fslib
from fslib._core.content import content_folder
from fslib.grader._pipeline._bundled import CLASS_VERSION, for_a_class
from fslib.grader._release._master import Notebook, dump

_INFO = f"fslib_course-{CLASS_VERSION}.dist-info"
_WHEEL = "Wheel-Version: 1.0\nGenerator: fslib\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def zipped(files: dict[str, bytes]) -> bytes:
    """Return a zip whose bytes depend on nothing but these files."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16  # an ordinary file that everybody can read
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def class_lectures() -> dict[str, Notebook]:
    """Return the lectures and the start page as a class sees them, by their files' names."""
    folder = content_folder("lectures")
    paths = [*sorted(folder.glob("[0-9P][0-9]_*.ipynb")), folder / "start.ipynb"]
    return {path.name: for_a_class(json.loads(path.read_bytes())) for path in paths}


def _code() -> dict[str, bytes]:
    package, files = Path(fslib.__file__).parent, {}
    for path in sorted(package.rglob("*")):
        parts = path.relative_to(package).parts
        is_ours = path.suffix in (".py", ".pyi", ".typed") or {"templates", "static"} & {*parts}
        is_litter = any(part.startswith(".") or part == "__pycache__" for part in parts)
        if path.is_file() and is_ours and not is_litter and parts[0] != "_bundle":
            files["/".join(["fslib", *parts])] = path.read_bytes()
    return files


def _content() -> dict[str, bytes]:
    """Name what goes in, so that nothing else does: the lectures and the cards of the data sets."""
    files = {f"lectures/{name}": dump(book).encode() for name, book in class_lectures().items()}
    for path in sorted(content_folder("lectures").glob("[0-9P][0-9]_exercises.py")):
        files[f"lectures/{path.name}"] = path.read_bytes()
    for path in sorted(content_folder("datasets").glob("*.toml")):
        files[f"datasets/{path.name}"] = path.read_bytes()
    return {f"fslib/_bundle/{name}": content for name, content in files.items()}


def _description() -> dict[str, bytes]:
    """Describe the wheel as the installed fslib describes itself."""
    installed = metadata.distribution("fslib-course")
    text = installed.read_text("METADATA") or installed.read_text("PKG-INFO") or ""
    head = re.sub(r"(?m)^Version: .*", f"Version: {CLASS_VERSION}", text.partition("\n\n")[0])
    licence = installed.read_text("licenses/LICENSE")
    texts = {
        "METADATA": f"{head}\n\nThe students' version of fslib, without homework.\n",
        "WHEEL": _WHEEL,
        "entry_points.txt": installed.read_text("entry_points.txt") or "",
        "licenses/LICENSE": licence or (content_folder("lectures").parent / "LICENSE").read_text(),
    }
    return {f"{_INFO}/{name}": text.encode() for name, text in texts.items()}


def class_wheel() -> bytes:
    """Build the wheel from the installed files, so that no build tool or network is needed."""
    files, lines = _code() | _content() | _description(), []
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
        lines.append(f"{name},sha256={digest.decode()},{len(content)}\n")
    record = f"{_INFO}/RECORD"
    return zipped(files | {record: "".join([*lines, f"{record},,\n"]).encode()})
