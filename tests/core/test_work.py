import _thread
import threading

import pytest

from nl2viz_widget.core.errors import Stopped
from nl2viz_widget.core.work import Job, Mailbox, blocking, interruptibly, on_stop


class SlowWork:
    def __init__(self):
        self.begun, self.interrupted, self.ended = (threading.Event() for _ in range(3))

    def __call__(self):
        with on_stop(self.interrupted.set):
            self.begun.set()
            assert self.interrupted.wait(30)
        self.ended.set()


def test_a_stopped_job_is_done_only_when_its_blocking_work_has_ended():
    work = SlowWork()
    job = Job(blocking(work))
    work.begun.wait()
    job.stop()
    with pytest.raises(Stopped):
        job.result()
    assert work.ended.is_set()


def test_a_kernel_interrupt_stops_the_work_and_is_raised():
    work = SlowWork()

    def interrupted_work():
        threading.Thread(target=lambda: work.begun.wait() and _thread.interrupt_main()).start()
        work()

    with pytest.raises(KeyboardInterrupt):
        interruptibly(interrupted_work)
    assert work.ended.is_set()


def test_a_waiting_thread_runs_the_calls_that_are_bound_to_it():
    mailbox = Mailbox.here()
    assert interruptibly(mailbox.call, threading.current_thread) is threading.current_thread()
    with pytest.raises(ZeroDivisionError):
        interruptibly(mailbox.call, lambda: 1 / 0)
