"""smsp.triton.compute, against NumPy. These skip themselves where Triton is not installed."""
import importlib.util
import unittest

import numpy

if importlib.util.find_spec("triton") is None:
    raise unittest.SkipTest("needs Triton")

import smsp.triton
import triton
import triton.language as tl
from smsp.triton import compute
from triton.tools.tensor_descriptor import TensorDescriptor

RANDOM = numpy.random.default_rng(1)


@triton.jit
def scale(x, out, n, factor, BLOCK: tl.constexpr, MASKED: tl.constexpr = True):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < n if MASKED else None
    tl.store(out + at, tl.load(x + at, inside) * factor, inside)


@triton.jit
def softmax(x, out, columns, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.load(x + tl.program_id(0) * columns + at, at < columns, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(out + tl.program_id(0) * columns + at, powers / tl.sum(powers), at < columns)


@triton.jit
def matmul(a, b, c, K: tl.constexpr):
    rows, columns, inner = tl.program_id(0) * 64 + tl.arange(0, 64), tl.arange(0, 64), tl.arange(0, 32)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, K, 32):
        total += tl.dot(tl.load(a + rows[:, None] * K + k + inner), tl.load(b + (k + inner[:, None]) * 64 + columns))
    tl.store(c + rows[:, None] * 64 + columns, total)


@triton.jit
def shift_tiles(source, target):
    target.store([tl.program_id(0) * 16, 0], source.load([tl.program_id(0) * 16 + 8, 0]) + 1)


@triton.jit
def sum_pages(pool, table, query, out, steps):
    rows, columns = tl.arange(0, 16), tl.arange(0, 128)
    x = tl.load(query + rows[:, None] * 128 + columns)
    total = tl.zeros((16, 16), tl.float32)
    for step in tl.range(steps, num_stages=3):
        page = tl.load(table + tl.program_id(0) * steps + step)
        total += tl.dot(x, tl.load(pool + page * 2048 + rows * 128 + columns[:, None]))
    tl.store(out + tl.program_id(0) * 256 + rows[:, None] * 16 + rows, total)


class Computing(unittest.TestCase):
    def test_a_view_is_specialised_by_its_own_alignment(self):
        both = numpy.arange(4096, dtype=numpy.float32)
        compute(scale, (2,), both[1:], both[2049:], 1024, 0.5, BLOCK=512)
        numpy.testing.assert_array_equal(both[2049:3073], numpy.arange(1, 1025) / 2)
        self.assertEqual(both[3073], 3073)

    def test_softmax(self):
        x = RANDOM.standard_normal((7, 781), numpy.float32)
        out = numpy.empty_like(x)
        compute(softmax, (7,), x, out, 781, BLOCK=1024)
        numpy.testing.assert_allclose(out, numpy.exp(x) / numpy.exp(x).sum(axis=1, keepdims=True), rtol=1e-5)

    def test_matmul_on_each_kind_of_tensor_core(self):
        a, b = (RANDOM.integers(-4, 4, shape).astype(numpy.float16) for shape in ((128, 256), (256, 64)))
        for arch in ("a100", "h100"):
            c = numpy.empty((128, 64), numpy.float32)
            compute(matmul, (2,), a, b, c, K=256, arch=arch)
            numpy.testing.assert_array_equal(c, a.astype(numpy.float32) @ b.astype(numpy.float32))

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    @unittest.skipIf(triton.__version__.startswith("3.4"), "has no padding")
    def test_tensor_descriptors_pad_with_zeros_or_nan(self):
        import torch
        source = torch.arange(32 * 64, dtype=torch.float32).reshape(32, 64)
        for padding, beyond in (("zero", 1), ("nan", float("nan"))):
            target = torch.empty_like(source)
            compute(shift_tiles, (2,), TensorDescriptor.from_tensor(source, [16, 64], padding=padding),
                    TensorDescriptor.from_tensor(target, [16, 64]))
            numpy.testing.assert_array_equal(target[:24], source[8:] + 1)
            numpy.testing.assert_array_equal(target[24:], beyond)

    def test_a_missing_mask_is_a_fault_at_its_line_of_python(self):
        x = numpy.ones(1000, numpy.float32)
        with self.assertRaisesRegex(smsp.KernelFault, r"test_triton_compute.py:\d+"):
            compute(scale, (2,), x, x, 1000, 2.0, BLOCK=512, MASKED=False)

    def test_an_empty_grid_does_nothing_and_a_tensor_with_no_values_is_refused(self):
        x = numpy.ones(0, numpy.float32)
        self.assertEqual(compute(scale, (0,), x, x, 0, 2.0, BLOCK=512), 0)
        with self.assertRaisesRegex(smsp.InputError, "only an array or a CPU tensor has values"):
            compute(scale, (1,), smsp.triton.empty(512), x, 512, 2.0, BLOCK=512)

    @unittest.skipIf(triton.__version__.startswith("3.4"), "leaves the table in registers")
    def test_a_table_that_passes_through_shared_memory_still_steers_a_prediction(self):
        pages, steps = 132 * 16, 16
        table = RANDOM.permutation(pages).astype(numpy.int32)
        pool, query, out = (smsp.triton.empty(size, "bfloat16") for size in (pages * 2048, 2048, 132 * 256))
        launch = smsp.triton.compile(sum_pages, (132,), pool, table, query, out, steps)
        self.assertIn(", 0x4,", launch.compiled.asm["ptx"])
        self.assertAlmostEqual(launch.simulate(cold=True).gpu.device_read_bytes / (pages * 4096), 1, delta=0.1)
