import errno
import os
import shutil
import zipfile
from dataclasses import replace

import pytest

from fslib.cli import main
from fslib.errors import InputError
from fslib.grader import collect
from fslib.grader._intake import _files, read_submission
from fslib.grader._intake._store import Store
from tests.grader.intake.helpers import (
    ENTRY,
    RELEASE,
    find,
    make_course,
    snapshot,
    work,
    write,
    zipped,
)

RULES = "due = 2026-03-01 17:00:00\n[late]\nper_day = 0.1\ncutoff_days = 3\n"
CANVAS_ROSTER = (
    "Student,ID,SIS Login ID,Section\n"
    '"Twin, Student",51,s03,A\n"Twin, Student",52,s04,A\n"Two, Student",53,s_02,A\n'
)


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path / "course", RULES)


def handed(course, student):
    return read_submission(course.submitted("hw1", student), {"hw1": RELEASE})


def marks(course):
    """Return the mark in each student's collected notebook."""
    found = {
        student: handed(course, student).notebooks.get("hw1")
        for student in course.submitters("hw1")
    }
    return {s: find(nb, "why")["source"].removeprefix("Squares. ") for s, nb in found.items()}


def run(course, files, name="download", **options):
    return collect(course, "hw1", write(course.root.parent / name, files), **options)


LAYOUTS = {
    "folders": ("007/hw1.ipynb", "007/entry.zip", "S_02/hw1/hw1.ipynb"),
    "wrapped": ("all/7/a/hw1.ipynb", "all/7/a/entry.zip", "all/Two, Student/hw1.ipynb"),
    "flat": ("hw1_007.ipynb", "007-entry.zip", "two@example.org hw1 (1).ipynb"),
    "canvas": (
        "studentazoe_51_901_hw1.ipynb",
        "studentazoe_51_902_entry.zip",
        "twostudent_LATE_52_903_hw1-1.ipynb",
    ),
    "moodle": (
        "Zoe\u0308 Student-Å_71_assignsubmission_file_/hw1.ipynb",
        "Zoe\u0308 Student-Å_71_assignsubmission_file_/entry.zip",
        "Group 1-Student Two_72_assignsubmission_file_hw1.ipynb",
    ),
    "blackboard": (
        "HW_1_007_attempt_2026-03-01-10-00-00_hw1.ipynb",
        "HW_1_007_attempt_2026-03-01-10-00-00_entry.zip",
        "HW_1_s_02_Versuch_2026-03-01-11-00-00_my_work.ipynb",
    ),
    "exchange": (
        "fslib/inbound/007+hw1+2026-03-01 10:00:00.000000 UTC+aB-c/hw1.ipynb",
        "fslib/inbound/007+hw1+2026-03-01 10:00:00.000000 UTC+aB-c/entry.zip",
        "fslib/inbound/s_02+hw1+2026-03-01 11:00:00.000000 UTC/hw1.ipynb",
    ),
}


def test_a_students_own_group_before_the_name_raises_no_doubt(tmp_path):
    roster = "id,name,Groups\na,Ann Lee-Ray,Team A-1\nb,Bo Chen,Team B\n"
    course = make_course(tmp_path / "course", roster=roster)
    names = {"a": "Team A-1-Ann Lee-Ray_71", "b": "Team C-Bo Chen_72"}
    run(course, {f"{name}_assignsubmission_file/hw1.ipynb": work(s) for s, name in names.items()})
    assert marks(course) == {"a": "a", "b": "b"}
    assert ["part of the name" in str(handed(course, s).flags) for s in "ab"] == [False, True]


