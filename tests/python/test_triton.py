"""smsp.triton, with no GPU. These skip themselves where Triton is not installed."""
import contextlib
import importlib.util
import inspect
import io
import os
import re
import runpy
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy

if importlib.util.find_spec("triton") is None:
    raise unittest.SkipTest("needs Triton")

import smsp.triton
import triton
import triton.language as tl
from smsp.triton import empty, predict
from triton.tools.tensor_descriptor import TensorDescriptor


@triton.jit
def scale(x, out, n, stride, factor, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK >= 32, "a block is too small")
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at * stride, at < n) * factor, at < n)


@triton.jit
def ragged_sum(lengths, x, out):
    total = tl.zeros((128,), tl.float32)
    for row in range(tl.load(lengths + tl.program_id(0))):
        total += tl.load(x + row * 128 + tl.arange(0, 128))
    result = tl.sum(total)
    tl.store(out + tl.program_id(0), result)


@triton.jit
def copy_tiles(source, target, ROWS: tl.constexpr):
    target.store([tl.program_id(0) * ROWS, 0], source.load([tl.program_id(0) * ROWS, 0]))


@triton.jit
def odd_parameters(pair, nothing, half: tl.float16, flag, wide, listing, repeats=3):
    for step in range(repeats + listing):
        if flag:
            tl.store(pair[0] + step, half + wide + pair[1])


@triton.jit
def matmul(a, b, c, K: tl.constexpr):
    rows, columns, inner = tl.program_id(0) * 64 + tl.arange(0, 64), tl.arange(0, 64), tl.arange(0, 32)
    total = tl.zeros((64, 64), tl.float32)
    for k in range(0, K, 32):
        total += tl.dot(tl.load(a + rows[:, None] * K + k + inner), tl.load(b + (k + inner[:, None]) * 64 + columns))
    tl.store(c + rows[:, None] * 64 + columns, total)


N = 1 << 20
HIDDEN_POINTERS = 1 if triton.__version__.startswith("3.4") else 2


def blocks(meta):
    return (triton.cdiv(meta["n"], meta["BLOCK"]),)


def scale_arguments(n=N, stride=1):
    return empty(n * stride), empty(n), n, stride, 0.5


def tiles(rows, height=4096):
    return [TensorDescriptor.from_tensor(empty((height, 256), "float16"), [rows, 256]) for _ in range(2)]


def loads_of(result):
    return {line.text.split("LDG")[1].split()[0] for line in result.kernels[0].listing if "LDG" in line.text}


