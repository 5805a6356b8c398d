// When the virtual device computes a launch, and what it then gives.
#include "program/device/context.hpp"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <numeric>

#include "arch/load.hpp"
#include "catch.hpp"
#include "sass/input/read.hpp"

namespace {

using namespace smsp;
using device::MemoryKind;
using Numbers = std::vector<int>;

/// The program is this process.
struct OwnHost final : device::Host {
  void read(std::uint64_t address, std::span<std::byte> to) override {
    std::memcpy(to.data(), std::bit_cast<const void*>(address), to.size());
  }
  void write(std::uint64_t address, std::span<const std::byte> from) override {
    std::memcpy(std::bit_cast<void*>(address), from.data(), from.size());
  }
  void print(std::string_view /*text*/, bool /*is_error*/) override {}
  void tell(const std::string& sentence) override { told += sentence; }
  void progress(std::uint64_t /*done*/, std::uint64_t /*blocks*/) override {}
  bool has_room_for(std::uint64_t /*bytes*/) override { return true; }
  std::string keep(std::string_view bytes) override { return std::string(bytes); }
  device::LaunchKind kind_of(const device::Call& call) override {
    const std::string& parameters = *call.launch.arguments.front().content;
    std::vector<std::uint64_t> pointers(2);
    std::memcpy(pointers.data(), parameters.data(), 16);
    return {fmt::format("{} {} {}", fmt::ptr(call.kernel), call.launch.grid->size(), parameters.substr(16)), pointers};
  }

  std::string told;
};

const Arch& h100() {
  static const Arch kArch = load_arch("h100");
  return kArch;
}

/// R2 and R4 point to the thread's element of the first two parameters, and R8 has the third.
device::Kernel kernel_with(const std::string& body) {
  const std::string text = R"(S2R R0, SR_TID.X
S2R R1, SR_CTAID.X
IMAD R0, R1, 0x20, R0
LDC.64 R2, c[0x0][0x210]
LDC.64 R4, c[0x0][0x218]
LDC R8, c[0x0][0x220]
IMAD.WIDE R2, R0, 0x4, R2
IMAD.WIDE R4, R0, 0x4, R4
)" + body + "\nEXIT\n";
  const auto code = std::make_shared<const CompiledKernel>(
      read_text(text, "k.sass", {.form = "listing"}).kernels.front().program, h100());
  return {.name = "k", .code = code, .reach = device::reach_of(*code)};
}

class Gpu {
 public:
  explicit Gpu(device::Values values = device::Values::on_demand)
      : context(h100(), host, {.values = values, .content_bytes = 1 << 20, .spare_bytes = 1 << 20}) {}

  std::uint64_t allocate(std::size_t words, MemoryKind kind = MemoryKind::device) {
    return context.memory().allocate(words * sizeof(int), kind);
  }
  void put(std::uint64_t to, const Numbers& numbers) {
    context.memory().copy(to, std::bit_cast<std::uint64_t>(numbers.data()), numbers.size() * sizeof(int));
    context.end_call();
  }
  std::uint64_t filled(std::size_t words, int value) {
    const std::uint64_t address = allocate(words);
    put(address, Numbers(words, value));
    return address;
  }
  int get(std::uint64_t from) {
    int number = 0;
    context.memory().copy(std::bit_cast<std::uint64_t>(&number), from, sizeof number);
    context.end_call();
    return number;
  }

  device::TimedInputs launch(const device::Kernel& kernel, std::uint64_t to, std::uint64_t from, int number,
                             std::uint32_t threads = 32) {
    const std::array<std::uint64_t, 3> words = {to, from, static_cast<std::uint64_t>(number)};
    const auto parameters = std::make_shared<const std::string>(reinterpret_cast<const char*>(words.data()), 20);
    const Argument area{.kind = Argument::Kind::parameter_area, .bytes = 20, .content = parameters};
    device::TimedInputs inputs =
        context.launch(kernel, module_, {.grid = Dim3{threads / 32}, .block = {32}, .arguments = {area}}, true);
    context.end_call();
    return inputs;
  }
  [[nodiscard]] std::uint64_t computed() const { return context.counts().computed; }

