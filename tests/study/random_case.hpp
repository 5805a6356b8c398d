// Seeded random programs and architectures, for the tests of properties.
#pragma once

#include <fmt/core.h>

#include <array>
#include <random>

#include "study/options/request.hpp"
#include "study/requests.hpp"
#include "study/scenario/scenario.hpp"
#include "support/text.hpp"

namespace smsp {

// {0} to {2} are any registers, and {3} to {5} even ones.
inline constexpr auto kInstructionShapes = std::to_array<std::string_view>({
    "FFMA R{0}, R{1}, R{2}, R{3}",
    "FFMA R{0}, R{1}.reuse, R{2}, R{0}",
    "FADD R{0}, R{1}, R{2}",
    "FMUL R{0}, R{0}, R{1}",
    "IADD R{0}, R{1}, R{2}",
    "IMAD R{0}, R{1}, R{2}, R{3}",
    "MOV R{0}, R{1}",
    "ISETP.GE.AND P0, PT, R{1}, R{2}, PT",
    "@P0 FADD R{0}, R{1}, R{2}",
    "DFMA R{3}, R{4}, R{5}, R{3}",
    "MUFU.RCP R{0}, R{1}",
    "LDS R{0}, [R{1}]",
    "STS [R{1}], R{0}",
    "LDG.E R{0}, [R{4}]",
    "ST.E [R{4}], R{0}",
    "S2R R{0}, SR_TID.X",
    "BAR.SYNC 0x0",
    "NOP",
});

inline constexpr auto kHopperShapes = std::to_array<std::string_view>({
    "IMAD.WIDE R{3}, R{1}, R{2}, R{4}",
    "HFMA2 R{0}, R{1}, R{2}, R{0}",
    "HFMA2.MMA R{0}, R{1}, R{2}, R{0}",
    "HMMA.16816.F32 R12, R{3}, R{4}, R12",
    "UIADD3 UR4, UR4, 0x1, URZ",
    "F2F.F64.F32 R{3}, R{1}",
    "SHFL.BFLY PT, R{0}, R{1}, 0x1, 0x1f",
    "LDS.128 R16, [R{1}]",
    "LDC R{0}, c[0x3][R{1}]",
    "ATOMG.E.ADD PT, R{0}, [R{4}.64], R{1}",
    "LDGSTS.E.128 [R{1}], [R{4}.64]",
    "NANOSLEEP 0x1",
});

inline constexpr auto kWarpgroupShapes = std::to_array<std::string_view>({
    "HGMMA.64x64x16.F32 R24, gdesc[UR4], R24",
    "HGMMA.64x8x16.F32 R24, gdesc[UR4], R24, gsb0",
    "HGMMA.64x40x16.F32 R24, R16, gdesc[UR4], R24, gsb0",
    "WARPGROUP.ARRIVE",
    "WARPGROUP.DEPBAR.LE gsb0, 0x1",
    "LDS.128 R16, [R{1}]",
});

// In a launch, R60 is a global address and R62 a shared one. The other registers hold what nobody knows.
inline constexpr auto kLaunchShapes = std::to_array<std::string_view>({
    "LDG.E R{0}, [R60.64]",
    "LDG.E.STRONG.GPU R{0}, [R60.64+0x100]",
    "STG.E [R60.64], R{0}",
    "LDS R{0}, [R62]",
    "STS [R62], R{0}",
    "LDGSTS.E [R62], [R60.64]",
    "LDGSTS.E [R62], [R60.64]\nLDGDEPBAR\nDEPBAR.LE SB0, 0x1",
    "LDGSTS.E [R62], [R60.64]\nARRIVES.LDGSTSBAR.64 [UR11]",
    "@P3 SYNCS.ARRIVE.TRANS64.RED.A0TR RZ, [UR11], R63\n@P3 UBLKCP.S.G [UR10], [UR12], UR14",
    "MEMBAR.SC.GPU",
    "BAR.SYNC 0x0",
    "FFMA R{0}, R{1}, c[0x3][0x40], R{0}",
    "NANOSLEEP 0x40",
});

/// The engine's output is the same everywhere, unlike that of the standard distributions.
class RandomCase {
 public:
  explicit RandomCase(int seed) : engine_(seed) {}

  /// Mixes wgmma into what follows, on the H100.
  RandomCase& with_warpgroups() {
    warpgroups_ = true;
    return *this;
  }

  Request request(int kernels) {
    arch_ = one_of({"h100", "h100", "h100", "h100", "a100", "ga102", "t4", "v100", "k20"});
    if (warpgroups_) arch_ = "h100";
    std::string trace = ".trace 1\n";
    for (int kernel = 0; kernel < kernels; ++kernel) {
      trace += fmt::format(".kernel k{}\n", kernel);
      trace += ".warps " + std::to_string(1 + below(4)) + "\n";
      trace += ".iterations " + std::to_string(10 + below(30)) + "\n";
      trace += ".memory " + one_of({"l1", "l2", "device"}) + "\n";
      trace += ".conflicts " + one_of({"1", "2", "8"}) + "\n";
      coded_ = below(3) == 0;
      trace += code(2);
    }
    return with_settings(request_for_text(trace));
  }

