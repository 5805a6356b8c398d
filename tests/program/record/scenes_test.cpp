// smsp capture on the programs of programs/scenes.cu. What holds in both modes is also tested on a GPU, if there is
// one.
#include <algorithm>
#include <csignal>
#include <set>

#include "program/record/captured.hpp"
#include "sass/isa/tensor_map.hpp"

namespace {

const std::string kScenes = SMSP_PROGRAM_DIR "/scenes ";
const std::string kAllContent = " --content-bytes 65536";
// The offsets of a Job's pointers.
constexpr std::size_t kIn = 8;
constexpr std::size_t kOut = 16;

std::vector<std::string> modes() {
  if (std::filesystem::exists("/dev/nvidiactl")) return {"--no-gpu", ""};
  return {"--no-gpu"};
}

std::size_t count_in(const std::string& text, const std::string& part) {
  std::size_t count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

TEST_CASE("Every form of launch is recorded with its shape, its parameters and its constants", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured forms(shell, GENERATE(from_range(modes())) + kAllContent, kScenes + "forms 7");
  CHECK(forms.reply.status == 7);
  CHECK(has(forms.reply.err, "Captured 5 launches of 3 kernels"));
  CHECK(has(forms.reply.err, "of its data; --no-content leaves the data out"));
  REQUIRE(forms.launches.size() == 5);
  auto launches = forms.launches;
  CHECK(launches[0]["kernel"] == "_Z4copy3Jobs");
  CHECK(launches[0]["grid"].dump() == "[3,2,1]");
  CHECK(launches[0]["block"].dump() == "[4,1,1]");
  CHECK(launches[0]["dynamic_shared_bytes"] == 512);
  CHECK(launches[0]["cooperative"] == false);
  CHECK(forms.parameters(0).front() == 'j');
  CHECK(forms.parameters(0).substr(24) == bytes_of<short>({5}));
  CHECK(forms.content(0, kIn) == bytes_of({1, 2, 3, 4}));
  CHECK(launches[1]["cooperative"] == true);
  CHECK(launches[2]["cluster"].dump() == "[4,1,1]");
  CHECK(launches[2]["programmatic"] == true);
  CHECK(launches[3]["cluster"].dump() == "[2,1,1]");
  CHECK(launches[3]["static_shared_bytes"] == 400);
  CHECK(launches[3]["shared_carveout_percent"] == 50);
  std::set<std::string> constants;
  for (const auto& constant : launches[4]["constants"]) constants.insert(forms.content(constant));
  CHECK(constants.contains(bytes_of({7, 8})));
  CHECK(constants.contains(bytes_of({300})));

  const Reply simulated = shell.run("smsp simulate out");
  CHECK(simulated.status == 0);
  CHECK(has(simulated.out, "us in 5 launches"));

  CHECK(launches[0]["code"] == launches[2]["code"]);
  const std::string listing = shell.read("out/" + launches[4]["code"].get<std::string>());
  CHECK(has(listing, ".text._Z4spinPf"));
  CHECK_FALSE(has(listing, "_Z4copy3Jobs"));
}

TEST_CASE("A graph's kernels are recorded each time that it is launched, as it then stands", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string mode = GENERATE(from_range(modes()));
  const Captured graph(shell, mode + kAllContent, kScenes + "graph");
  REQUIRE(graph.grids() == std::vector{7, 1, 2, 1, 2});
  CHECK(graph.content(3, kIn) == bytes_of({1, 2, 3, 4}));
  CHECK(graph.content(4, 0) == "unknown");
  CHECK(Captured(shell, mode, kScenes + "graph_update").grids() == std::vector{1, 2, 3});
}

TEST_CASE("Filters choose launches by range, by name and by count", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string mode = GENERATE(from_range(modes()));
  CHECK(Captured(shell, mode + " --profiler-range", kScenes + "ranges").grids() == std::vector{3, 4});
  CHECK(Captured(shell, mode + " --kernel 'copy(Job' --skip 3 --count 2", kScenes + "ranges").grids() ==
        std::vector{4, 5});
  CHECK(has(Captured(shell, mode + " --kernel gemm", kScenes + "ranges").reply.err,
            "--kernel chose none of the program's 7 launches"));
}

TEST_CASE("Threads and child processes are recorded, and so is what came before a crash", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string mode = GENERATE(from_range(modes()));
  const std::vector<int> threads = Captured(shell, mode, kScenes + "threads").grids();
  for (int blocks = 1; blocks <= 4; ++blocks) CHECK(std::ranges::count(threads, blocks) == 25);
  CHECK(Captured(shell, mode, kScenes + "children").grids() == std::vector{1, 2});
  const Captured dies(shell, mode + kAllContent, kScenes + "dies");
  CHECK(dies.reply.status == 128 + SIGABRT);
  CHECK(dies.content(0, kIn) == bytes_of({1, 2, 3, 4}));
}

TEST_CASE("--no-content keeps none of the program's data, not even that of the capture it replaces", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const std::string mode = GENERATE(from_range(modes()));
  CHECK(Captured(shell, mode + " --content-bytes 16", kScenes + "ranges").content(0, kIn) == bytes_of({1, 2, 3, 4}));
  shell.write("out/data/mine.bin", "the user's own");
  const Captured bare(shell, mode + " --no-content", kScenes + "ranges");
  CHECK(bare.buffer(0, kIn)["bytes"] == 16);
  CHECK_FALSE(has(bare.launches.dump(), "content"));
  CHECK(shell.run("ls out/data").out == "mine.bin\n");
}

TEST_CASE("Queries, refusals and tensor maps give what an H100 gives", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  CHECK(Captured(shell, "--no-gpu", kScenes + "queries").reply.out ==
        R"(sm_90, 132 SMs, 232448 of shared memory, 52428800 of L2
2048 threads
paired: 400 of shared memory, 128 threads, clusters of 2
properties: 32 65535 233472 32 1024 1
16 blocks with 0 bytes
5 blocks with 40000 bytes
66 clusters of 2
30 clusters of 4
15 clusters of 8
)");
  CHECK(has(Captured(shell, "--no-gpu --set sms=100", kScenes + "queries").reply.out, "100 SMs"));

  const Captured refusals(shell, "--no-gpu", kScenes + "refusals");
  CHECK(refusals.reply.out == R"(1025 threads: cudaErrorInvalidValue
past the launch bounds: cudaErrorInvalidValue
half a cluster: cudaErrorInvalidClusterSize
48 KiB and a byte: cudaErrorInvalidValue
allowing 227 KiB and a byte: cudaErrorInvalidValue
227 KiB when allowed: cudaSuccess
a memset past the end: cudaErrorInvalidValue
a terabyte: cudaErrorMemoryAllocation
a cooperative grid that does not fit: cudaErrorCooperativeLaunchTooLarge
)");
  CHECK(refusals.launches.size() == 1);
  CHECK(has(refusals.reply.err, "A GPU would refuse this launch of paired(int*): its grid is not a whole number"));

  const Captured mapped(shell, GENERATE(from_range(modes())), kScenes + "tensor_map");
  CHECK(mapped.reply.out == "1\n0\n");
  smsp::TensorMap::Words words{};
  const std::size_t offset = mapped.parameters(0).size() - sizeof words;  // padding aligns it in the constant bank
  mapped.parameters(0).copy(reinterpret_cast<char*>(words.data()), sizeof words, offset);
  const smsp::TensorMap map = smsp::TensorMap::decode(words).value();
  CHECK(map.dimensions[0] == 500);
  CHECK(map.strides[1] == 1024);
  CHECK(map.box_bytes() == 64 * 32 * 2);
  CHECK(mapped.buffer(0, offset)["bytes"] == 300 * 1024);
}

TEST_CASE("With no values, what the host wrote is known until a kernel may have written over it", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run(shell, "--no-gpu --no-values" + kAllContent, kScenes + "contents");
  REQUIRE(run.launches.size() == 6);
  CHECK(run.content(0, kOut) == bytes_of({0, 0, 0, 0}));
  CHECK(run.content(1, kOut) == "unknown");
  CHECK(run.content(1, kIn) == bytes_of({1, 2, 3, 4}));
  CHECK(run.content(2, kOut) == std::string(16, 1));
  CHECK(run.content(3, kOut) == bytes_of({1, 2, 3, 4}));
  CHECK(run.content(5, kIn) == "unknown");  // written through a pointer that was loaded from memory
  CHECK(run.reply.err.starts_with("input ends with 4\nsmsp: Kernels compute nothing"));
  CHECK(count_in(run.reply.err, "Kernels compute nothing") == 1);
}

TEST_CASE("With no GPU, a kernel's __device__ and __managed__ variables are among its buffers", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run(shell, "--no-gpu --no-values" + kAllContent, kScenes + "variables");
  std::set<std::string> contents;
  for (const auto& buffer : run.launches.at(0)["buffers"]) contents.insert(run.content(buffer));
  CHECK(contents == std::set{bytes_of({77}), bytes_of({5})});
  CHECK(has(run.reply.err, "Kernels compute nothing"));
}

TEST_CASE("With no GPU, a program may allocate and set more memory than the machine has", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run(shell, "--no-gpu", kScenes + "huge");
  CHECK(run.reply.out == "-1\n");
  CHECK(run.buffer(0, kIn)["bytes"] == std::uint64_t{75} << 30);
}

TEST_CASE("What cannot work with no GPU is named, with the way out", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured lacking(shell, "--no-gpu", kScenes + "unsupported");
  CHECK(lacking.reply.status == 2);
  CHECK(has(lacking.reply.err, "scenes calls cudaIpcGetMemHandle, which smsp lacks without a GPU"));
  CHECK(lacking.launches.size() == 1);

  const Reply linked = Captured(shell, "--no-gpu", SMSP_PROGRAM_DIR "/scenes_static forms").reply;
  CHECK(linked.status == 2);
  CHECK(has(linked.err, "scenes_static holds a static CUDA runtime"));
  CHECK(has(linked.err, "-cudart shared"));

  CHECK(has(Captured(shell, "--no-gpu --arch a100", kScenes + "forms").reply.err,
            "its code is for sm_90, which does not run on sm_80"));
}

TEST_CASE("A signal to stop reaches the program, and the capture is still saved", "[toolkit]") {
  const Shell shell;
  if (lacks_tools(shell)) return;
  const Captured run(shell, "--no-gpu", "sh -c '" + kScenes + "ranges; kill -TERM $PPID; exec sleep 100'");
  CHECK(run.reply.status == 128 + SIGTERM);
  CHECK(run.launches.size() == 7);
}