class Predicting(unittest.TestCase):
    def test_it_specialises_as_a_launch_does(self):
        self.assertEqual(loads_of(predict(scale, blocks, *scale_arguments(), BLOCK=1024, listing=True)), {".E.128"})
        for arguments in (scale_arguments(n=N + 1), scale_arguments(stride=2)):
            self.assertEqual(loads_of(predict(scale, blocks, *arguments, BLOCK=1024, listing=True)), {".E"})

    def test_the_launch_has_tritons_shape(self):
        gpu = predict(scale, blocks, *scale_arguments(), BLOCK=1024, num_warps=8, num_ctas=2, cold=True).gpu
        self.assertEqual((gpu.blocks, gpu.threads_per_block), (2048, 256))
        self.assertAlmostEqual(gpu.device_read_bytes / (4 * N), 1, delta=0.02)

    def test_an_arrays_content_decides_the_loops(self):
        def loads(lengths):
            result = predict(ragged_sum, (1,), numpy.array(lengths, numpy.int32), empty(N), empty(1), listing=True)
            return sum(line.executions for line in result.kernels[0].listing if line.opcode.startswith("LDG"))

        self.assertEqual(loads([37]) - loads([12]), 25 * 4)

    def test_so_does_that_of_an_array_too_large_to_be_copied_for_nothing(self):
        lengths = numpy.full(1 << 23, 37, numpy.int32)
        small, large = (predict(ragged_sum, (1,), each, empty(N), empty(1)) for each in (lengths[:4], lengths))
        self.assertEqual((large.instructions, large.guesses), (small.instructions, small.guesses))

    def test_a_tensor_descriptor_is_a_map_where_there_is_tma(self):
        for arch, has_tma in (("h100", True), ("a100", False)):
            result = predict(copy_tiles, (64,), *tiles(32, height=1024), ROWS=32, arch=arch, cold=True, listing=True)
            self.assertEqual(any(line.opcode.startswith("UTMALDG") for line in result.kernels[0].listing), has_tma)
            # Half of the blocks lie outside the tensor, and read nothing.
            self.assertAlmostEqual(result.gpu.device_read_bytes / (1024 * 256 * 2), 1, delta=0.05)

    def test_every_kind_of_scalar_reaches_its_parameter(self):
        def stores(flag, **keywords):
            launch = smsp.triton.compile(odd_parameters, (1,), (empty(64), 7), None, 1.5, flag, 1 << 40, num_warps=1,
                                         **keywords)
            self.assertEqual(launch.kernel.parameter_bytes, [8, 4, 2, 1, 8, 4, 4] + [8] * HIDDEN_POINTERS)
            listing = launch.simulate(listing=True).kernels[0].listing
            return sum(line.sectors for line in listing if line.opcode.startswith("STG"))

        self.assertEqual([stores(True, listing=2), stores(True, listing=2, repeats=9), stores(False, listing=2)],
                         [5, 11, 0])

    def test_heuristics_apply(self):
        kernel = triton.heuristics({"BLOCK": lambda args: args["n"] // 1024})(scale)
        self.assertEqual(predict(kernel, blocks, *scale_arguments()).gpu.blocks, 1024)

    def test_lines_are_the_users_even_inside_tritons_library(self):
        kernel = predict(ragged_sum, (1,), numpy.ones(1, numpy.int32), empty(N), empty(1), listing=True).kernels[0]
        lines, first = inspect.getsourcelines(ragged_sum.fn)
        line_of_sum = first + next(index for index, line in enumerate(lines) if "tl.sum" in line)
        self.assertEqual({line.source for line in kernel.listing if line.opcode.startswith("SHFL")},
                         {f"test_triton.py:{line_of_sum}"})

    def test_a_finding_names_the_users_line(self):
        findings = predict(scale, blocks, *scale_arguments(stride=8), BLOCK=1024).findings
        lines, first = inspect.getsourcelines(scale.fn)
        self.assertEqual((findings[0].kind, findings[0].source),
                         ("uncoalesced_access", f"test_triton.py:{first + len(lines) - 1}"))
        self.assertIn("tl.multiple_of", findings[0].cure)

    def test_a_guessed_trip_count_warns_with_the_parameters_name(self):
        arguments = (ragged_sum, (1,), empty(1, "int32"), empty(N), empty(1))
        with self.assertWarnsRegex(UserWarning, "the data in lengths"):
            self.assertIn("the data behind lengths", predict(*arguments).verdict)
        with self.assertWarnsRegex(UserWarning, "the data in lengths"):
            self.assertRegex(str(smsp.triton.rank(ragged_sum, [triton.Config({})], *arguments[1:])), r"\d\? num_warps")

    def test_a_grid_that_reaches_beyond_a_tensor_is_remarked_on(self):
        def assumptions(size):
            return " ".join(predict(scale, blocks, empty(size), empty(N), N, 1, 0.5, BLOCK=1024).assumptions)

        self.assertRegex(assumptions(16), r"LDG at test_triton.py:\d+ reaches beyond the end of its tensor")
        self.assertNotIn("beyond", assumptions(N))

    def test_an_empty_grid_takes_no_time(self):
        self.assertEqual(predict(scale, blocks, *scale_arguments(n=0), BLOCK=1024).microseconds, 0)

    def test_a_cooperative_grid_must_fit_at_once(self):
        def run(n):
            return predict(scale, blocks, *scale_arguments(n), BLOCK=1024, launch_cooperative_grid=True, findings=False)

        self.assertEqual(run(132 * 16 * 1024).gpu.waves, 1)
        self.assertRaisesRegex(smsp.triton.DoesNotFit, "cooperative", run, 133 * 16 * 1024)

    def test_a_launch_can_be_simulated_and_compared(self):
        small, large = (smsp.triton.compile(scale, blocks, *scale_arguments(), BLOCK=block) for block in (64, 1024))
        self.assertAlmostEqual(smsp.compare(small, large).speedup,
                               smsp.simulate(small).microseconds / large.simulate().microseconds, places=2)

    def test_a_transposed_empty_tensor_has_its_strides_reversed(self):
        turned = empty((3, 5)).T
        self.assertEqual((turned.shape, turned.stride(), turned.T.stride()), ((5, 3), (1, 5), (5, 1)))

    def test_a_triton_that_is_too_old_is_named(self):
        with mock.patch.object(triton, "__version__", "3.3.1"), self.assertRaisesRegex(ImportError, "3.4 or later"):
            runpy.run_path(smsp.triton._version.__file__)

    def test_mistakes_in_the_call_are_named(self):
        with self.assertRaisesRegex(TypeError, "scale.*BLOCK"):
            predict(scale, blocks, *scale_arguments())
        with self.assertRaisesRegex(smsp.InputError, "@triton.jit"):
            predict(scale.fn, blocks, *scale_arguments(), BLOCK=1024)

    def test_an_untested_triton_is_named_where_it_differs(self):
        with mock.patch.object(triton, "__version__", "9.1.0"), self.assertWarnsRegex(UserWarning, "9.1.0"):
            self.assertEqual(predict(scale, blocks, *scale_arguments(), BLOCK=1024).gpu.blocks, 1024)
            with mock.patch.object(triton.runtime.jit, "create_function_from_signature", lambda: None):
                with self.assertRaisesRegex(smsp.triton.UntestedTriton, "9.1.0 differs in how a launch specialises"):
                    predict(scale, blocks, *scale_arguments(), BLOCK=1024)


class Advice(unittest.TestCase):
    def finding(self, kind, result):
        [found] = (each for each in result.findings if each.kind == kind)
        self.assertIn(found.cure[:30], str(result))
        return found

    def assert_gain(self, finding, before, after):
        self.assertAlmostEqual(finding.speedup, before.microseconds / after.microseconds, places=2)

    def test_num_stages_gains_what_compiling_with_it_gains(self):
        arguments = (matmul, (132,), empty((132 * 64, 2048), "float16"), empty((2048, 64), "float16"), empty(N))
        before = predict(*arguments, K=2048, num_stages=1)
        finding = self.finding("num_stages", before)
        stages = int(re.search(r"num_stages=(\d+)", finding.cure)[1])
        self.assert_gain(finding, before, predict(*arguments, K=2048, num_stages=stages, findings=False))

    def test_a_larger_block_size_comes_with_its_smaller_grid(self):
        before = predict(scale, (N // 64,), *scale_arguments(), BLOCK=64, num_warps=1)
        finding = self.finding("block_size", before)
        block, grid = map(int, re.search(r"BLOCK=(\d+) and a grid of \((\d+),\)", finding.cure).groups())
        self.assertEqual(block * grid, N)
        self.assert_gain(finding, before, predict(scale, blocks, *scale_arguments(), BLOCK=block, num_warps=1,
                                                  findings=False))

    def test_a_size_that_prevents_vectors_is_named(self):
        def run(n):
            return predict(scale, blocks, empty(n, "float16"), empty(n, "float16"), n, 1, 0.5, BLOCK=1024)

        before = run(16 * N - 1)
        finding = self.finding("unknown_alignment", before)
        self.assertIn("n is no multiple of 16", finding.text)
        self.assertAlmostEqual(finding.speedup, before.microseconds / run(16 * N).microseconds, delta=0.05)


class PlainLaunches(unittest.TestCase):
    def setUp(self):
        if smsp.triton._driver.has_gpu():
            self.skipTest("there is a GPU")

    def test_do_bench_gives_the_prediction_with_a_cold_l2(self):
        with contextlib.redirect_stderr(io.StringIO()) as said:
            milliseconds = triton.testing.do_bench(lambda: scale[blocks](*scale_arguments(), BLOCK=1024), 1, 1)
        cold = predict(scale, blocks, *scale_arguments(), BLOCK=1024, cold=True, findings=False)
        self.assertAlmostEqual(1000 * milliseconds, cold.microseconds, places=3)
        self.assertIn("scale did not run", said.getvalue())

    def test_tritons_own_autotuner_chooses_by_predictions(self):
        kernel = triton.autotune(configs=CONFIGS, key=["n"])(scale)
        with contextlib.redirect_stderr(io.StringIO()):
            kernel[blocks](*scale_arguments())
        self.assertIs(kernel.best_config, CONFIGS[2])
        self.assertEqual(predict(kernel, blocks, *scale_arguments(), findings=False).gpu.blocks, N // 1024)


@unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
class Tensors(unittest.TestCase):
    def test_a_view_keeps_its_alignment(self):
        import torch
        for device in ("cpu", "meta"):
            x = torch.empty(N + 4, device=device)
            loads = [loads_of(predict(scale, blocks, x[start:], x, N, 1, 0.5, BLOCK=1024, listing=True))
                     for start in (4, 1)]
            self.assertEqual(loads, [{".E.128"}, {".E"}])

    def test_only_a_cpu_tensor_has_known_content(self):
        import torch
        lengths = torch.tensor([5, 90], dtype=torch.int32)
        with self.assertWarnsRegex(UserWarning, "is a guess"):
            view, array, meta = (predict(ragged_sum, (1,), each, empty(N), empty(1))
                                 for each in (lengths[1:], numpy.array([90], numpy.int32), lengths.to("meta")))
        self.assertEqual((view.instructions, view.guesses), (array.instructions, array.guesses))
        self.assertGreater(len(meta.guesses), len(view.guesses))

    def test_a_fake_tensor_and_a_type_stand_for_tensors(self):
        import torch
        from torch._subclasses.fake_tensor import FakeTensorMode
        with FakeTensorMode():
            fakes = torch.empty(N), torch.empty(N)
        times = {predict(scale, blocks, *tensors, N, 1, 0.5, BLOCK=1024, findings=False).microseconds
                 for tensors in (fakes, (torch.float32, torch.float32), (empty(N), empty(N)))}
        self.assertAlmostEqual(min(times) / max(times), 1, delta=0.02)

    def test_a_plain_launch_computes_cpu_tensors(self):
        import torch
        x, out = torch.arange(64.0), torch.zeros(64)
        scale[(1,)](x, out, 64, 1, 0.5, BLOCK=64)
        self.assertTrue(torch.equal(out, x / 2))


CONFIGS = [triton.Config({"BLOCK": block}, num_warps=warps) for block, warps in [(32, 1), (16, 1), (1024, 4), (64, 1)]]


class Tuning(unittest.TestCase):
    def setUp(self):
        self.enterContext(mock.patch("smsp.triton._autotuner.has_gpu", return_value=False))

    def test_with_no_gpu_it_reports_the_ranking(self):
        kernel = smsp.triton.autotune(configs=CONFIGS, key=["n"], top_k=2, arch="h100")(scale)
        with contextlib.redirect_stderr(io.StringIO()) as said:
            ranking = kernel[blocks](*scale_arguments())
        self.assertEqual([each.config.kwargs["BLOCK"] for each in ranking], [1024, 64, 32])
        self.assertEqual(ranking[0].microseconds,
                         predict(scale, blocks, *scale_arguments(), BLOCK=1024, num_warps=4, cold=True).microseconds)
        self.assertIs(kernel.best_config, CONFIGS[2])
        self.assertRegex(said.getvalue(), re.compile("did not run.*left out +BLOCK=16.*a block is too small", re.S))

    def test_a_key_is_ranked_and_printed_once(self):
        kernel = smsp.triton.autotune(configs=CONFIGS, key=["n"])(scale)
        with contextlib.redirect_stderr(io.StringIO()) as said:
            first, other, again = (kernel[blocks](*scale_arguments(n)) for n in (N, N // 2, N))
        self.assertIs(again, first)
        self.assertIsNot(other, first)
        self.assertEqual(said.getvalue().count("predicted us"), 2)

    def test_a_machine_with_a_gpu_finds_the_choice_in_tritons_cache(self):
        def tuner(**options):
            return smsp.triton.autotune(configs=CONFIGS, key=["n"], top_k=2, cache_results=True, **options)(scale)

        with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, TRITON_CACHE_DIR=cache):
            with contextlib.redirect_stderr(io.StringIO()):
                tuner()[blocks](*scale_arguments())
                self.assertEqual(len(list(Path(cache).glob("*/scale.autotune.json"))), 1)
                on_gpu = tuner(do_bench=lambda *args, **kwargs: self.fail("it was timed"))
                with mock.patch("smsp.triton._autotuner.has_gpu", return_value=True):
                    on_gpu[blocks](*scale_arguments())
        self.assertEqual(on_gpu.best_config.kwargs, {"BLOCK": 1024})

    def test_with_no_gpu_arrays_get_their_results(self):
        x, out = numpy.arange(64, dtype=numpy.float32), numpy.zeros(64, numpy.float32)
        with contextlib.redirect_stderr(io.StringIO()) as said:
            smsp.triton.autotune(configs=CONFIGS[:1], key=["n"])(scale)[blocks](x, out, 64, 1, 0.5)
        numpy.testing.assert_array_equal(out, x / 2)
        self.assertNotIn("did not run", said.getvalue())

    def test_a_pre_hook_shapes_each_configuration_and_one_that_does_not_fit_is_left_out(self):
        def shape_tiles(args):
            args["source"].block_shape = args["target"].block_shape = [args["ROWS"], 256]

        configs = [triton.Config({"ROWS": rows}, pre_hook=shape_tiles) for rows in (32, 512, 64)]
        ranking = smsp.triton.rank(copy_tiles, configs, lambda meta: (4096 // meta["ROWS"],), *tiles(1), cold=True,
                                   arch="h100")
        self.assertEqual({each.result.gpu.blocks for each in ranking}, {128, 64})
        for each in ranking:
            self.assertAlmostEqual(each.result.gpu.device_read_bytes / (4096 * 256 * 2), 1, delta=0.05)
        [left_out] = ranking.left_out
        self.assertEqual((left_out.config, left_out.can_run), (configs[1], False))
        self.assertRegex(left_out.reason, "bytes of shared memory, and h100 allows 232,448")

    def timed_on_a_gpu(self, arch):
        """The blocks that were timed in two calls, and the one that was launched. The GPU finds 64 fastest."""
        launched, timed = [], []

        def bench(call, quantiles):
            call()
            timed.append(launched[-1])
            return [abs(timed[-1] - 64)] * 3

        kernel = smsp.triton.autotune(configs=CONFIGS, key=["n"], top_k=2, arch=arch, do_bench=bench)(scale)
        with mock.patch("smsp.triton._autotuner.has_gpu", return_value=True):
            with mock.patch.object(scale, "run", lambda *args, **kwargs: launched.append(kwargs["BLOCK"])):
                for _ in range(2):
                    kernel[blocks](*scale_arguments())
        return timed, launched[-1]

    def test_with_a_gpu_only_the_best_are_timed_and_only_once(self):
        self.assertEqual(self.timed_on_a_gpu("h100"), ([1024, 64], 64))

    def test_on_a_gpu_that_is_not_modelled_all_are_timed(self):
        with self.assertWarnsRegex(UserWarning, "all configurations of scale are timed"):
            self.assertEqual(self.timed_on_a_gpu("NVIDIA Z9000"), ([32, 16, 1024, 64], 64))
