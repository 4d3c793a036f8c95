"""Time one side of one case in a process of its own, and watch its memory from outside."""

import gc
import multiprocessing
import os
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

import psutil

from benchmarks.released import RELEASED, import_release

MAX_BYTES = 6 * 2**30


@dataclass
class Measurement:
    seconds: float | None = None
    #: Peak resident memory of the process and its children, above what they held before the call.
    megabytes: float | None = None
    #: Why there are no figures.
    problem: str = ""
    answer: Any = None


def _child(module: str, index: int, side: str, shape: tuple[int, int], pipe: Connection) -> None:
    warnings.simplefilter("ignore")
    try:
        case = import_module(module).CASES[index]
        function, clock = getattr(case, side), time.perf_counter if case.wall else _cpu_seconds
        if side == "peer" and case.peer_name == RELEASED:
            import_release()
        if case.scales and not case.cold and not case.wall:  # imports and compilation, untimed
            with suppress(Exception):
                function(case.make(min(case.shape[0], 100), min(case.shape[1], 60)))
        data, times = case.make(*shape), []
        gc.collect()
        pipe.send(_resident(_family(psutil.Process())))
        while not times or (not case.cold and len(times) < 7 and sum(times) < 2):
            start = clock()
            answer = function(data)
            times.append(clock() - start)
        pipe.send(Measurement(min(times), answer=answer))
    except Exception as error:
        pipe.send(Measurement(problem=f"not run: {type(error).__name__}: {error}"[:160]))


def _cpu_seconds() -> float:
    """Return the CPU time of this process and of its children that have ended."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def _resident(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total


def _family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def measure(
    module: str, index: int, side: str, shape: tuple[int, int], limit: float
) -> Measurement:
    """Run ``side`` (``"ours"`` or ``"peer"``), and stop it after ``limit`` seconds of CPU."""
    forks = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if forks else "spawn")
    if forks:
        context.set_forkserver_preload(["pandas", "sklearn.feature_selection", "sklearn.svm"])
    pipe, far_end = context.Pipe(duplex=False)
    child = context.Process(target=_child, args=(module, index, side, shape, far_end))
    child.start()
    far_end.close()
    try:
        if isinstance(before := pipe.recv(), Measurement):
            return before
        process, peak = psutil.Process(child.pid), before
        deadline = sum(process.cpu_times()[:2]) + limit
        with suppress(psutil.NoSuchProcess):
            # Where the clock counts, the watching must not take the cores from the work.
            pause, listed = 0.1 if import_module(module).CASES[index].wall else 0.002, -1.0
            while not pipe.poll(pause):
                if time.monotonic() > listed + 0.1:  # listing the children takes milliseconds
                    family, listed = _family(process), time.monotonic()
                peak = max(peak, _resident(family))
                if sum(process.cpu_times()[:2]) > deadline:
                    return Measurement(problem=f"over {limit:g} s")
                if peak > MAX_BYTES:
                    return Measurement(problem=f"over {MAX_BYTES >> 30} GB")
        result = pipe.recv()
        result.megabytes = (peak - before) / 2**20
        child.join(10)  # lets it remove its temporary files
        return result
    except EOFError:
        return Measurement(problem="not run: the process died")
    finally:
        child.kill()
        child.join()
