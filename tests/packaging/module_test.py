"""What the Python example does not show. checks.sh runs it against an installation."""

import os
import signal
import tempfile
import unittest
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array

import hone

DESCRIPTION = """{
  "name": "scale", "sources": ["scale.cl"], "parameters": {"P": [1, 2]}, "sizes": {"n": 64},
  "scalars": {"alpha": 2}, "buffers": {"y": {"elements": "n", "role": "output"}},
  "launches": [{"kernel": "scale", "arguments": ["alpha", "y"], "global": ["n"], "local": [1]}]
}"""
SOURCE = "kernel void scale(float alpha, global float* y) { y[get_global_id(0)] *= alpha; }"


class Module(unittest.TestCase):
    def setUp(self) -> None:
        self.queue = cl.CommandQueue(cl.create_some_context(interactive=False))
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        os.environ["HONE_CACHE_DIR"] = str(self.folder / "cache")
        (self.folder / "family.json").write_text(DESCRIPTION)
        (self.folder / "scale.cl").write_text(SOURCE)
        self.scale = hone.Kernel(self.queue, self.folder / "family.json")
        self.y = cl.array.to_device(self.queue, np.ones(64, np.float32))

    def test_runs_a_description_on_a_buffer_after_an_event(self) -> None:
        gate = cl.UserEvent(self.queue.context)
        done = self.scale.run(n=np.int32(64), alpha=np.float32(1.5), y=self.y.data, wait_for=[gate])
        self.assertGreater(done.command_execution_status, cl.command_execution_status.RUNNING)
        gate.set_status(cl.command_execution_status.COMPLETE)
        done.wait()
        self.assertEqual(set(self.y.get()), {1.5})
        self.assertEqual(self.scale.row(n=64).parameters, {"P": 1})

    def test_names_each_mistake(self) -> None:
        with self.assertRaisesRegex(hone.Error, "gemm"):
            hone.Kernel(self.queue, "gem")
        with self.assertRaisesRegex(hone.Error, "no precision 8"):
            hone.Kernel(self.queue, "gemm", precision=8)
        with self.assertRaisesRegex(hone.Error, "no such file or folder"):
            hone.Kernel(self.queue, "gemm", results=self.folder / "missing")
        with self.assertRaisesRegex(hone.Error, "alpha is missing"):
            self.scale.run(n=64, y=self.y)
        with self.assertRaisesRegex(TypeError, "not ndarray"):
            self.scale.run(n=64, alpha=1, y=self.y.get())
        with self.assertRaisesRegex(ValueError, "slice"):
            self.scale.run(n=8, alpha=1, y=self.y[1:])
        with self.assertRaisesRegex(TypeError, "holds float32"):
            hone.Kernel(self.queue, "xaxpy", precision=64).run(n=64, alpha=1, x=self.y, y=self.y)

    def test_an_interrupt_ends_tuning(self) -> None:
        # A shell's background jobs start with this signal ignored.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            self.scale.tune(300, n=32, progress=lambda _: signal.raise_signal(signal.SIGINT))


if __name__ == "__main__":
    unittest.main()
