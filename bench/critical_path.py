#!/usr/bin/env python3
"""Reads a file of LANEWISE_TIMELINE, and tells how much of a submission's work any number of cores must do in turn."""

import argparse
import json
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Event = dict[str, Any]
JOBS = {"dispatch", "geometry", "tile", "copy", "blit", "scan indices"}


@dataclass(frozen=True)
class Submission:
    """In microseconds of the threads' own time, which does not depend on how many of them shared a core."""

    work: float
    critical_path: float


def read_events(path: Path) -> list[Event]:
    events: list[Event] = json.loads(path.read_text().rstrip().rstrip(",") + "]")
    return sorted(events, key=lambda event: float(event["ts"]))


def measure(submission: Event, events: list[Event]) -> Submission:
    """With a core for each job, a task takes as long as its longest job. The queue's thread is serial."""
    jobs: dict[int, list[float]] = defaultdict(list)
    for event in events:
        if event["name"] in JOBS and event["args"]["task"] != 0:
            jobs[event["args"]["task"]].append(event["tdur"])
    ends: dict[int, float] = {}
    now = serial = 0.0
    resumed = submission["tts"]
    for event in events:
        if event["tid"] != submission["tid"] or event["name"] not in ("start", "wait"):
            continue
        now += event["tts"] - resumed
        serial += event["tts"] - resumed
        resumed = event["tts"] + event["tdur"]
        task, after = event["args"]["task"], event["args"]["after"]
        ready = max([now] + [end for earlier, end in ends.items() if earlier <= after])
        if event["name"] == "start":
            ends[task] = ready + max(jobs[task], default=0)
        else:
            now = max(ready, ends.get(task, 0))
    rest = submission["tts"] + submission["tdur"] - resumed
    shared = sum(sum(lengths) for lengths in jobs.values())
    return Submission(serial + rest + shared, max([now + rest, *ends.values()]))


def measure_all(events: list[Event]) -> list[Submission]:
    found = []
    for first, event in enumerate(events):
        if event["name"] != "submission":
            continue
        last = first
        while last < len(events) and events[last]["ts"] <= event["ts"] + event["dur"]:
            last += 1
        found.append(measure(event, [each for each in events[first:last] if each["pid"] == event["pid"]]))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("timeline", type=Path, help="of a run with as many LANEWISE_THREADS as the machine in mind has")
    parser.add_argument("--last", type=int, default=8, help="how many submissions to look at, from the end")
    args = parser.parse_args()
    try:
        submissions = measure_all(read_events(args.timeline))[-args.last:]
    except (OSError, ValueError, KeyError) as error:
        parser.error(f"{args.timeline} is not a timeline: {error}")
    if not submissions:
        parser.error(f"{args.timeline} has no submission")
    work = statistics.fmean(each.work for each in submissions)
    path = statistics.fmean(each.critical_path for each in submissions)
    print(f"work {work / 1000:.2f} ms, critical path {path / 1000:.2f} ms, ratio {work / path:.1f}")


if __name__ == "__main__":
    main()
