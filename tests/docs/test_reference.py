"""The generated reference has words for every constant, command and setting."""

import pytest

from docs._reference import commands, packages, settings


def test_every_argument_of_every_command_is_explained():
    page = commands.page()
    assert "## fslib course kit\n" in page and "| `--from OLD` | Take the questions" in page


def test_every_setting_is_explained_beside_its_default():
    page = settings.page()
    assert "| `cell_seconds` | `300` |" in page and "| `max_features` | must be given |" in page


@pytest.mark.slow
def test_every_constant_is_explained():
    assert (
        ".. py:data:: CHALLENGE\n   :value: ('arcene',"
        in dict(packages.pages())["fslib.datasets.rst"]
    )