  /// to = from + number
  const device::Kernel add = kernel_with("LDG.E R6, [R4.64]\nIADD3 R6, R6, R8, RZ\nSTG.E [R2.64], R6");
  /// to = from + number, counted up one by one
  const device::Kernel count = kernel_with(
      "LDG.E R6, [R4.64]\n.L_1:\nIADD3 R8, R8, 0x1, RZ\nIADD3 R6, R6, -0x1, RZ\nISETP.GT.AND P0, PT, R6, RZ, PT\n"
      "@P0 BRA `(.L_1)\nSTG.E [R2.64], R8");
  /// *from[0] = number
  const device::Kernel through_table = kernel_with("LDC.64 R4, c[0x0][0x218]\nLDG.E.64 R6, [R4.64]\nSTG.E [R6.64], R8");

  OwnHost host;

 private:
  device::Module module_;

 public:
  device::Context context;
};

std::optional<int> first_known_at(const device::TimedInputs& inputs, std::uint64_t address) {
  for (const device::TimedBuffer& buffer : inputs.buffers) {
    if (!contains(buffer.range, address) || !buffer.file) continue;
    int number = 0;
    std::memcpy(&number, buffer.file->data() + (address - buffer.range.lower()), sizeof number);
    return number;
  }
  return std::nullopt;
}

constexpr std::uint32_t kMany = 1 << 18;

}  // namespace

TEST_CASE("Only the launches that the host's read depends on are computed") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(32, 1);
  const std::uint64_t first = gpu.allocate(32);
  const std::uint64_t second = gpu.allocate(32);
  gpu.launch(gpu.add, first, in, 10);
  gpu.launch(gpu.add, gpu.allocate(32), first, 5);
  gpu.launch(gpu.add, second, first, 100);
  gpu.context.synchronise();
  CHECK(gpu.get(in) == 1);
  CHECK(gpu.computed() == 0);
  CHECK(gpu.get(second) == 111);
  CHECK(gpu.computed() == 2);
}

TEST_CASE("A queued launch keeps its inputs across copies, memsets, frees and later launches") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(32, 1);
  std::vector<std::uint64_t> outs;
  const auto launch = [&] { gpu.launch(gpu.add, outs.emplace_back(gpu.allocate(32)), in, 10); };
  launch();
  gpu.put(in, {2});
  launch();
  gpu.launch(gpu.add, in, in, 1);
  launch();
  gpu.context.memory().fill(in, {}, 4);
  launch();
  gpu.context.memory().release(in);
  CHECK(gpu.get(outs[2]) == 13);
  CHECK(gpu.get(outs[3]) == 10);
  CHECK(gpu.get(outs[3] + 4) == 12);
  CHECK(gpu.get(outs[1]) == 12);
  CHECK(gpu.get(outs[1] + 4) == 11);
  CHECK(gpu.get(outs[0]) == 11);
}

TEST_CASE("A copy on the device computes nothing, and keeps what its source held then") {
  Gpu gpu;
  const std::uint64_t out = gpu.filled(32, 1);
  const std::uint64_t copy = gpu.allocate(64);
  gpu.launch(gpu.add, out, out, 1);
  gpu.context.memory().copy(copy + 8, out + 4, 16);
  gpu.launch(gpu.add, out, out, 1);
  CHECK(gpu.computed() == 0);
  CHECK(gpu.get(out) == 3);
  CHECK(gpu.get(copy + 8) == 2);
  CHECK(gpu.get(copy + 24) == 0);
}

TEST_CASE("Repeats cost one launch, whether the host checks before or after them, unless they add up") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(32, 1);
  const std::uint64_t out = gpu.allocate(32);
  const bool checks_each = GENERATE(false, true);
  for (int repeat = 0; repeat < 100; ++repeat) {
    gpu.put(in, Numbers(32, 1));
    gpu.launch(gpu.add, out, in, 5);
    if (checks_each) REQUIRE(gpu.get(out) == 6);
  }
  CHECK(gpu.get(out) == 6);
  CHECK(gpu.computed() == 1);
  for (int repeat = 0; repeat < 100; ++repeat) gpu.launch(gpu.add, out, out, 1);
  CHECK(gpu.get(out) == 106);
}

