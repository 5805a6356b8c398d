"""The package, as a user calls it. The command that comes with it gives the expected values."""
import array
import ctypes
import html
import inspect
import json
import os
import pickle
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
import smsp

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ROOT / "tests/timing/chip/data/kernels.sm_90.sass"
CHAIN = ROOT / "traces/add_chain.trace"
ROW_SUMS = ROOT / "examples/row_sums.sass"
ROW_SUMS_PADDED = ROOT / "examples/row_sums_padded.sass"

# It counts down from the 32-bit word that its first parameter points to.
COUNTDOWN = """
    .target sm_90
    /*0000*/ LDC.64 R2, c[0x0][0x210]
    /*0010*/ LDG.E R0, [R2.64]
    /*0020*/ IADD3 R0, R0, -0x1, RZ
    /*0030*/ ISETP.GT.AND P0, PT, R0, RZ, PT
    /*0040*/ @P0 BRA 0x20
    /*0050*/ EXIT
"""


def command(*words):
    return subprocess.check_output([sys.executable, "-m", "smsp", *map(str, words)], encoding="utf-8")


def command_json(*words):
    return json.loads(command(*words, "--json"))


def iterations(kernel, *args, **keywords):
    return (smsp.simulate(kernel, grid=1, block=32, args=args, **keywords).instructions - 3) / 3


class SameAsTheCommand(unittest.TestCase):
    def test_loop(self):
        result = smsp.simulate(smsp.load(CHAIN), warps=2, explain=True, listing=True, timeline=range(5, 15))
        words = ["simulate", CHAIN, "--warps", 2, "--explain", "--listing", "--timeline", "--window", "5..14"]
        self.assertEqual(result.to_dict(), command_json(*words))
        self.assertEqual(str(result), command(*words))

    def test_launch(self):
        result = smsp.simulate(ROW_SUMS, grid=(2, 3), block=256, smem=4096, args=[smsp.ptr(4096), smsp.ptr(), 64],
                               cold=True, arch="sm_90", settings={"pipes.alu.lanes": 32})
        self.assertEqual(result.to_dict(), command_json(
            "simulate", ROW_SUMS, "--grid", "2,3", "--block", 256, "--smem", 4096, "--arg", "ptr=4096", "--arg", "ptr",
            "--arg", "u32=64", "--cold", "--arch", "sm_90", "--set", "pipes.alu.lanes=32"))

    def test_tensor_map(self):
        result = smsp.simulate(smsp.load(KERNELS, "load_box"), grid=8, block=32, smem=17000,
                               args=[smsp.tensor_map("f32", (64, 512), (64, 64)), 16384, 64])
        self.assertEqual(result.to_dict(), command_json(
            "simulate", KERNELS, "--kernel", "load_box", "--grid", 8, "--block", 32, "--smem", 17000,
            "--arg", "tensormap=f32:64x512:64x64", "--arg", "i32=16384", "--arg", "i32=64"))

    def test_kernels_side_by_side(self):
        chain = smsp.load(CHAIN)
        self.assertEqual(smsp.simulate(chain, beside=(chain, {"warps": 3})).to_dict(),
                         command_json("simulate", CHAIN, "--with", CHAIN, "--warps", 3))

    def test_compare(self):
        comparison = smsp.compare(ROW_SUMS, smsp.load(ROW_SUMS_PADDED), block=256, args=[smsp.ptr(), smsp.ptr(), 64])
        self.assertEqual(comparison.to_dict(), command_json(
            "compare", ROW_SUMS, ROW_SUMS_PADDED, "--block", 256, "--arg", "ptr", "--arg", "ptr", "--arg", "i32=64"))
        self.assertGreater(comparison.before.cycles, 2 * comparison.after.cycles)
        self.assertIn(comparison.after.verdict[:20], str(comparison.after))

    def test_sweep(self):
        sweep = smsp.sweep(smsp.load(CHAIN), warps=range(1, 4), settings={"pipes.alu.lanes": [16, 32]})
        self.assertEqual(sweep.to_dict(), command_json("sweep", CHAIN, "--warps", "1..3", "--set",
                                                       "pipes.alu.lanes=16,32"))
        self.assertEqual([point.warps for point in sweep.points], [1, 2, 3] * 2)

    def test_sweep_of_launches(self):
        sweep = smsp.sweep(ROW_SUMS, blocks=[64, (128, 1)], threads=1024, args=[smsp.ptr(), smsp.ptr(), 8])
        self.assertEqual(sweep.to_dict(), command_json("sweep", ROW_SUMS, "--block", "64/128,1", "--threads", 1024,
                                                       "--arg", "ptr", "--arg", "ptr", "--arg", "i32=8"))

    def test_sweep_refuses_bad_lists(self):
        for lists in ({"settings": {"sms": []}}, {"blocks": [-32]}, {"blocks": [0]}, {"warps": [1.5]}):
            with self.assertRaises(smsp.InputError):
                smsp.sweep(ROW_SUMS, **lists)

    def test_page(self):
        result = smsp.simulate(CHAIN)
        self.assertEqual(result.to_html(), command("simulate", CHAIN, "--html", "-"))
        self.assertEqual(html.unescape(re.search('srcdoc="([^"]*)"', result._repr_html_())[1]), result.to_html())


