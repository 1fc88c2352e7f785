"""Tunes a matrix product for an OpenCL device, and then runs it.

usage: python3 multiply.py [SECONDS]
"""

import sys

import numpy as np
import pyopencl as cl
import pyopencl.array

import hone

m, n, k = 96, 64, 80
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
gemm = hone.Kernel(queue, "gemm", precision=32)

# The answer is kept, so only the first start has to tune.
if gemm.row(m=m, n=n, k=k).origin != "results":
    tuning = gemm.tune(seconds=float(sys.argv[1]) if len(sys.argv) > 1 else 5, m=m, n=n, k=k)
    print(f"tuned to {tuning.best_ms:.3g} ms, in {tuning.file}")
row = gemm.row(m=m, n=n, k=k)
print(f"{row.origin}: {row.text}")

# gemm's matrices are stored column by column.
random = np.random.default_rng(1)
left = np.asfortranarray(random.random((m, k), dtype=np.float32))
right = np.asfortranarray(random.random((k, n), dtype=np.float32))
a = cl.array.to_device(queue, left)
b = cl.array.to_device(queue, right)
c = cl.array.zeros(queue, (m, n), np.float32, order="F")
gemm.run(m=m, n=n, k=k, alpha=1, beta=0, a=a, b=b, c=c).wait()

is_right = np.allclose(c.get(), left @ right, rtol=1e-4)
print("the product is", "right" if is_right else "WRONG")
sys.exit(not is_right)