TEST_CASE("What a copy, a memset or another launch overwrites is never computed, and what it leaves is") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(128, 1);
  const std::uint64_t out = gpu.allocate(128);
  gpu.launch(gpu.add, out, in, 1, 128);
  gpu.context.memory().fill(out, {}, 512);
  CHECK(gpu.get(out) == 0);
  gpu.launch(gpu.add, out, in, 2, 128);
  gpu.launch(gpu.add, out, in, 3, 128);
  gpu.launch(gpu.add, out, in, 4, 64);
  CHECK(gpu.get(out) == 5);
  CHECK(gpu.computed() == 1);
  CHECK(gpu.get(out + 256) == 4);
  CHECK(gpu.computed() == 2);
}

TEST_CASE("Launches that overwrite nearly all of an allocation do not wait for each other") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(kMany, 1);
  const std::uint64_t out = gpu.allocate(kMany + 256);
  for (int repeat = 1; repeat <= 10; ++repeat) gpu.launch(gpu.add, out, in, repeat, kMany);
  CHECK(gpu.get(out) == 11);
  CHECK(gpu.computed() == 1);
}

TEST_CASE("Arrays that share an allocation do not wait for each other") {
  Gpu gpu;
  const std::uint64_t pool = gpu.allocate(3 * kMany);
  const std::uint64_t bounds = pool + 8 * kMany;
  gpu.put(bounds, Numbers(32, 7));
  gpu.launch(gpu.add, pool, pool + 4 * kMany, 1, kMany);
  gpu.launch(gpu.add, bounds + 512, bounds, 2);
  CHECK(gpu.get(bounds) == 7);
  CHECK(gpu.get(bounds + 512) == 9);
  CHECK(gpu.computed() == 1);
  CHECK(gpu.get(pool + 4 * (kMany - 1)) == 1);
  CHECK(gpu.get(pool + 4 * kMany) == 0);
}

TEST_CASE("Timing gets the trip counts that a kernel wrote, and no data that decides nothing") {
  Gpu gpu;
  const std::uint64_t bounds = gpu.allocate(32);
  const std::uint64_t out = gpu.allocate(32);
  const std::uint64_t in = gpu.filled(32, 1);
  CHECK_FALSE(first_known_at(gpu.launch(gpu.add, bounds, in, 40), in));
  gpu.launch(gpu.add, out, in, 3);
  const device::TimedInputs inputs = gpu.launch(gpu.count, out, bounds, 0);
  CHECK(first_known_at(inputs, bounds) == 41);
  CHECK(inputs.buffers.size() == 2);
  CHECK(gpu.computed() == 1);
}

TEST_CASE("Timing computes no large product of matrices, and still gets the arrays beside its results") {
  constexpr std::uint32_t kThreads = 1 << 28;
  Gpu gpu;
  device::Kernel product = gpu.add;
  product.multiplies_matrices = true;
  const std::uint64_t results = gpu.allocate(kThreads + 32);
  const std::uint64_t trips = results + kThreads * sizeof(int);
  gpu.put(trips, Numbers(32, 7));
  gpu.launch(product, results, gpu.allocate(kThreads), 3, kThreads);
  CHECK(first_known_at(gpu.launch(gpu.count, gpu.allocate(32), trips, 0), trips) == 7);
  CHECK_FALSE(first_known_at(gpu.launch(gpu.count, gpu.allocate(32), results, 0), results));
  CHECK(gpu.computed() == 0);
}

TEST_CASE("A round of launches that timing needs is computed only until its data repeats") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(32, 1);
  const std::uint64_t bounds = gpu.allocate(32);
  const std::uint64_t out = gpu.allocate(32);
  for (int round = 0; round < 50; ++round) {
    gpu.launch(gpu.count, bounds, in, 1);
    REQUIRE(first_known_at(gpu.launch(gpu.count, bounds, bounds, 10), bounds) == 2);
    REQUIRE(first_known_at(gpu.launch(gpu.count, out, bounds, 0), bounds) == 12);
  }
  CHECK(gpu.computed() <= 4);
  CHECK(gpu.get(out) == 12);
}