  /// A grid whose blocks run one loop, in which their threads may meet at an mbarrier.
  Request launch(int iterations) {
    arch_ = "h100";
    const auto threads = static_cast<std::uint32_t>(32 * (1 + below(8)));
    constexpr std::uint32_t kArrivalsEnd = 1 << 20;
    std::string sass = fmt::format("UMOV UR8, {:#x}\n", 2 * (kArrivalsEnd - threads));
    sass += "S2R R59, SR_TID.X\nIMAD R62, R59, " + one_of({"0x4", "0x8", "0x20"}) + R"(, RZ
      LDC.64 R60, c[0x0][0x210]
      ULDC.64 UR12, c[0x0][0x210]
      IMAD.WIDE R60, R62, 0x1, R60
      ISETP.EQ.AND P3, PT, R59, RZ, PT
      UMOV UR10, 0x400
      UMOV UR11, 0x3000
      UMOV UR14, 0x20
      MOV R63, 0x200
      MOV R57, RZ
      MOV R58, RZ
      UMOV UR9, URZ
      @P3 SYNCS.EXCH.64 URZ, [UR11], UR8
      BAR.SYNC 0x0
      again:
    )";
    for (auto lines = 1 + below(5); lines > 0; --lines) {
      sass += below(2) == 0 ? filled(kLaunchShapes[below(kLaunchShapes.size())]) : instruction_without_address();
    }
    // Warps that meet at an mbarrier are executed together, and none of their iterations is skipped.
    if (below(4) == 0)
      sass += R"(
      SYNCS.ARRIVE.TRANS64.A1T0 RZ, [UR11], RZ
      retry: SYNCS.PHASECHK.TRANS64.TRYWAIT P2, [UR11], R57
      @!P2 BRA retry
      LOP3.LUT R57, R57, 0x80000000, RZ, 0x3c, !PT
    )";
    sass += fmt::format("IADD3 R58, R58, 0x1, RZ\nISETP.LT.AND P4, PT, R58, {:#x}, PT\n@P4 BRA again\n", iterations);
    sass += one_of({"EXIT\n", "NANOSLEEP 0x400\nEXIT\n"});
    Request made{.kernels = {{.file = "test.sass", .text = sass}}};
    KernelRequest& kernel = made.kernels.front();
    kernel.block = {threads};
    kernel.grid = {static_cast<std::uint32_t>(1 + below(3) * 132)};
    kernel.shared_bytes = below(2) == 0 ? 16'000 : 100'000;
    kernel.arguments = {"ptr"};
    return with_settings(made);
  }

 private:
  Request with_settings(Request made) {
    made.arch = arch_;
    change(made, "scheduler.policy", {"greedy_round_robin", "greedy_oldest", "greedy_youngest", "round_robin"});
    change(made, "scheduler.issue_width", {"1", "2"});
    change(made, "registers.read_ports", {"1", "2"});
    if (made.arch == "h100") {
      change(made, "pipes.alu.lanes", {"4", "8", "32"});
      change(made, "pipes.fp64.shared_by", {"2", "4"});
      change(made, "registers.banks", {"1", "4"});
      change(made, "classes.fp32.latency", {"2", "7"});
    }
    return made;
  }

  std::size_t below(std::size_t bound) { return engine_() % bound; }

  std::string one_of(std::initializer_list<const char*> choices) { return choices.begin()[below(choices.size())]; }

  void change(Request& request, const std::string& key, std::initializer_list<const char*> values) {
    if (below(3) == 0) request.settings.push_back(key + "=" + one_of(values));
  }

  std::string filled(std::string_view shape) {
    const std::array r = {below(12), below(12), below(12), 2 * below(6), 2 * below(6), 2 * below(6)};
    return fmt::format(fmt::runtime(shape), r[0], r[1], r[2], r[3], r[4], r[5]) + "\n";
  }

  /// Any stall count is legal: the model times wrong code as the hardware would.
  std::string instruction() {
    auto shape = kInstructionShapes[below(below(2) == 0 ? 7 : kInstructionShapes.size())];
    if (arch_ == "h100" && below(4) == 0) shape = kHopperShapes[below(kHopperShapes.size())];
    if (warpgroups_ && below(2) == 0) shape = kWarpgroupShapes[below(kWarpgroupShapes.size())];
    const auto yield = one_of({"-", "-", "Y"});
    const std::string control = coded_ ? fmt::format("[B------:R-:W-:{}:S0{}] ", yield, 1 + below(6)) : "";
    return control + filled(shape);
  }

  std::string instruction_without_address() {
    std::string text = instruction();
    while (text.find("[R") != std::string::npos) text = instruction();
    return text;
  }

  std::string code(int depth) {
    std::string text;
    for (auto lines = 1 + below(6); lines > 0; --lines) {
      if (depth == 0 || below(6) > 0) {
        text += instruction();
        continue;
      }
      text += fmt::format(".repeat {}\n", 1 + below(5));
      text += code(depth - 1) + ".end\n";
    }
    return text + (below(4) == 0 ? "@P1 BRA\n" : "");
  }

  std::mt19937 engine_;
  std::string arch_;
  bool coded_ = false;
  bool warpgroups_ = false;
};

inline std::string describe_case(const Request& request) {
  return fmt::format("{} {}\n{}", request.arch.value_or(""), joined(request.settings, " "), *request.kernels[0].text);
}

inline Scenario scenario_of(const Request& request) {
  const Query query = query_of(request);
  return make_scenario(read_sources(query), query);
}

}  // namespace smsp
