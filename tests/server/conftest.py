import shutil

import pytest

from fslib.server import Site, create_app
from fslib.server._storage._accounts import INSTRUCTOR
from tests.server.helpers import STUDENTS, Visitor, small_course


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    """The course of which each test gets a copy. Only read it."""
    return small_course(tmp_path_factory.mktemp("website") / "course")


@pytest.fixture
def folder(course, tmp_path):
    return shutil.copytree(course.root, tmp_path / "course")


@pytest.fixture
def site(folder):
    return Site(folder)


@pytest.fixture
def app(site):
    return create_app(site)


@pytest.fixture
def first(site, app):
    return Visitor(app, site.accounts.issue(STUDENTS[0]))


@pytest.fixture
def second(site, app):
    return Visitor(app, site.accounts.issue(STUDENTS[1]))


@pytest.fixture
def instructor(site, app):
    return Visitor(app, site.accounts.issue(INSTRUCTOR))