class Loading(unittest.TestCase):
    def test_path_text_and_bytes_agree(self):
        sources = [ROW_SUMS, str(ROW_SUMS), ROW_SUMS.read_text(), ROW_SUMS.read_bytes()]
        self.assertEqual(len({str(smsp.simulate(smsp.load(source))) for source in sources}), 1)
        self.assertEqual(smsp.simulate("FADD R0, R0, R1;").kernels[0].cycles_per_iteration, 4)

    def test_two_texts_are_told_apart(self):
        self.assertEqual(smsp.compare("FADD R0, R0, R1;\nFADD R0, R0, R1;", "FADD R0, R0, R1;\n").speedup, 2)

    def test_what_a_binary_states(self):
        kernel = smsp.load(KERNELS, kernel="load_box")
        self.assertEqual((kernel.name, kernel.target, kernel.parameter_bytes), ("load_box", "sm_90", [128, 4, 4]))

    def test_the_gpu_of_loading_is_the_default(self):
        kernel = smsp.load(CHAIN, arch="a100")
        self.assertEqual([smsp.simulate(kernel).arch, smsp.simulate(kernel, arch="h100").arch], ["a100", "h100"])

    def test_a_changed_architecture_file_is_read_again(self):
        kernel = smsp.load(CHAIN)
        with tempfile.TemporaryDirectory() as folder:
            for name in ("one", "two"):
                Path(folder, "gpu.yaml").write_text(f"version: 1\ninherits: h100\nname: {name}\n")
                self.assertEqual(smsp.simulate(kernel, arch=Path(folder, "gpu.yaml")).arch, name)

    @unittest.skipUnless(shutil.which("nvcc") and shutil.which("nvdisasm"), "needs the CUDA Toolkit")
    def test_source_as_text_and_a_cubin_as_bytes(self):
        source = ROOT / "tests/sass/input/data/horner.cu"
        with tempfile.NamedTemporaryFile() as cubin:
            subprocess.check_call(["nvcc", "-arch=sm_90", "-cubin", source, "-o", cubin.name])
            self.assertEqual(smsp.load(Path(cubin.name).read_bytes()).parameter_bytes, [8, 4])
        self.assertEqual(smsp.load(source.read_text(), form="cuda").parameter_bytes, [8, 4])

    def test_a_capture_has_its_library_calls_and_warns_of_unknown_keys(self):
        call = {"name": "gemm", "library": "cuBLAS", "measured_microseconds": 4.5, "bufers": []}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "capture.json").write_text(json.dumps({"version": 1, "launches": [], "library_calls": [call]}))
            capture = smsp.load(folder)
        with self.assertWarnsRegex(UserWarning, "did you mean buffers"):
            result = smsp.simulate(capture)
        self.assertEqual((result.microseconds, result.library_microseconds), (4.5, 4.5))
        self.assertEqual((result.library_calls[0].library, result.library_calls[0].origin), ("cuBLAS", "measured"))
        with self.assertWarnsRegex(UserWarning, "did you mean buffers"):
            self.assertEqual(smsp.compare(capture, capture).speedup, 1)

    def test_a_capture_needs_its_files_no_more(self):
        def launch(code, count):
            return {"kernel": "uneven", "code": code, "grid": [2, 1, 1], "block": [32, 1, 1],
                    "parameters": numpy.array([0, 0x7f00, count, 0], "<u4").tobytes().hex()}

        with tempfile.TemporaryDirectory() as folder:
            shutil.copy(KERNELS, Path(folder, "kernels.sass"))
            Path(folder, "broken.sass").write_text("")
            launches = [launch("kernels.sass", 100), launch("broken.sass", 1), launch("kernels.sass", 900)]
            Path(folder, "capture.json").write_text(json.dumps({"version": 1, "launches": launches}))
            capture = smsp.load(folder)
        with self.assertWarnsRegex(UserWarning, "a launch is missing.*broken.sass"):
            result = smsp.simulate(capture)
        short, failed, long = result.launches
        self.assertIsInstance(failed, smsp.InputError)
        self.assertEqual(Path(failed.file).name, "broken.sass")
        self.assertAlmostEqual(result.microseconds, short.microseconds + long.microseconds)
        self.assertEqual(str(smsp.simulate(capture, launch=2)), str(long))
        self.assertIn("uneven", long.to_html())
        self.assertIn("uneven", result.to_html())
        with self.assertWarnsRegex(UserWarning, "a launch is missing"):
            self.assertGreater(smsp.compare(capture, (capture, {"arch": "h100-pcie"})).after.microseconds,
                               result.microseconds)
        self.assertEqual(str(pickle.loads(pickle.dumps(result)).launches[0]), str(short))


