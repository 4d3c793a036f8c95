"""Who is in which team, and which team a file belongs to."""

import json
from datetime import UTC, datetime

import pytest

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import Course, Deadlines, Teams, collect
from tests.grader.intake.helpers import find, make_course, snapshot, work, write

ROSTER = """\
id,name,email,Team
ann,Ann Lee,ann@example.org,Team A
bob,Bob Ray,bob@example.org,Team A
cy,Cy Fox,cy@example.org,Team B
di,Di Orr,di@example.org,Team B
eve,Eve Poe,eve@example.org,
"""
NO_TEAMS = "".join(line.rpartition(",")[0] + "\n" for line in ROSTER.splitlines())
WORKSHEET = """\
Identifier,Full name,Email address,Status,Group,Grade,Last modified (submission)
Participant 11,Ann Lee,ann@example.org,Submitted,Team A,,"Sunday, 1 March 2026, 9:00 AM"
Participant 12,Bob Ray,bob@example.org,Submitted,Team A,,"Sunday, 1 March 2026, 9:00 AM"
Participant 13,Cy Fox,cy@example.org,Submitted,Team B,,"Monday, 2 March 2026, 9:00 AM"
Participant 14,Di Orr,di@example.org,Submitted,Team B,,"Monday, 2 March 2026, 9:00 AM"
Participant 15,Eve Poe,eve@example.org,No submission,Default group,,-
"""
MOODLE = {"Team A_13_assignsubmission_file/hw1.ipynb": work("A")}


def course_of(tmp_path, roster=ROSTER, settings="teams = true"):
    return make_course(tmp_path / "course", settings, roster)


def handed_in(course):
    """Return the mark that tells apart the work in each folder of submitted/."""
    paths = sorted(course.root.glob("submitted/*/hw1/hw1.ipynb"))
    texts = (find(json.loads(path.read_bytes()), "why")["source"] for path in paths)
    return {p.parts[-3]: text.split()[-1] for p, text in zip(paths, texts, strict=True)}


def members(course):
    return {team.id: team.members for team in Teams(course, "hw1").all.values()}


@pytest.mark.parametrize(
    "roster",
    [
        "id,Group\nann,1\nbob,1.0\ncy,2\neve,-\n",
        "id;Group;Team name\nann;Lab 1;Team 1\nbob;Lab 2;team 01\ncy;Lab 1;Group 2\neve;Lab 1;\n",
        "id,Groups\nann,Group 1\nbob,Group 1\ncy,Group 2\neve,No groups\n",
    ],
)
def test_teams_come_from_the_roster_and_only_where_the_homework_has_them(tmp_path, roster):
    course = course_of(tmp_path, roster)
    assert members(course) == {"team-1": ("ann", "bob"), "team-2": ("cy",)}
    teams = Teams(course, "hw1")
    assert (teams.owner("ANN"), teams.owner("eve"), teams.members("eve")) == (
        "team-1",
        "eve",
        ("eve",),
    )
    assert not Teams(course, "hw2").all


@pytest.mark.parametrize(
    ("roster", "cause"),
    [
        ('id,Groups\nann,"Lab 1, Team A"\n', "ann is in several teams"),
        ("id,Team\nann,A\nann,B\n", "ann is in several teams"),
        ("id,Team\nann,C++\nbob,C#\n", "would share its folder with the team"),
        ("id,Team\nann,A\nteam-a,B\n", "would share its folder with the student"),
    ],
)
def test_doubtful_teams_are_refused_but_harm_no_other_homework(tmp_path, roster, cause):
    course = course_of(tmp_path, roster)
    with pytest.raises(InputError, match=f"roster.csv: .*{cause}"):
        Teams(course, "hw1")
    assert not Teams(course, "hw2").all


@pytest.mark.parametrize("roster", [ROSTER, NO_TEAMS])
def test_a_moodle_team_folder_goes_to_the_team_and_not_to_participant_13(tmp_path, roster):
    course, sheet = course_of(tmp_path, roster), write(tmp_path, {"w.csv": WORKSHEET}) / "w.csv"
    found = collect(course, "hw1", write(tmp_path / "a.zip", MOODLE), worksheet=sheet)
    assert handed_in(course) == {"team-a": "A"} and found.missing == ["cy", "di", "eve"]
    assert members(course) == {"team-a": ("ann", "bob"), "team-b": ("cy", "di")}
    stamp = (course.submitted("hw1", "team-a") / "timestamp.txt").read_text()
    assert stamp.startswith("2026-03-01 08:00")  # Team A's time, and not that of participant 13


@pytest.mark.parametrize("name", ["Team A", "The Owls"])
@pytest.mark.parametrize("roster", [NO_TEAMS, WORKSHEET])
def test_without_teams_a_team_folder_goes_to_nobody(tmp_path, roster, name):
    course = course_of(tmp_path, roster, settings="")
    sheet = write(tmp_path, {"w.csv": WORKSHEET}) / "w.csv" if roster == NO_TEAMS else None
    path = f"{name}_13_assignsubmission_file/hw1.ipynb"
    found = collect(course, "hw1", write(tmp_path / "a.zip", {path: work()}), worksheet=sheet)
    assert handed_in(course) == {}
    assert ("teams = true" if name == "Team A" else "names nobody") in found.unmatched[path]


def test_a_moodle_number_of_another_assignment_gives_way_to_the_name(tmp_path):
    course = course_of(tmp_path, WORKSHEET, settings="")
    files = {"Ann Lee_13_assignsubmission_file/hw1.ipynb": work("A")}
    collect(course, "hw1", write(tmp_path / "a.zip", files))
    assert handed_in(course) == {"ann@example.org": "A"}


