"""The critical path of timelines that are small enough to work out by hand."""

import unittest

from critical_path import Submission, measure_all


def event(name, start, length, task=0, after=0, thread=1):
    return {"name": name, "ts": start, "dur": length, "tts": start, "tdur": length, "pid": 1, "tid": thread,
            "args": {"task": task, "after": after}}


def two_dispatches(second_after):
    """The queue's thread takes 1 before each start, and 1 after the wait. The jobs take 10 and 20, and 5."""
    return [event("submission", 0, 50), event("start", 1, 0, task=1), event("start", 2, 0, task=2, after=second_after),
            event("wait", 2, 47, after=2), event("dispatch", 3, 10, task=1, thread=2),
            event("dispatch", 3, 20, task=1, thread=3), event("dispatch", 30, 5, task=2, thread=2)]


class CriticalPath(unittest.TestCase):
    def test_tasks_without_a_barrier_overlap(self):
        self.assertEqual(measure_all(two_dispatches(second_after=0)), [Submission(work=38, critical_path=22)])

    def test_a_barrier_puts_tasks_in_a_row(self):
        self.assertEqual(measure_all(two_dispatches(second_after=1)), [Submission(work=38, critical_path=27)])


if __name__ == "__main__":
    unittest.main()