class Arguments(unittest.TestCase):
    def test_a_buffer_has_known_content(self):
        kernel = smsp.load(COUNTDOWN)
        for buffer in (numpy.array([70, 1], numpy.int32), numpy.array(70, numpy.int32), array.array("i", [70]),
                       (70).to_bytes(4, "little"), (ctypes.c_int * 1)(70)):
            with self.subTest(type(buffer)):
                self.assertEqual(iterations(kernel, buffer), 70)

    def test_a_large_array_is_copied_only_if_its_data_can_decide_the_time(self):
        script = f"""if True:
            import numpy, smsp
            tile, sums = numpy.empty(1 << 30, numpy.uint8), numpy.empty(32)
            smsp.simulate({str(ROW_SUMS)!r}, grid=1, block=32, args=[tile, sums, 64])
            print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])"""
        self.assertLess(1024 * int(subprocess.check_output([sys.executable, "-c", script])), 1 << 29)
        self.assertEqual(iterations(COUNTDOWN, numpy.full(1 << 23, 7, numpy.int32)), 7)

    def test_a_transposed_array_is_read_as_it_lies(self):
        second = smsp.load(COUNTDOWN.replace("[R2.64]", "[R2.64+0x4]"))
        self.assertEqual(iterations(second, numpy.array([[1, 20], [30, 1]], numpy.int32).T), 20)

    def test_a_guess_is_corrected_by_its_own_address(self):
        kernel = smsp.load(COUNTDOWN)
        [guess] = [each for each in smsp.simulate(kernel, block=32, args=[smsp.ptr()]).guesses if "address" in each]
        self.assertEqual(iterations(kernel, smsp.ptr(), trips={guess.address: 33}), 33)
        self.assertEqual(iterations(kernel, smsp.ptr(), trips={int(guess.address, 16): 34}), 34)

    def test_numbers_with_types_of_their_own(self):
        kernel = smsp.load(KERNELS, "uneven")
        counts = {smsp.simulate(kernel, grid=1, block=32, args=[smsp.ptr(), count, False]).instructions
                  for count in (40, numpy.int32(40), ctypes.c_uint(40), smsp.struct(b"\x28\0\0\0"), 40 * 2.0 ** -149)}
        self.assertEqual(len(counts), 1)

    def test_a_plain_number_takes_the_size_of_its_parameter(self):
        kernel = smsp.load(KERNELS, "copy")
        none, zero, table = (smsp.simulate(kernel, grid=1, block=32, args=[smsp.ptr(), smsp.ptr(), last]).stalls
                             for last in (None, 0, smsp.ptr()))
        self.assertEqual(none, zero)
        self.assertNotEqual(none, table)

    def test_bad_ones_are_named(self):
        kernel = smsp.load(KERNELS, "uneven")
        for bad, cause in [("3", "cannot take a str"), ([3], "cannot take a list"), (1 << 64, "64 bits"),
                           (1 << 32, "4 bytes"), (numpy.arange(8)[::2], "gaps"), (numpy.ones(2, ">i4"), "endian")]:
            with self.subTest(cause), self.assertRaisesRegex(smsp.InputError, f"argument 2: .*{cause}"):
                smsp.simulate(kernel, block=32, args=[smsp.ptr(), bad, 0])
        with self.assertRaisesRegex(smsp.InputError, "parameter 2 of uneven has 4 bytes"):
            smsp.simulate(kernel, block=32, args=[smsp.ptr(), numpy.int64(3), 0])