def test_a_canvas_group_download_with_canvas_list_of_groups(tmp_path):
    roster = "Student,ID,SIS Login ID,Section\nAnn Lee,41,ann,1\nBob Ray,42,bob,1\nCy Fox,43,cy,1\n"
    groups = "name,canvas_user_id,user_id,login_id,sections,group_name\n"
    groups += "Ann Lee,41,,ann,1,Owls\nBob Ray,42,,bob,1,Owls\nCy Fox,43,,cy,1,Larks\n"
    course = course_of(tmp_path, roster)
    write(course.root, {"teams/hw1.csv": groups})
    files = {"owls_42_901_hw1.ipynb": work("O"), "larks_77_902_hw1.ipynb": work("L")}
    assert collect(course, "hw1", write(tmp_path / "a.zip", files)).missing == []
    assert handed_in(course) == {"team-larks": "L", "team-owls": "O"}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [("teams = true", {"team-of-ann": "X"}), ("", {"ann": "X", "bob": "X"})],
)
@pytest.mark.parametrize("wishes", [["scan=ann,bob"], ["scan=ann", "scan=bob"]])
def test_one_file_is_assigned_to_two_students(tmp_path, settings, expected, wishes):
    course = course_of(tmp_path, NO_TEAMS, settings)
    source = write(tmp_path / "a.zip", {"scan/hw1.ipynb": work("X")})
    command = ["course", "collect", "hw1", str(source), "--course", str(course.root)]
    assert main([*command, *(f"--assign={wish}" for wish in wishes)]) == 0
    assert handed_in(course) == expected
    again = collect(course, "hw1", source)
    assert again.unchanged == list(expected) and again.missing == ["cy", "di", "eve"]


def test_members_of_two_teams_cannot_share_a_file(tmp_path):
    source = write(tmp_path / "a.zip", {"scan/hw1.ipynb": work()})
    with pytest.raises(InputError, match="they are in Team A and Team B"):
        collect(course_of(tmp_path), "hw1", source, assign={"scan": ["ann", "cy"]})


def test_of_two_members_the_later_counts_unless_the_instructor_chooses(tmp_path):
    course = course_of(tmp_path)
    files = {"ann/hw1.ipynb": work("late"), "ann/timestamp.txt": "2026-03-02 09:00"}
    files |= {"bob/hw1.ipynb": work("early"), "bob/timestamp.txt": "2026-03-01 09:00"}
    files |= {"cy/poster.pdf": "%PDF", "di/hw1.ipynb": work("B"), "eve/hw1.ipynb": work("E")}
    source = write(tmp_path / "in", files)
    found = collect(course, "hw1", source)
    assert handed_in(course) == {"eve": "E", "team-a": "late", "team-b": "B"}
    assert (course.submitted("hw1", "team-b") / "poster.pdf").exists()
    assert "bob and ann handed in different work" in found.warnings[0]
    assert "graded alone: 'eve'" in found.warnings[1] and len(found.warnings) == 2
    collect(course, "hw1", source, assign={"bob": "Team A"})
    assert not collect(course, "hw1", source).changed and handed_in(course)["team-a"] == "early"
    collect(course, "hw1", write(tmp_path / "more", {"ann/hw1.ipynb": work("newest")}))
    assert handed_in(course)["team-a"] == "newest"


def test_a_later_roster_leaves_a_homework_alone_and_its_own_file_corrects_it(tmp_path):
    course = course_of(tmp_path)
    source = write(tmp_path / "in", {"ann/hw1.ipynb": work("A"), "Team B/hw1.ipynb": work("B")})
    collect(course, "hw1", source)
    before = snapshot(course.root / "submitted")
    write(course.root, {"roster.csv": ROSTER.replace("ann@example.org,Team A", ",Team C")})
    assert "different teams for 'ann'" in " ".join(collect(course, "hw1", source).warnings)
    write(course.root, {"roster.csv": ROSTER.replace("ann,Ann Lee,ann@example.org,Team A\n", "")})
    collect(course, "hw1", source)  # the member who handed in has left the course
    assert snapshot(course.root / "submitted") == before and members(course)["team-a"] == ("bob",)

    listed = (course.root / "teams/hw1.csv").read_text().replace("ann,Team A", "ann,Team C")
    write(course.root, {"roster.csv": ROSTER, "teams/hw1.csv": listed})
    assert collect(course, "hw1", source).missing == ["bob", "eve"]
    assert handed_in(course) == {"team-b": "B", "team-c": "A"}


def test_teams_may_be_turned_on_after_collecting(tmp_path):
    course = course_of(tmp_path, settings="")
    source = write(tmp_path / "in", {"ann/hw1.ipynb": work("A")})
    collect(course, "hw1", source)
    write(course.submitted("hw1", "cy"), {"hw1.ipynb": work("B")})  # put there by hand
    write(course.root, {"course.toml": course.settings_file.read_text() + "\nteams = true\n"})
    collect(Course(course.root), "hw1", source)
    assert handed_in(course) == {"team-a": "A", "team-b": "B"}


def test_the_longest_extension_in_a_team_holds_for_all_of_it(tmp_path):
    settings = "teams = true\ndue = 2026-03-01 12:00:00Z\n"
    course = course_of(
        tmp_path, settings=settings + 'extensions = {ann = 1, bob = 2, "Team B" = 3}'
    )
    days = {"team-a": 3, "ann": 3, "bob": 3, "team-b": 4, "cy": 4, "di": 4}
    expected = {id_: datetime(2026, 3, day, 12, tzinfo=UTC) for id_, day in days.items()}
    assert Deadlines(course, "hw1").extensions == expected
