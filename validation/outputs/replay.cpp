// Computes each launch of h100.jsonl on its seeded inputs, and compares what it writes with what the GPU wrote.
// validation/laboratory/outputs.py has the same arithmetic.
//
//   output_replay VALIDATION_FOLDER UNPACKED_LISTINGS [REGEX]
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <cmath>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>
#include <utility>

#include "arch/load.hpp"
#include "exec/compute/compute.hpp"
#include "exec/values/formats.hpp"
#include "exec/values/vector_width.hpp"
#include "sass/input/read.hpp"

namespace smsp {
namespace {

using exec::Word;
using nlohmann::json;
using Words = std::vector<Word>;

constexpr Word kPeriod = 300'007;
constexpr int kMapAlignment = 64;
constexpr std::size_t kSums = 16;

Word mix(Word x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

Word bell_shaped(Word bits) {
  return std::bit_cast<Word>(static_cast<float>((bits & 0xffff) + (bits >> 16)) / 32768 - 2);
}

Words seeded(const std::string& kind, Word index, std::size_t bytes) {
  Words words(bytes / sizeof(Word));
  if (kind == "zeros") return words;
  const auto period = std::span(words).first(std::min<std::size_t>(words.size(), kPeriod));
  for (Word at = 0; at < period.size(); ++at) period[at] = mix(at + 1 + index * kPeriod);
  const auto change = [&](auto to) { std::ranges::transform(period, period.begin(), to); };
  if (kind == "ptr") change([](Word bits) { return (bits & 0x007e86fe) | 0x3f003800; });
  if (kind == "normal") change(bell_shaped);
  if (kind == "bf16") change([](Word bits) { return bell_shaped(bits) >> 16 | (bell_shaped(mix(bits)) & 0xffff0000); });
  for (std::size_t at = kPeriod; at < words.size(); ++at) words[at] = words[at - kPeriod];
  return words;
}

std::string checksum(const Words& words) {
  std::uint64_t sum = 0;
  for (std::size_t at = 0; at < words.size(); ++at) sum += words[at] * (2 * at + 1);
  return fmt::format("{:016x}", sum * 0x9e3779b97f4a7c15U);
}

/// The size of the difference between the two sides' numbers over that of the GPU's, as the signed sums estimate it.
double relative_error(const Words& words, const Words& before, const std::string& numbers, const json& theirs) {
  std::array<double, kSums> sums{};
  const Word parts = numbers == "f32" ? 1 : 2;
  const exec::FloatFormat format = numbers == "f16" ? exec::kFp16 : exec::kBf16;
  for (Word at = 0; at < words.size(); ++at) {
    for (Word part = 0; part < parts && words[at] != before[at]; ++part) {
      double number = parts == 1 ? exec::to_single(words[at]) : format.decode(words[at] >> 16 * part);
      if (!std::isfinite(number)) number = std::isnan(number) ? 3 : std::copysign(5, number);
      const Word seed = mix(2 * at + part);
      sums[seed % kSums] += seed >> 31 != 0 ? -number : number;
    }
  }
  double squares = 0;
  for (std::size_t sum = 0; sum < kSums; ++sum) squares += std::pow(sums[sum] - theirs.at(sum + 1).get<double>(), 2);
  return std::sqrt(squares) / theirs.at(0).get<double>();
}

Dim3 dim3_of(const json& sizes) { return {sizes.at(0), sizes.at(1), sizes.at(2)}; }

class Replay {
 public:
  Replay(const json& stored, Program program)
      : stored_(stored), arch_(load_arch(program.target)), kernel_(std::move(program), arch_) {
    launch_ = {.grid = dim3_of(stored.at("grid")),
               .block = dim3_of(stored.at("block")),
               .shared_bytes = std::max(stored.at("shared_bytes").get<int>(), kernel_.program.shared_bytes.value_or(0)),
               .cooperative = stored.at("cooperative")};
    if (!kernel_.program.registers) launch_.registers = stored.at("registers");
    if (!stored.at("cluster").is_null()) launch_.cluster = dim3_of(stored.at("cluster"));
    for (const json& argument : stored.at("arguments")) add_argument(argument);
  }

  /// Returns the largest relative error of its buffers. It is infinite where the bits should be the same, and are not.
  double run() {
    const exec::Computed computed = exec::compute(kernel_, launch_, arch_, device_);
    double worst = 0;
    Word index = 0;
    for (const json& argument : stored_.at("arguments")) {
      if (!argument.contains("buffer")) continue;
      const bool is_written = std::ranges::count(computed.written, device_.allocations[index].address) > 0;
      if (is_written || argument.contains("checksum")) worst = std::max(worst, error_of(argument, index));
      ++index;
    }
    return worst;
  }

 private:
  void add_argument(const json& argument) {
    std::string bytes = boost::algorithm::unhex(argument.value("hex", std::string(2 * sizeof(std::uint64_t), '0')));
    if (argument.contains("buffer")) {
      const std::uint64_t address = argument.at("address");
      Words& words = buffers_.emplace_back(seeded(argument.at("buffer"), buffers_.size(), argument.at("bytes")));
      device_.allocations.push_back({address, argument.at("bytes"), reinterpret_cast<std::byte*>(words.data())});
      std::memcpy(bytes.data(), &address, sizeof address);
    }
    const auto size = static_cast<int>(bytes.size());
    launch_.arguments.push_back({.kind = Argument::Kind::opaque,
                                 .bytes = size,
                                 .alignment = std::min(size, kMapAlignment),
                                 .content = std::make_shared<const std::string>(bytes)});
  }

  [[nodiscard]] double error_of(const json& argument, Word index) const {
    const Words& words = buffers_[index];
    if (argument.value("checksum", "") == checksum(words)) return 0;
    const Words before = seeded(argument.at("buffer"), index, argument.at("bytes"));
    if (argument.contains("sums")) return relative_error(words, before, argument.at("numbers"), argument.at("sums"));
    return !argument.contains("checksum") && words == before ? 0 : HUGE_VAL;
  }

  const json& stored_;
  Arch arch_;
  CompiledKernel kernel_;
  Launch launch_;
  exec::Device device_;
  std::vector<Words> buffers_;
};

double tolerance_of(const json& stored) {
  // The tensor core cuts each sum off where smsp rounds it, which adds up over 170,000 MMAs on one accumulator.
  if (stored.at("kernel") == "hmma_one_chain") return 2e-2;
  // It keeps only about 14 bits of a sum of FP8 products.
  if (stored.at("kernel") == "wgmma_fp8_n128") return 3e-3;
  // Results of 16 bits differ by a whole last place wherever their sums round the other way.
  const auto is_narrow = [](const json& argument) { return argument.value("numbers", "f32") != "f32"; };
  return std::any_of(stored.at("arguments").begin(), stored.at("arguments").end(), is_narrow) ? 3e-4 : 1e-5;
}

double error_in_narrow_vectors(const json& stored, const Program& program) {
  const exec::VectorWidth widest = std::exchange(exec::vector_width, exec::VectorWidth::baseline);
  const double error = Replay(stored, program).run();
  exec::vector_width = widest;
  return error;
}

/// Returns false if the launch gives other values. Code for an older target may lack the kernel.
bool check(const json& stored, const std::string& file, int& runs) try {
  const std::string name = stored.at("kernel");
  if (std::ifstream text(file); std::string(std::istreambuf_iterator<char>(text), {}).find(name) == std::string::npos) {
    if (text.is_open() && file.find("sm_90") == std::string::npos && file.find("h100") == std::string::npos)
      return true;
  }
  const Program program = read_file(file, {.kernel = name}).kernels.front().program;
  const double error = Replay(stored, program).run();
  ++runs;
  if (file.ends_with("sm_90a.sass") && error != error_in_narrow_vectors(stored, program)) {
    fmt::print("{}: the values depend on the width of vectors\n", stored.at("id").get<std::string>());
    return false;
  }
  if (error > 0)
    fmt::print("{:.1e}  {}  {}\n", error, stored.at("id").get<std::string>(), file.substr(file.rfind('/') + 1));
  return error <= tolerance_of(stored);
} catch (const InputError& error) {
  fmt::print("{}: {}\n", stored.at("id").get<std::string>(), error.what());
  return false;
}

int replay_all(const std::string& validation, const std::string& listings, const std::regex& wanted) {
  int runs = 0;
  int failures = 0;
  std::ifstream store(validation + "/outputs/h100.jsonl");
  for (std::string line; std::getline(store, line);) {
    const json stored = json::parse(line);
    for (const std::string listing : stored.at("listings")) {
      if (!std::regex_search(stored.at("id").get<std::string>() + " " + listing, wanted)) continue;
      const std::string& folder = listing.starts_with("h100/") ? validation : listings;
      failures += check(stored, fmt::format("{}/{}", folder, listing), runs) ? 0 : 1;
    }
  }
  fmt::print("{} launches ran, and {} gave wrong values. The others that are not listed gave the same bits.\n", runs,
             failures);
  return runs > 0 && failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace smsp

int main(int count, char** words) try {
  if (count < 3) throw std::runtime_error("usage: output_replay VALIDATION_FOLDER UNPACKED_LISTINGS [REGEX]");
  return smsp::replay_all(words[1], words[2], std::regex(count > 3 ? words[3] : ""));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