class Results(unittest.TestCase):
    def test_keys_are_attributes(self):
        result = smsp.simulate(CHAIN)
        data = result.to_dict()
        self.assertEqual(result.pipes.alu.utilization, data["pipes"]["alu"]["utilization"])
        self.assertEqual(dict(result.stalls), data["stalls"])
        self.assertEqual((result.gpu, result.limits, result.kernels[0].occupancy), (None, [], None))
        self.assertRaises(AttributeError, lambda: result.microsecond)
        data["kernels"].clear()
        self.assertEqual(len(result.kernels), 1)

    def test_a_type_checker_knows_every_key_and_keyword(self):
        launch = smsp.simulate(ROW_SUMS, block=32, args=[smsp.ptr(), smsp.ptr(), 64], explain=True, listing=True)
        loops = smsp.simulate(CHAIN, beside=smsp.load(CHAIN), explain=True, phases=2)
        for fields in (launch, launch.gpu, launch.kernels[0], loops, loops.kernels[0]):
            declared = {name for kind in type(fields).__mro__ for name in inspect.get_annotations(kind)}
            self.assertEqual(set(fields) - declared, set())
        self.assertEqual(list(inspect.signature(smsp._studies._of_both_sides).parameters),
                         list(inspect.signature(smsp.simulate).parameters)[1:])

    def test_they_can_go_to_another_process(self):
        result = smsp.simulate(CHAIN)
        copy = pickle.loads(pickle.dumps(result))
        self.assertEqual((copy.to_dict(), str(copy)), (result.to_dict(), str(result)))


class Errors(unittest.TestCase):
    def test_an_error_has_its_place(self):
        with self.assertRaises(smsp.InputError) as caught:
            smsp.simulate("FADD R0, R0, R1;\nFADDD R0, R0, R1;\n")
        for error in (caught.exception, pickle.loads(pickle.dumps(caught.exception))):
            self.assertEqual((error.file, error.line), ("<text>", 2))
            self.assertTrue(error.message.startswith("unknown opcode FADDD"))
            self.assertTrue(str(error).startswith("<text>:2:"))

    def test_a_missing_file(self):
        with self.assertRaises(smsp.InputError) as caught:
            smsp.load("nowhere.sass")
        self.assertEqual((caught.exception.file, caught.exception.line), ("nowhere.sass", None))

    def test_a_bad_keyword_is_named(self):
        for name, value in [("block", -1), ("block", 1.5), ("block", ()), ("block", (1, 1, 1, 1)), ("warps", "two"),
                            ("warps", 0), ("phases", 0), ("access", {0: "strided"}), ("trips", {"zz": 1})]:
            with self.subTest(name=name, value=value), self.assertRaisesRegex(smsp.InputError, name):
                smsp.simulate(ROW_SUMS, **{name: value})
        with self.assertRaisesRegex(TypeError, "blok"):
            smsp.compare(CHAIN, CHAIN, blok=32)


class Threads(unittest.TestCase):
    def test_threads_share_a_kernel(self):
        kernel = smsp.load(KERNELS, "uneven")

        def run(count):
            return smsp.simulate(kernel, grid=2, block=64, args=[smsp.ptr(), count, 1]).to_dict()

        with ThreadPoolExecutor(4) as pool:
            self.assertEqual(list(pool.map(run, range(16))), list(map(run, range(16))))

    def test_a_forked_child_runs_without_the_threads_of_its_parent(self):
        def sweep():
            return smsp.sweep(CHAIN, warps=range(1, 9)).to_dict()

        expected = sweep()
        if (child := os.fork()) == 0:
            signal.alarm(60)
            os._exit(sweep() != expected)
        self.assertEqual(os.waitpid(child, 0)[1], 0)

    def test_another_thread_runs_meanwhile_and_ctrl_c_stops_the_run(self):
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        kernel = smsp.load(CHAIN)
        for study in (smsp.simulate, lambda *args, **keywords: smsp.sweep(*args, warps=[1, 2, 3], **keywords)):
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
                study(kernel, iterations=10 ** 12, fast_forward=False, max_instructions=2 ** 60)
        self.assertGreater(smsp.simulate(kernel).cycles, 0)


class Pages(unittest.TestCase):
    def test_the_examples_print_what_their_comments_say(self):
        for page in ("README.md", "docs/python.md"):
            blocks = re.findall(r"```python\n(import smsp\n.*?)```", (ROOT / page).read_text(), re.DOTALL)
            self.assertTrue(blocks, page)
            for block in blocks:
                printed = subprocess.check_output([sys.executable, "-c", block], cwd=ROOT, encoding="utf-8")
                comments = re.findall(r"^print.*?(?:  # (.*))?$", block, re.MULTILINE)
                for line, comment in zip(printed.splitlines(), comments, strict=True):
                    self.assertEqual(line, comment or line)