TEST_CASE("Timing takes dear data that keeps coming out the same to stay so, and notices a change") {
  device::RecurringData data(100);
  data.note_computed(1, "a", 60);
  CHECK_FALSE(data.take_as_before(1));
  data.note_computed(1, "a", 40);
  CHECK_FALSE(data.take_as_before(1));
  const auto spared = [&] {
    int launches = 0;
    while (data.take_as_before(1) == "a") ++launches;
    return launches;
  };
  data.note_computed(1, "a", 1);
  CHECK_FALSE(data.take_as_before(2));
  CHECK(spared() == 4);
  data.note_computed(1, "a", 1);
  CHECK(spared() == 20);
  data.note_computed(1, "b", 1000);
  CHECK_FALSE(data.take_as_before(1));
}

TEST_CASE("A large number in a union with a pointer does not make a launch wait for all others") {
  Gpu gpu;
  const device::Kernel seeded = kernel_with(
      "ISETP.NE.AND P0, PT, R8, RZ, PT\nLDC.64 R4, c[0x0][0x218]\n@P0 LDG.E R4, [R4.64]\nSTG.E [R2.64], R4");
  const std::uint64_t out = gpu.allocate(1 << 28);
  gpu.launch(gpu.add, gpu.allocate(32), gpu.filled(32, 1), 1);
  gpu.launch(seeded, out, 0x3d0000000007, 0);
  CHECK(gpu.get(out) == 7);
  CHECK(gpu.computed() == 1);
}

TEST_CASE("Memory that launches were computed on is no reason to compute more of them") {
  Gpu gpu;
  const std::uint64_t pool = gpu.allocate(2 * kMany);
  const std::uint64_t copy = gpu.allocate(32);
  gpu.launch(gpu.count, pool, pool + 512, 1);
  gpu.context.memory().copy(copy, pool, 128);
  gpu.launch(gpu.count, pool, pool + 512, 2);
  CHECK(gpu.get(copy) == 2);
  CHECK(gpu.computed() == 1);
}

TEST_CASE("A pointer is found in a table of any size, and only its allocation waits for the launch") {
  Gpu gpu;
  const std::uint64_t target = gpu.filled(1, 1);
  const std::uint64_t other = gpu.filled(1, 2);
  const std::uint64_t table = gpu.allocate(kMany);
  const std::uint64_t entry = table + 4 * kMany - 8;
  gpu.context.memory().copy(entry, std::bit_cast<std::uint64_t>(&target), 4);
  gpu.context.memory().copy(entry + 4, std::bit_cast<std::uint64_t>(&target) + 4, 4);
  gpu.launch(gpu.through_table, 0, entry, 100);
  CHECK(gpu.get(other) == 2);
  CHECK(gpu.computed() == 0);
  CHECK(gpu.get(target) == 100);
}

TEST_CASE("A launch that may write anywhere leaves a variable alone until somebody has had its address") {
  Gpu gpu;
  const std::uint64_t variable = gpu.filled(1, 1);
  gpu.context.memory().find(variable)->is_hidden = true;
  const bool is_revealed = GENERATE(false, true);
  if (is_revealed) gpu.context.memory().reveal(variable);
  const device::Kernel calling = kernel_with("ISETP.NE.AND P0, PT, R8, RZ, PT\n@P0 CALL.ABS.NOINC R4");
  gpu.launch(calling, gpu.allocate(32), 0, 0);
  CHECK(gpu.get(variable) == 1);
  CHECK(gpu.computed() == (is_revealed ? 1 : 0));
}

TEST_CASE("Memory that the host can see is settled when it waits, and a launch that only reads it still waits") {
  Gpu gpu;
  Numbers seen(64, 1);
  const auto in = std::bit_cast<std::uint64_t>(seen.data());
  gpu.context.memory().adopt(in, 128);
  gpu.context.memory().adopt(in + 128, 128);
  const std::uint64_t out = gpu.allocate(32);
  gpu.launch(gpu.add, out, in, 10);
  gpu.context.synchronise();
  CHECK(gpu.computed() == 0);
  seen[0] = 2;
  gpu.launch(gpu.add, in + 128, in, 5);
  gpu.context.synchronise();
  CHECK(seen[32] == 7);
  CHECK(gpu.get(out) == 11);
}

