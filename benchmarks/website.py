"""A class uploads at once: ``python -m benchmarks.website [--students N] [--seconds S]``.

Each student sends one generated entry, marked final, at a random moment, to ``fslib course serve``
on loopback. An entry has the five replicas at a course's sizes: labels and confidences for every
split, and a list of features. In a second round the server is killed twice and restarted, and
whoever gets no answer tries again. The exit status is 1 if a target is missed.
"""

import argparse
import csv
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil

from fslib.challenge import Entry
from fslib.datasets import CHALLENGE
from fslib.errors import InputError
from fslib.grader import Course, FinalEntries, init_course
from fslib.server import Site, submit

TARGET_SECONDS = 1.0
ROUNDS = {"steady": (), "killed": (1 / 3, 2 / 3)}  # when the server is killed
PATIENCE_SECONDS = 300


def make_course(folder, students):
    course = init_course(folder, homework=[])
    (folder / "roster.csv").write_text("\n".join(["id", *students]))
    with course.settings_file.open("a", encoding="utf-8") as settings:
        for homework in ROUNDS:
            settings.writelines(f"\n[homework.{homework}.entry.{name}]" for name in CHALLENGE)
            course.release(homework).mkdir(parents=True)
            (course.release(homework) / f"{homework}.ipynb").touch()  # the website never reads it
    return Course(folder)


def write_entry(course, path, rng):
    entry = Entry()
    for task in map(course.task, CHALLENGE):
        labels = {split: getattr(task, f"y_{split}") for split in ("train", "valid", "test")}
        outputs = {split: rng.normal(y, 0.7) for split, y in labels.items()}
        features = rng.choice(task.n_features, task.n_features // 10, replace=False)
        entry.add_predictions(task, features=features, **outputs)
    entry.write(path)


class Server:
    """``fslib course serve``, on one port through its restarts."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        options = ["--course", str(folder), "--port", str(port)]
        self.command = [sys.executable, "-m", "fslib", "course", "serve", *options]

    def start(self):
        self.process = psutil.Popen(self.command, stdout=subprocess.PIPE, text=True)
        if not any(line.startswith("Stop with") for line in self.process.stdout):
            raise RuntimeError("The server did not start.")

    def kill(self):
        if self.process.poll() is None:
            self.process.kill()
        self.process.communicate()

    def cpu_seconds(self):
        return sum(self.process.cpu_times()[:2])


def run_round(server, homework, entries, tokens, seconds, rng):
    """Return each student's wait from the moment of sending, tries, and receipt."""
    begun = time.monotonic()

    def upload(student, moment):
        time.sleep(max(0, moment - time.monotonic()))
        tries, receipt = 0, None
        while receipt is None and time.monotonic() < moment + PATIENCE_SECONDS:
            tries += 1
            try:
                receipt = submit(
                    entries[student], server.url, tokens[student], homework=homework, final=True
                )
            except InputError:
                time.sleep(1)
        return time.monotonic() - moment, tries, receipt

    with ThreadPoolExecutor(len(entries)) as pool:
        outcomes = pool.map(upload, entries, begun + rng.uniform(0, seconds, len(entries)))
        for share in ROUNDS[homework]:
            time.sleep(max(0, begun + share * seconds - time.monotonic()))
            server.kill()
            server.start()
        return zip(*outcomes, strict=True)


def count_lost(folder, homework, entries):
    """Count the students whose entry is not kept exactly once, and ready for grading."""
    finals, site = FinalEntries(Course(folder), homework), Site(folder)
    return sum(
        len(site.receipts(student, homework)) != 1
        or (final := finals.of([student])) is None
        or not site.download(student, homework, 1) == final.read() == path.read_bytes()
        for student, path in entries.items()
    )


def benchmark(scratch, n_students, seconds):
    rng, folder = np.random.default_rng(0), scratch / "course"
    entries = {f"student-{n:03}": scratch / f"{n}.zip" for n in range(1, n_students + 1)}
    course = make_course(folder, entries)
    for path in entries.values():
        write_entry(course, path, rng)
    size = np.mean([path.stat().st_size for path in entries.values()]) / 1000
    print(f"{n_students} students in {seconds:g} s; entries of {size:.0f} kB", flush=True)
    server, met = Server(folder), True
    try:
        server.start()
        with (handout := Site(folder).issue_tokens()).open(newline="") as file:
            tokens = {row["id"]: row["token"] for row in csv.DictReader(file)}
        handout.unlink()
        for homework, kills in ROUNDS.items():
            before = server.cpu_seconds()
            waits, tries, receipts = run_round(server, homework, entries, tokens, seconds, rng)
            cost = (server.cpu_seconds() - before) / n_students
            answered, lost = sum(map(bool, receipts)), count_lost(folder, homework, entries)
            median, high, most = np.percentile(waits, [50, 95, 100])
            print(f"Server killed {len(kills)} times" if kills else "Server left running")
            print(f"  answered {answered}, lost {lost}, tried again {sum(n > 1 for n in tries)}")
            print(f"  wait: median {median:.3f} s, 95th percentile {high:.3f} s, most {most:.3f} s")
            met &= answered == n_students and not lost
            if not kills:
                met &= high <= TARGET_SECONDS and max(tries) == 1
                verdict = "met" if high <= TARGET_SECONDS else "MISSED"
                print(f"  target for the 95th percentile, {TARGET_SECONDS:g} s: {verdict}")
                memory = server.process.memory_info().rss / 1e6
                print(
                    f"  server: {1000 * cost:.0f} ms of CPU an upload, {memory:.0f} MB", flush=True
                )
    finally:
        server.kill()
    return met


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=60)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if benchmark(Path(scratch), args.students, args.seconds) else 1


if __name__ == "__main__":
    raise SystemExit(main())