@pytest.mark.parametrize("name", ["download", "download.zip"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_class(course, layout, name):
    if os.name == "nt" and (layout, name) == ("exchange", "download"):
        pytest.skip("the exchange's names hold colons")
    files = dict(zip(LAYOUTS[layout], (work("a"), ENTRY, work("b")), strict=True))
    files |= {"__MACOSX/._x": b"", ".DS_Store": b""}
    found = run(course, files, name)
    assert (found.new, found.missing, found.unmatched) == (["007", "s_02"], ["s03", "s04"], {})
    assert marks(course) == {"007": "a", "s_02": "b"}
    assert handed(course, "007").entry_file.read_bytes() == ENTRY
    assert {work("a"), work("b"), ENTRY} < set(snapshot(course.root / "originals").values())
    before = snapshot(course.root)
    assert run(course, files, name).unchanged == ["007", "s_02"]
    assert snapshot(course.root) == before


@pytest.mark.parametrize(
    ("layout", "ids"),
    [
        ("folders", ["007", "S_02"]),
        ("wrapped", ["7", "two-student"]),
        ("flat", ["007", "two@example.org"]),
        ("canvas", ["51", "52"]),
        ("moodle", ["zoe-student-a", "group-1-student-two"]),
        ("blackboard", ["007", "s_02"]),
        ("exchange", ["007", "s_02"]),
    ],
)
def test_without_a_roster(tmp_path, layout, ids):
    course = make_course(tmp_path / "course", roster=None)
    files = dict(zip(LAYOUTS[layout], (work("a"), ENTRY, work("b")), strict=True))
    found = run(course, files | {"README.txt": b"x", "hw1.ipynb": work()}, "download.zip")
    assert marks(course) == dict(zip(ids, "ab", strict=True))
    assert set(found.unmatched) == {"README.txt", "hw1.ipynb"}


def test_namesakes_are_listed_until_assigned_and_can_be_corrected(course):
    files = {f"Student Twin_{n}_assignsubmission_file/hw1.ipynb": work(str(n)) for n in (7, 71)}
    found = run(course, files)
    assert set(found.unmatched.values()) == {"it could be s03 or s04"} and not marks(course)
    assert snapshot(course.root / "unmatched" / "hw1") == files
    run(course, files, assign={"Twin_7": "s03"})
    assert marks(course) == {"s03": "7"}
    run(course, files, assign={"Twin_7": "s04"})
    assert marks(course) == {"s04": "7"}
    assert not run(course, files, assign={"Twin_71": "s03"}).unmatched
    assert marks(course) == {"s04": "7", "s03": "71"}
    assert snapshot(course.root / "unmatched") == {}


def test_a_namesake_who_is_not_on_the_roster_takes_nobodys_place(course):
    found = run(course, {f"twostudent_{n}_90{n}_hw1.ipynb": work(str(n)) for n in (51, 52)})
    assert len(found.unmatched) == 2 and not marks(course)


def test_a_platforms_number_is_not_a_student_number(course):
    files = {"Somebody Else_7_assignsubmission_file/hw1.ipynb": work()}
    files["twostudent_7_900_hw1.ipynb"] = work()
    assert len(run(course, files).unmatched) == 2 and not marks(course)


def test_canvas_ids_settle_namesakes_and_order_downloads(course, tmp_path):
    roster = write(tmp_path, {"grades.csv": CANVAS_ROSTER}) / "grades.csv"
    files = {"twinstudent_52_905_hw1.ipynb": work("new"), "twostudent_99_906_hw1.ipynb": work()}
    found = run(course, files, "new.zip", roster=roster)
    assert list(found.unmatched) == ["twostudent_99_906_hw1.ipynb"]
    run(course, {"twinstudent_52_900_hw1.ipynb": work("old")}, "old.zip")
    assert marks(course) == {"s04": "new"}
    assert len(list(course.root.glob("originals/roster-*.csv"))) == 1


def test_moodles_worksheet_gives_people_and_times(course, tmp_path):
    text = (
        "Identifier,Full name,Email address,Grade,Last modified (submission)\n"
        'Participant 71,Student Twin,twin.b@example.org,,"Sunday, 1 March 2026, 5:30 PM"\n'
        "Participant 72,Student Twin,twin.a@example.org,,-\n"
    )
    worksheet = write(tmp_path, {"sheet.csv": text}) / "sheet.csv"
    run(course, {"Student Twin_71_assignsubmission_file/hw1.ipynb": work()}, worksheet=worksheet)
    assert handed(course, "s04").timestamp.isoformat() == "2026-03-01T16:30:00+00:00"


def attempt(day, file="hw1.ipynb"):
    return f"HW1_s03_attempt_2026-03-{day:02}-12-00-00_{file}"


@pytest.mark.parametrize(
    ("later", "mark", "day", "said"),
    [
        ({attempt(2): work("b")}, "b", 2, "replaced an earlier one"),
        ({attempt(9): work("b")}, "a", 1, "too late to earn points"),
        ({attempt(2): work("a")}, "a", 1, ""),
        ({attempt(2, "entry.zip"): ENTRY}, "a", 2, "the one before was used"),
    ],
    ids=["late", "past-the-cutoff", "same-again", "forgotten-entry"],
)
def test_resubmissions(course, later, mark, day, said):
    run(course, later, "later.zip")
    run(course, {attempt(1): work("a")}, "first.zip")
    found = handed(course, "s03")
    assert marks(course) == {"s03": mark}
    assert found.timestamp.isoformat() == f"2026-03-{day:02}T11:00:00+00:00"
    assert said in " ".join(found.notes + found.flags)


def test_without_times_the_last_collected_counts_but_an_old_archive_does_not(course):
    run(course, {"s03.ipynb": work("a")}, "first.zip")
    assert run(course, {"s03.ipynb": work("b")}, "second.zip").changed == ["s03"]
    run(course, {"s03.ipynb": work("a")}, "first.zip")
    assert marks(course) == {"s03": "b"}
    run(course, {"s03.ipynb": work("a")})
    assert marks(course) == {"s03": "a"}


def test_an_entry_is_not_lost(course):
    run(course, {"s03/hw1.ipynb": work("a"), "s03/entry.zip": ENTRY}, "first.zip")
    run(course, {"s03/poster.pdf": b"x"}, "second.zip")
    assert marks(course) == {"s03": "a"} and handed(course, "s03").entry_file
    run(course, {"s03/hw1.ipynb": work("b")}, "third.zip")
    assert marks(course) == {"s03": "b"} and handed(course, "s03").entry_file
    assert "entry.zip was taken from an earlier hand-in." in handed(course, "s03").notes


def test_deleting_an_unmatched_copy_dismisses_it(course):
    run(course, {"README.txt": b"x", "notes.txt": b"y"})
    (course.root / "unmatched" / "hw1" / "README.txt").unlink()
    assert list(Store(course, "hw1").unmatched) == ["notes.txt"]


def test_a_mend_by_hand_survives_and_is_kept_when_replaced(course):
    run(course, {"s03/hw1.ipynb": work("a")})
    (course.submitted("hw1", "s03") / "hw1.ipynb").write_bytes(work("mended"))
    run(course, {"s03/hw1.ipynb": work("a")})
    assert marks(course) == {"s03": "mended"}
    run(course, {"s03/hw1.ipynb": work("b")})
    assert marks(course) == {"s03": "b"}
    assert work("mended") in snapshot(course.root / "originals").values()


def test_a_students_zip_is_opened_but_its_timestamp_is_not_believed(course):
    inside = {"hw/hw1.ipynb": work("a"), "hw/out/madelon_test.resu": "1\n", "hw/data/big.npz": "x"}
    inside["hw/timestamp.txt"] = "2020-01-01 00:00:00 UTC"
    run(course, {"s03.zip": zipped(inside), "s04/timestamp.txt": "2026-03-01 10:00:00 UTC"})
    found = handed(course, "s03")
    assert found.notebooks.get("hw1") and found.timestamp is None and not found.extras
    assert zipfile.ZipFile(found.entry_file).namelist() == ["out/madelon_test.resu"]
    assert handed(course, "s04").timestamp.hour == 10


def test_only_this_homework_is_taken_from_an_exchange(course):
    files = {
        "c/inbound/s03+hw1+2026-03-01 10:00:00.000000 UTC/hw1.ipynb": work("a"),
        "c/inbound/s04+hw2+2026-03-01 10:00:00.000000 UTC/hw2.ipynb": work("b"),
        "c/outbound/hw1/hw1.ipynb": work(),
    }
    assert not run(course, files, "exchange.zip").unmatched
    assert marks(course) == {"s03": "a"}


def test_no_name_leads_out_of_the_course_and_no_clash_loses_a_file(course, tmp_path):
    escapes = {"../s03.ipynb": b"1", "/s03/x.ipynb": b"2", "s03\\..\\..\\x.ipynb": b"3"}
    clashes = {"s04/a": b"4", "s04/A": b"5", "s04/a/b": b"6", "s04/" + "n" * 300: b"7"}
    inner = {"s_02.zip": zipped({"hw1.ipynb": work(), "../../x.py": b"8"})}
    inner["s_02_55_900_.."] = b"9"
    found = run(course, escapes | clashes | inner, "download.zip")
    assert len(found.unmatched) == 3
    assert {path.name for path in tmp_path.iterdir()} == {"course", "download.zip"}
    assert set(clashes.values()) < set(snapshot(course.submitted("hw1", "s04")).values())
    assert not {b"1", b"2", b"3", b"8"} & set(snapshot(course.root).values())


def test_limits_cost_only_the_student_who_passes_them(course, monkeypatch):
    monkeypatch.setattr(_files, "LIMITS", replace(_files.LIMITS, file_bytes=50_000))
    monkeypatch.setattr(_files, "MAX_HAND_IN_BYTES", 100_000)
    bomb = zipped({f"{n}.ipynb": b"0" * 40_000 for n in range(3)})
    found = run(course, {"s03.zip": bomb, "s04.ipynb": b"0" * 60_000, "007.ipynb": work()})
    assert "the limit is" in found.unmatched["s04.ipynb"]
    assert "was not unpacked" in handed(course, "s03").flags[0]
    assert handed(course, "007").notebooks.get("hw1")
    monkeypatch.setattr(_files, "LIMITS", replace(_files.LIMITS, files=2))
    with pytest.raises(InputError, match="more than 2 files"):
        run(course, {})


def test_a_damaged_member_is_listed_and_a_tar_archive_opens(course, tmp_path):
    raw = bytearray(zipped({"s03.ipynb": work("a"), "s04.ipynb": work("b")}))
    raw[100] ^= 0xFF
    found = collect(course, "hw1", write(tmp_path, {"d.zip": bytes(raw)}) / "d.zip")
    assert "cannot be read" in found.unmatched["s03.ipynb"] and handed(course, "s04").notebooks.get(
        "hw1"
    )
    folder = write(tmp_path / "t", {"s03/hw1.ipynb": work("c")})
    collect(course, "hw1", shutil.make_archive(str(tmp_path / "t"), "gztar", folder))
    assert marks(course) == {"s03": "c", "s04": "b"}


@pytest.mark.parametrize("writes_left", range(7))
def test_a_full_disk_loses_nothing(course, monkeypatch, writes_left):
    run(course, {"s03/hw1.ipynb": work("a")})
    room = iter(range(writes_left))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    files = {"s03/hw1.ipynb": work("b"), "s04/hw1.ipynb": work("c")}
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        run(course, files)
    assert marks(course)["s03"] in ("a", "b")
    run(course, files)
    assert marks(course) == {"s03": "b", "s04": "c"}


@pytest.mark.parametrize("name", ["s1/hw1_fixed.ipynb", "S1/better.ipynb", "s1_hw1_v2.ipynb"])
def test_without_a_roster_a_second_version_makes_no_new_student(tmp_path, name):
    course = make_course(tmp_path / "course", roster=None)
    run(course, {"s1/hw1.ipynb": work("a"), "s2/hw1.ipynb": work("b")}, "first")
    assert run(course, {name: work("c")}, "second").changed == ["s1"]
    assert marks(course) == {"s1": "c", "s2": "b"}


@pytest.mark.parametrize("name", ["s3/hw1_better.ipynb", "s1_hw1_better.ipynb"])
def test_without_a_roster_a_name_with_two_readings_is_asked_about(tmp_path, name):
    course = make_course(tmp_path / "course", roster=None)
    run(course, {"downloads/hw1_s1.ipynb": work("a")}, "first")
    assert "the student could be" in run(course, {name: work("c")}, "second").unmatched[name]
    assert marks(course) == {"s1": "a"}


def test_a_file_that_canvas_renamed_is_found_under_its_own_name(course):
    code = "import helpers\nopen('x.csv')"
    files = {"hw1-1.ipynb": work(double=code), "helpers-1.py": b"1", "helpers-2.py": b"2"}
    files |= {"x-1.csv": b"3", "fold-1.csv": b"4"}
    run(course, {f"twostudent_52_90{n}_{name}": raw for n, (name, raw) in enumerate(files.items())})
    found = snapshot(course.submitted("hw1", "s_02"))
    assert (found["helpers.py"], found["x.csv"], "fold.csv" in found) == (b"2", b"3", False)


def test_an_id_with_an_apostrophe(tmp_path):
    course = make_course(tmp_path / "course", roster="email\na.o'b@example.edu\nb@example.edu\n")
    run(course, {"a.o’b@example.edu/hw1.ipynb": work("a")})
    assert marks(course) == {"a.o'b@example.edu": "a"}


@pytest.mark.parametrize("step", ["withdraw", "submit"])
def test_a_correction_that_is_killed_is_finished_by_the_next_call(course, monkeypatch, step):
    def kill(*_):
        raise KeyboardInterrupt

    files = {"scan.ipynb": work("a")}
    run(course, files, assign={"scan": "s03"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Store, step, kill)
        run(course, files, assign={"scan": "s04"})
    run(course, files, assign={"scan": "s04"})
    assert marks(course) == {"s04": "a"}


@pytest.mark.skipif(os.name == "nt", reason="the exchange needs Unix accounts")
def test_a_hand_in_from_another_account_is_flagged_and_replaces_nothing(tmp_path, monkeypatch):
    def sent(student, hour):
        return f"inbound/{student}+hw1+2026-03-01 {hour}:00:00.000000 UTC+x/hw1.ipynb"

    owners = {"ann+hw1+2026-03-01 10": "ann", "bob+hw1+2026-03-01 10": "bob"}
    monkeypatch.setattr(type(tmp_path), "owner", lambda path: owners.get(path.name[:21], "eve"))
    files = {
        sent(s, h): work(f"{h}") for s, h in [("ann", 10), ("ann", 11), ("bob", 10), ("cy", 11)]
    }
    course = make_course(tmp_path / "course", roster=None)
    run(course, files)
    assert marks(course) == {"ann": "10", "bob": "10", "cy": "11"}
    flagged = {s: "account eve" in " ".join(handed(course, s).flags) for s in marks(course)}
    assert flagged == {"ann": True, "bob": False, "cy": True}
    write(course.root, {"nbgrader_config.py": "c.ExchangeCollect.check_owner = False"})
    run(course, files)
    assert marks(course)["ann"] == "11" and not handed(course, "cy").flags


def test_the_command(course, tmp_path, capsys):
    def command(*more):
        status = main(["course", "collect", *map(str, more), "--course", str(course.root)])
        return status, "".join(capsys.readouterr())

    source = write(tmp_path / "in", {"s03.ipynb": work(), "scan.ipynb": work("b")})
    status, text = command("hw1", source)
    assert status == 0 and "1 new" in text and "scan.ipynb: it names nobody" in text
    assert "1 new, 0 changed, 1 unchanged" in command("hw1", source, "--assign", "scan=s04")[1]
    (tmp_path / "cut.zip").write_bytes(ENTRY[:50])
    for arguments, message in [
        (("hw7", source), "has no [homework.hw7]"),
        (("hw1", tmp_path / "absent"), "no such folder"),
        (("hw1", tmp_path / "cut.zip"), "damaged"),
        (("hw1", tmp_path), "holds the course"),
        (("hw1", source, "--assign", "scan=nobody"), "not the id of one student"),
        (("hw1", source, "--assign", "scna=s04"), "No file in"),
        (("hw1", source, "--received", "tomorrow"), "not a time like"),
    ]:
        status, text = command(*arguments)
        assert status == 2 and message in text


def test_a_loose_selection_is_packed_into_an_entry(tmp_path):
    course = make_course(tmp_path / "course")
    files = {"s03/hw1.ipynb": work(), "s03/madelon.select": "1\n2\n"}
    collect(course, "hw1", write(tmp_path / "in", files))
    with zipfile.ZipFile(course.submitted("hw1", "s03") / "entry.zip") as archive:
        assert archive.namelist() == ["madelon.select"]
