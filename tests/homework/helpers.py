"""One homework in a course of its own, and what must hold for every homework."""

import io
import json
import re

import numpy as np
import tomlkit

from fslib.challenge import Entry
from fslib.grader import Course, init_course, release, try_homework
from fslib.grader._pipeline._bundled import CLASS_WHEEL
from fslib.grader._release._assignment import Assignment
from fslib.grader._release._master import cell_id, role

SEED = 0x5EED_C0DE_1234_5678_9ABC_DEF0_0FED_CBA9


def _report(result):
    cases = ((q.id, case) for q in result.questions for case in q.cases if not case.passed)
    lines = [f"{cell}: {case.title}: {case.message} {case.where}" for cell, case in cases]
    lines += [f"{q.id}: {q.message}" for q in result.questions if q.kind != "written" and q.message]
    return "\n".join([f"lost {result.lost}", *lines, *result.errors])


def _region(cell, name):
    regions = re.findall(f"BEGIN {name}(.*?)END {name}", cell["source"], re.DOTALL)
    return [line for region in regions for line in region.split("\n")]


class Trial:
    """A course with one homework.

    ``sizes`` maps a data set to its ``[datasets.NAME]`` table, which replaces the course's.
    ``questions`` is that of `init_course`.
    """

    def __init__(self, folder, name, sizes=None, *, seed=SEED, questions="practice"):
        self.name = name
        self.course = init_course(folder, homework=[name], seed=seed, questions=questions)
        self.master = Assignment.read(self.course, name).notebooks[name]
        self._configure(lambda document: document["datasets"].update(sizes or {}))

    def _configure(self, edit):
        path = self.course.settings_file
        document = tomlkit.parse(path.read_text(encoding="utf-8"))
        edit(document)
        path.write_text(tomlkit.dumps(document), encoding="utf-8")
        self.course = Course(self.course.root)

    def points(self, *cells):
        """Return the points of these test cells, or of all: what a worthless answer loses."""
        tests = {r.id: r.points for r in self.master.rules.values() if r.kind == "test"}
        return {cell: tests[cell] for cell in cells} if cells else tests

    def grade(self, answers, **options):
        """Grade the solution with some answers replaced.

        Code that is marked by hand, such as a figure, is left out to save time.
        """
        code = {cell_id(c) for c in self.master.solution["cells"] if c["cell_type"] == "code"}
        by_hand = {r.id: "pass" for r in self.master.rules.values() if r.kind == "written"}
        skipped = {cell: source for cell, source in by_hand.items() if cell in code}
        return try_homework(self.course, self.name, skipped | answers, **options)

    def expect(self, answers, lost, **options):
        """Require exactly these losses from the solution with some answers replaced."""
        result = self.grade(answers, **options)
        assert (result.lost, result.errors) == (lost, []), _report(result)
        return result

    def check_mistakes(self, mistakes):
        """Make several mistakes at once, given as ``{answer cell: (old, new, points lost)}``."""
        answers = {cell: (old, new) for cell, (old, new, _) in mistakes.items()}
        self.expect(answers, {f"test-{cell}": lost for cell, (_, _, lost) in mistakes.items()})

    def check_library(self, answers):
        """Require that these answers earn nothing, and are told why."""
        result = self.expect(answers, self.points(*(f"test-{cell}" for cell in answers)))
        for cell in answers:
            assert "Write this yourself" in result[f"test-{cell}"].cases[0].message, _report(result)

    def check_memorised(self, answers):
        """Require that these answers pass their first example, and that no test gives a point."""
        result = self.expect(answers, self.points())
        assert all(result[f"test-{cell}"].cases[0].passed for cell in answers), _report(result)

    def check_form(self):
        """Require 100 points, no outputs, marking guides, hints and no points for examples."""
        assert sum(rule.points for rule in self.master.rules.values()) == 100
        for cell in self.master.solution["cells"]:
            assert not cell.get("outputs") and not cell.get("execution_count")
            if role(cell).get("solution") and role(cell).get("grade"):
                assert "Marking guide" in cell["source"], cell_id(cell)
        for rule in self.master.rules.values():
            cases = [step for step in rule.steps if step.title]
            if rule.kind == "test":
                assert {step.hidden for step in cases} == {True, False}, rule.id
            for step in cases:
                assert step.hint or not step.hidden, (rule.id, step.title)
                assert step.hidden or step.rng_name or not step.weight, (rule.id, step.title)

    def check_solution(self):
        result = try_homework(self.course, self.name)
        assert (result.lost, result.errors) == ({}, []), _report(result)
        assert all(case.passed for q in result.questions for case in q.cases), _report(result)

    def release(self):
        """Release, and allow no warning but that of a narrow scale."""
        assert [w for w in release(self.course, self.name) if "luck" not in w] == []

    def check_release(self):
        """Release, with a made-up scale, and look for secrets in every file."""

        def set_scales(document):
            for scale in document["homework"][self.name].get("entry", {}).values():
                scale.update(baseline=0.2, full=0.1)
            for scale in document["homework"][self.name].get("selection", {}).values():
                scale.update(chance=0.4, baseline=0.2, full=0.1)

        self._configure(set_scales)
        self.release()
        folder = self.course.release(self.name)
        files = {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
        data = self.course.homework(self.name).datasets
        expected = {f"{self.name}.ipynb", "release.json", *(f"{name}.npz" for name in data)}
        assert set(files) == expected | set(Assignment.read(self.course, self.master.name).support)

        seed = int((self.course.secret / "seed").read_text(encoding="utf-8"), 16)
        for number in (seed, *(self.course.key(f"data/{name}") for name in data)):
            forms = (f"{number:x}".encode(), str(number).encode(), number.to_bytes(16))
            assert not any(form in content for form in forms for content in files.values())
        for name in data:
            with np.load(io.BytesIO(files[f"{name}.npz"])) as stored:
                assert not [key for key in stored if re.search("y_test|is_probe|seed", key)]

        cells = json.loads(files[f"{self.name}.ipynb"])["cells"]
        assert json.loads(files["release.json"])["notebook"]["cells"] == cells
        assert "".join(cells[-1]["source"]).endswith(f'check_here("{self.name}")')
        text = "\n".join("".join(cell["source"]) for cell in cells)
        assert not re.search(
            "(?i)study alone|self-learner|practice (data|ans|sol|ver)|--grade", text
        )
        assert CLASS_WHEEL in text
        assert not re.search("(BEGIN|END) (SOLUTION|HIDDEN|MARK)|Marking guide", text)
        for cell in self.master.solution["cells"]:
            secret = _region(cell, "SOLUTION") + _region(cell, "HIDDEN TESTS")
            if role(cell).get("solution") and not secret:
                secret = cell["source"].split("\n")
            # A single line may well stand in the question too, but not most of an answer.
            lines = [line.strip() for line in secret if len(line.strip()) > 20]
            lines = [line for line in lines if "###" not in line]
            shown = [line for line in lines if line in text]
            assert len(shown) <= len(lines) / 2, (cell_id(cell), shown)
        for rule in self.master.rules.values():
            for step in rule.steps:
                assert not (step.hidden and step.title and f'"{step.title}"' in text), step.title

    def check_entry(self, *, paired=False):
        """Release, and return the solution's score and the baseline's on each data set.

        The solution's entry must earn full marks, claim an honest BER, and beat the baseline by
        over two error bars of the difference. ``paired`` takes that error bar example by example,
        for a data set with a rare class, whose hard cases every model fails.
        """
        self.release()
        scales = self.course.homework(self.name).entries
        measured = all(scale.full_from == "solution" for scale in scales.values())
        entry = self.course.scale_entry(self.name, "full") if measured else True
        result = try_homework(self.course, self.name, entry=entry)
        assert (result.lost, result.errors) == ({}, []), _report(result)
        baseline, scores = Entry.read(self.course.scale_entry(self.name, "baseline")), {}
        for name in scales:
            ours, theirs = scores[name] = result.entries[name], self.course.score(baseline, name)
            print(f"{self.name}, {name}:\n  solution {ours}\n  baseline {theirs}")
            assert ours.claimed_ber is not None and not ours.overclaimed
            bar = np.hypot(ours.error_bar, theirs.error_bar)
            if paired:
                rows = self.course.test_rows(name)
                truth = self.course.task(name).y_test[rows]
                solution = Entry.read(self.course.scale_entry(self.name, "full"))
                change = (solution[name].labels["test"] - baseline[name].labels["test"])[rows] / 2
                classes = [change[truth == label] for label in (-1, 1)]
                bar = np.sqrt(sum(part.var() / len(part) for part in classes)) / 2
                print(f"  paired error bar {bar:.4f}")
            assert theirs.ber - ours.ber > 2 * bar
        return scores
