"""``python -m scripts.tutorials [PAGE...]`` renews the tutorials. It needs the real data."""

import sys
import tempfile
from pathlib import Path

from fslib.datasets import load
from scripts.tutorials.camera import Camera
from scripts.tutorials.walk import DOCS, TUTORIALS, walk
from tests.helpers import chromium


def main() -> None:
    """Rewrite each page and its pictures."""
    load("leukemia", source="original")  # a picture of a stand-in would not fit the lecture's text
    for name in sys.argv[1:] or TUTORIALS:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser:
            camera = Camera(browser, DOCS / "images")
            text = walk(name, Path(folder).resolve(), camera.take)
        (DOCS / f"{name}.md").write_text(text, encoding="utf-8")
        print(f"Renewed docs/{name}.md.")


if __name__ == "__main__":
    main()
