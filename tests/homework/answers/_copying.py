"""What a student has after copying a practice solution."""

import json

from fslib._core.content import content_folder


def copied(homework, cell, adapter=""):
    """Return a cell's practice solution, followed by code that adapts its name and signature."""
    notebook = json.loads(
        (content_folder("homework") / homework / f"{homework}.ipynb").read_bytes()
    )
    lines = next(each["source"] for each in notebook["cells"] if each["id"] == cell)
    return {cell: "".join(line for line in lines if "###" not in line) + f"\n{adapter}"}
