"""Runs and tunes Hone's kernel families on PyOpenCL's queues. docs/runtime.md is its manual."""

from __future__ import annotations

import ctypes
import numbers
import os
import threading
import weakref
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, byref, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint, c_void_p
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any

import pyopencl as cl
from pyopencl.array import Array

__all__ = ["Error", "Kernel", "Row", "Tuning"]


class Error(RuntimeError):
    """A failure of the library. `status` is the driver's error code, or CL_INVALID_VALUE."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True)
class Row:
    """The parameters that a call runs with, and where they come from."""

    text: str
    origin: str

    @property
    def parameters(self) -> dict[str, int]:
        """Those whose values are whole numbers."""
        pairs = (word.partition("=") for word in self.text.split())
        return {name: int(value) for name, _, value in pairs if value.lstrip("-").isdecimal()}


@dataclass(frozen=True)
class Tuning:
    """How far `Kernel.tune` has come."""

    seconds: float
    tried: int
    best_ms: float  # 0 until a row has passed its check
    file: Path | None  # of the result, once it is stored


# The declarations of hone.h.
_INTEGER, _NUMBER, _BUFFER = range(3)


class _Argument(ctypes.Structure):
    _fields_ = (
        ("name", c_char_p),
        ("kind", c_int),
        ("integer", c_int64),
        ("real", c_double),
        ("imaginary", c_double),
        ("buffer", c_void_p),
    )


class _Row(ctypes.Structure):
    _fields_ = (("text", c_char_p), ("origin", c_char_p))


class _Tuning(ctypes.Structure):
    _fields_ = (
        ("seconds", c_double),
        ("tried", c_size_t),
        ("best_ms", c_double),
        ("file", c_char_p),
    )

    def copy(self) -> Tuning:
        file = Path(os.fsdecode(self.file)) if self.file else None
        return Tuning(self.seconds, self.tried, self.best_ms, file)


_Progress = ctypes.CFUNCTYPE(c_int, POINTER(_Tuning), c_void_p)

_folder = Path(__file__).resolve().parent
_library = ctypes.CDLL(str(_folder / (_folder / "library_path.txt").read_text()))
_call = (c_void_p, POINTER(_Argument), c_size_t)
_library.hone_error.restype = c_char_p
_library.hone_open.argtypes = (c_void_p, c_char_p, c_int, c_char_p, POINTER(c_void_p))
_library.hone_close.argtypes = (c_void_p,)
_library.hone_close.restype = None
_library.hone_run.argtypes = (*_call, c_uint, POINTER(c_void_p), POINTER(c_void_p))
_library.hone_get_row.argtypes = (*_call, POINTER(_Row))
_library.hone_tune.argtypes = (*_call, c_double, _Progress, c_void_p, POINTER(_Tuning))

_DTYPES = {16: "float16", 32: "float32", 64: "float64", 3232: "complex64", 6464: "complex128"}


def _check(status: int) -> None:
    if status != 0:
        raise Error(_library.hone_error().decode(errors="replace"), status)


def _argument(name: str, value: object) -> _Argument:
    key = name.encode()
    if isinstance(value, numbers.Integral):
        if not -(2**63) <= int(value) < 2**64:
            raise OverflowError(f"{name} does not fit in 64 bits")
        return _Argument(key, _INTEGER, int(value))
    if isinstance(value, numbers.Complex):
        return _Argument(key, _NUMBER, 0, complex(value).real, complex(value).imag)
    if isinstance(value, cl.MemoryObjectHolder):
        return _Argument(key, _BUFFER, buffer=value.int_ptr)
    kind = type(value).__name__
    raise TypeError(f"{name} must be a number, or a buffer or array of PyOpenCL, not {kind}")


def _arguments(values: Mapping[str, object]) -> tuple[ctypes.Array[_Argument], int]:
    items = [_argument(name, value) for name, value in values.items()]
    return (_Argument * len(items))(*items), len(items)


class Kernel:
    """One family in one precision on the queue's device. Threads may share it.

    `family` is a built-in one, or the path of a description. `results` is a folder that
    `hone tune` wrote.
    """

    def __init__(
        self,
        queue: cl.CommandQueue,
        family: str | os.PathLike[str],
        precision: int = 32,
        results: str | os.PathLike[str] | None = None,
    ) -> None:
        name = os.fsencode(family)
        folder = None if results is None else os.fsencode(results)
        self._handle = c_void_p()
        _check(_library.hone_open(queue.int_ptr, name, precision, folder, byref(self._handle)))
        weakref.finalize(self, _library.hone_close, self._handle)
        # A description may give each buffer a type of its own.
        self._dtype = None if name.endswith(b".json") else _DTYPES[precision]

    def run(
        self,
        *,
        wait_for: Iterable[cl.Event] | None = None,
        **arguments: complex | cl.MemoryObjectHolder | Array,
    ) -> cl.Event:
        """Enqueues the launches after `wait_for` and the arrays' own events, and does not wait."""
        arrays = {name: value for name, value in arguments.items() if isinstance(value, Array)}
        buffers = {name: self._buffer_of(name, array) for name, array in arrays.items()}
        events = [*(wait_for or ()), *(one for array in arrays.values() for one in array.events)]
        waits = (c_void_p * len(events))(*(one.int_ptr for one in events))
        handle = c_void_p()
        given = _arguments({**arguments, **buffers})
        _check(_library.hone_run(self._handle, *given, len(waits), waits, byref(handle)))
        event = cl.Event.from_int_ptr(handle.value, retain=False)
        for array in arrays.values():
            array.add_event(event)
        return event

    def row(self, **sizes: int) -> Row:
        """Builds the row that would run at these sizes, and launches nothing."""
        row = _Row()
        _check(_library.hone_get_row(self._handle, *_arguments(sizes), byref(row)))
        return Row(row.text.decode(), row.origin.decode())

    def tune(
        self, seconds: float, *, progress: Callable[[Tuning], object] | None = None, **sizes: int
    ) -> Tuning:
        """Finds a fast and right row for these sizes. `progress` may return False to cancel."""
        reports: SimpleQueue[Tuning | None] = SimpleQueue()
        cancelled = threading.Event()

        def report(tuning: Any, _user_data: int | None) -> bool:
            reports.put(tuning.contents.copy())
            return not cancelled.is_set()

        def work() -> Tuning:
            end = _Tuning()
            given = _arguments(sizes)
            _check(_library.hone_tune(self._handle, *given, seconds, _Progress(report), None, end))
            return end.copy()

        # On another thread, since ctypes would swallow a KeyboardInterrupt in the callback.
        with ThreadPoolExecutor(1) as thread:
            try:
                call = thread.submit(work)
                call.add_done_callback(lambda _: reports.put(None))
                for tuning in iter(reports.get, None):
                    if tuning and progress and not cancelled.is_set() and progress(tuning) is False:
                        cancelled.set()
            finally:
                cancelled.set()
        return call.result()

    def _buffer_of(self, name: str, array: Array) -> cl.MemoryObjectHolder:
        if self._dtype is not None and array.dtype != self._dtype:
            raise TypeError(f"{name} holds {array.dtype}, and the kernel takes {self._dtype}")
        if array.offset == 0 and array.flags.forc:
            return array.base_data
        raise ValueError(f"{name} is a slice; pass its base_data, with an offset and strides")