TEST_CASE("Launches are computed once the inputs that they keep would take much memory") {
  Gpu gpu;
  const std::uint64_t in = gpu.allocate(kMany / 4);
  std::vector<std::uint64_t> outs;
  for (int round = 0; round < 20; ++round) {
    gpu.put(in, Numbers(kMany / 4, round));
    gpu.launch(gpu.add, outs.emplace_back(gpu.allocate(32)), in, 1);
  }
  // Each input has 256 KiB. One is the allocation's own, and four more fit in what is spare.
  CHECK(gpu.computed() == 15);
  for (int round = 0; round < 20; ++round) CHECK(gpu.get(outs[round]) == round + 1);
}

TEST_CASE("A long chain of launches is computed, and another dropped, without recursion") {
  Gpu gpu;
  const std::uint64_t read = gpu.filled(32, 0);
  const std::uint64_t dropped = gpu.filled(32, 0);
  for (int repeat = 0; repeat < 2'000; ++repeat) gpu.launch(gpu.add, read, read, 1);
  for (int repeat = 0; repeat < 100'000; ++repeat) gpu.launch(gpu.add, dropped, dropped, 1);
  gpu.context.memory().release(dropped);
  CHECK(gpu.get(read) == 2'000);
}

TEST_CASE("An overrun faults when its launch is computed, and a freed or wild pointer when the host waits") {
  Gpu gpu;
  const std::uint64_t in = gpu.filled(64, 1);
  const std::uint64_t out = gpu.allocate(32);
  SECTION("overrun") {
    gpu.launch(gpu.add, out, in, 1, 64);
    gpu.context.synchronise();
    CHECK_THROWS_AS(gpu.get(out), exec::KernelFault);
  }
  SECTION("freed") {
    gpu.context.memory().release(in);
    CHECK(gpu.allocate(64) != in);
    gpu.launch(gpu.add, out, in, 1);
    CHECK_THROWS_AS(gpu.context.synchronise(), exec::KernelFault);
    CHECK_THROWS_AS(gpu.get(in), device::Refused);
  }
  SECTION("wild") {
    gpu.launch(gpu.add, GENERATE_COPY(std::uint64_t{0}, std::bit_cast<std::uint64_t>(&h100())), in, 1);
    CHECK_THROWS_AS(gpu.context.synchronise(), exec::KernelFault);
  }
}

TEST_CASE("A freed pointer that no thread stores through is no fault") {
  Gpu gpu;
  const device::Kernel guarded =
      kernel_with("ISETP.NE.AND P0, PT, R8, RZ, PT\n@P0 STG.E [R4.64], R8\nSTG.E [R2.64], R0");
  const std::uint64_t out = gpu.allocate(32);
  const std::uint64_t freed = gpu.allocate(32);
  gpu.context.memory().release(freed);
  gpu.launch(guarded, out, freed, 0);
  gpu.context.synchronise();
  CHECK(gpu.get(out + 12) == 3);
}

TEST_CASE("A launch on more memory than the machine has takes only the pages that it writes") {
  Gpu gpu;
  constexpr std::uint64_t kCount = std::uint64_t{25} << 30;
  const std::uint64_t all = gpu.allocate(kCount);
  gpu.context.memory().fill(all, std::byte{0xff}, 4 * kCount);
  gpu.launch(gpu.count, all + 2 * kCount, gpu.filled(32, 3), 0);
  CHECK(gpu.get(all + 2 * kCount) == 3);
  CHECK(gpu.get(all + 4 * kCount - 4) == -1);
}

TEST_CASE("With all values every launch is computed, and with none its results are stale and the user is told") {
  Gpu all(device::Values::all);
  all.launch(all.add, all.allocate(32), all.filled(32, 1), 1);
  all.context.synchronise();
  CHECK(all.computed() == 1);

  Gpu none(device::Values::none);
  const std::uint64_t in = none.filled(32, 3);
  const std::uint64_t out = none.filled(32, 9);
  CHECK(first_known_at(none.launch(none.count, out, in, 1), in) == 3);
  CHECK_FALSE(first_known_at(none.launch(none.count, none.allocate(32), out, 1), out));
  CHECK(none.get(in) == 3);
  CHECK(none.host.told.empty());
  CHECK(none.get(out) == 9);
  CHECK(none.host.told.starts_with("Kernels compute nothing"));
}
