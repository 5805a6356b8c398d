"""What PyTorch programs do with a GPU, each checked against the CPU. The times are those of an H100."""
import copy
import tempfile
import time
import unittest

import torch
import torch.distributed
import triton
import triton.language as tl
from torch import nn
from torch.testing import assert_close


def trained(model, inputs, labels):
    optimizer = torch.optim.SGD(model.parameters(), 0.1, momentum=0.9)
    for _ in range(2):
        optimizer.zero_grad()
        loss = nn.functional.cross_entropy(model(inputs), labels)
        loss.backward()
        optimizer.step()
    return loss.item()


@triton.autotune([triton.Config({"BLOCK": 32}, num_warps=1), triton.Config({"BLOCK": 1024})], key=["count"])
@triton.jit
def double(source, target, count, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(target + offsets, 2 * tl.load(source + offsets, offsets < count), offsets < count)


class PyTorch(unittest.TestCase):
    def setUp(self):
        torch.manual_seed(0)

    def test_a_model_learns_as_on_the_cpu(self):
        model = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Linear(8 * 6 * 6, 10))
        images, labels = torch.randn(4, 3, 8, 8), torch.randint(10, (4,))
        on_gpu = trained(copy.deepcopy(model).cuda(), images.cuda(), labels.cuda())
        self.assertAlmostEqual(on_gpu, trained(model, images, labels), delta=2e-3)

    def test_a_graph_is_replayed_on_new_inputs(self):
        given = torch.zeros(256, device="cuda")
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            result = given + given
        given.fill_(3)
        graph.replay()
        assert_close(result.cpu(), torch.full((256,), 6.0))

    def test_the_autotuner_prefers_the_faster_configuration(self):
        source = torch.arange(1 << 18, dtype=torch.float32)
        target = torch.empty_like(source, device="cuda")
        double[lambda meta: (len(source) // meta["BLOCK"],)](source.cuda(), target, len(source))
        assert_close(target.cpu(), 2 * source)
        self.assertEqual(double.best_config.kwargs["BLOCK"], 1024)

    def test_the_clock_of_python_shows_the_time_of_tensors_that_are_never_computed(self):
        weights = torch.zeros(1 << 29, device="cuda")
        torch.cuda.synchronize()
        start = time.perf_counter()
        with torch.cuda.nvtx.range("twenty sums"):
            for _ in range(20):
                weights.add_(weights)
        torch.cuda.synchronize()
        terabytes_a_second = 20 * 2 * weights.nbytes / (time.perf_counter() - start) / 1e12
        self.assertAlmostEqual(terabytes_a_second, 3.0, delta=0.5)

    def test_the_profiler_sees_the_operators(self):
        with torch.profiler.profile() as profile:
            torch.zeros(256, device="cuda")
        self.assertIn("aten::zeros", [event.key for event in profile.key_averages()])

    def test_a_collective_of_one_rank_gives_its_own_data(self):
        with tempfile.TemporaryDirectory() as folder:
            torch.distributed.init_process_group("nccl", f"file://{folder}/store", world_size=1, rank=0)
            gathered = torch.zeros(4, device="cuda")
            torch.distributed.all_gather_into_tensor(gathered, torch.arange(4.0).cuda())
            assert_close(gathered.cpu(), torch.arange(4.0))
            torch.distributed.destroy_process_group()
