"""smsp.compute: a kernel's results, in the caller's own arrays."""
import array
import contextlib
import ctypes
import importlib.util
import io
import pickle
import shutil
import unittest
from pathlib import Path

import numpy
import smsp

ROOT = Path(__file__).resolve().parents[2]

# to[thread] = source[thread] + number, in which every thread reads before any writes.
ADD = smsp.load("""
    .target sm_90
    /*0000*/ S2R R0, SR_TID.X
    /*0010*/ LDC.64 R2, c[0x0][0x210]
    /*0020*/ LDC.64 R4, c[0x0][0x218]
    /*0030*/ IMAD.WIDE R2, R0, 0x4, R2
    /*0040*/ IMAD.WIDE R4, R0, 0x4, R4
    /*0050*/ LDG.E R6, [R4.64]
    /*0060*/ IADD3 R6, R6, c[0x0][0x220], RZ
    /*0070*/ STG.E [R2.64], R6
    /*0080*/ EXIT
""")


def add(to, source, number, threads=4):
    return smsp.compute(ADD, grid=1, block=threads, args=[to, source, number])


def numbers(count=4):
    return numpy.arange(count, dtype=numpy.int32)


class ComputeTest(unittest.TestCase):
    def test_results_are_left_in_any_writable_buffer(self):
        for to in (numpy.zeros(4, numpy.int32), array.array("i", [0] * 4), (ctypes.c_int * 4)()):
            self.assertEqual(add(to, numbers(), 10), 9)
            self.assertEqual(list(to), [10, 11, 12, 13])

    def test_the_example_sums_its_rows(self):
        matrix = numpy.random.default_rng(1).integers(0, 100, (32, 32)).astype(numpy.float32)
        sums = numpy.zeros(512, numpy.float32)
        smsp.compute(ROOT / "examples/row_sums.sass", grid=2, block=256, args=[matrix, sums, 64])
        numpy.testing.assert_array_equal(sums, numpy.tile(2 * matrix.sum(axis=1), 16))

    def test_arrays_that_share_memory_share_it_in_the_kernel(self):
        both = numbers(8)
        add(both, both, 1)
        self.assertEqual(list(both), [1, 2, 3, 4, 4, 5, 6, 7])
        add(both[1:], both[:6], 0)
        self.assertEqual(list(both), [1, 1, 2, 3, 4, 5, 6, 7])

    def test_an_array_is_seen_in_the_order_in_which_it_lies(self):
        columns = numpy.zeros((2, 2), numpy.int32, order="F")
        add(columns, numbers(), 0)
        self.assertEqual(columns.tolist(), [[0, 2], [1, 3]])

    def test_a_read_only_array_can_be_read_and_is_never_written(self):
        fixed, to = numbers(), numbers()
        fixed.flags.writeable = False
        add(to, fixed, 1)
        add(to, to.tobytes(), 1)
        self.assertEqual(list(to), [2, 3, 4, 5])
        with self.assertRaisesRegex(smsp.InputError, "argument 1: the kernel writes to it, and it is read-only"):
            add(fixed, to, 1)
        self.assertEqual(list(fixed), [0, 1, 2, 3])

    def test_a_pointer_with_a_size_is_zeroed_scratch(self):
        to = numbers()
        add(to, smsp.ptr(16), 7)
        self.assertEqual(list(to), [7] * 4)

    def test_what_has_no_values_is_refused(self):
        for source, message in [(numbers(8)[::2], "argument 2: the array has gaps"),
                                (numbers().astype(">i4"), "little-endian"),
                                (numpy.zeros(4, [("Odd", "i4"), ("name", "O")]), "little-endian"),
                                (smsp.ptr(), "argument 2: a buffer needs a size"),
                                (smsp.struct(8), "argument 2: a struct needs its content")]:
            with self.subTest(message), self.assertRaisesRegex(smsp.InputError, message):
                add(numbers(), source, 1)
        with self.assertRaisesRegex(smsp.InputError, "parameter 3"):
            smsp.compute(ROOT / "examples/row_sums.sass", grid=1, block=32, args=[numbers(), numbers()])
        with self.assertRaisesRegex(smsp.InputError, "a trace has no values"):
            smsp.compute(ROOT / "traces/add_chain.trace", grid=1, block=32)

    def test_a_fault_names_the_argument_and_spares_what_lies_beyond_it(self):
        whole = numbers(8)
        with self.assertRaisesRegex(smsp.KernelFault, "argument 1") as raised:
            add(whole[:4], numbers(8), 100, threads=5)
        self.assertEqual(pickle.loads(pickle.dumps(raised.exception)).cuda_error, 700)
        self.assertEqual(whole[4], 4)
        for source in (None, numbers(0)):
            with self.assertRaises(smsp.KernelFault):
                add(numbers(), source, 1)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_a_tensor_is_its_place_in_its_storage(self):
        import torch
        both = torch.arange(8, dtype=torch.int32)
        add(both[4:], both.numpy()[:4], 10)
        self.assertEqual(both.tolist(), [0, 1, 2, 3, 10, 11, 12, 13])
        with self.assertRaisesRegex(smsp.InputError, "argument 2: only an array or a CPU tensor has values"):
            add(both, both.to("meta"), 1)

    @unittest.skipUnless(shutil.which("nvcc") and shutil.which("nvdisasm"), "needs the CUDA Toolkit")
    def test_what_a_kernel_prints_goes_to_pythons_streams_even_if_it_then_fails(self):
        kernel = smsp.load("""#include <cassert>
            #include <cstdio>
            __global__ void show(const int* numbers) {
              printf("got %d\\n", numbers[1]);
              assert(numbers[1] == 0);
            }""", form="cuda")
        output, errors = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(errors):
            with self.assertRaises(smsp.KernelFault) as raised:
                smsp.compute(kernel, grid=1, block=1, args=[numbers()])
        self.assertEqual((output.getvalue(), raised.exception.cuda_error), ("got 1\n", 710))
        self.assertIn("numbers[1] == 0", errors.getvalue())
