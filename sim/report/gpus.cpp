#include "report/gpus.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "arch/cards.hpp"
#include "arch/load.hpp"
#include "support/text.hpp"

namespace smsp {
namespace {

/// The newest generation first, and in each the card that its target stands for.
std::vector<Arch> shipped_gpus() {
  std::vector<Arch> gpus;
  for (const std::string& name : shipped_cards()) gpus.push_back(load_arch(name));
  std::ranges::sort(gpus, {}, [](const Arch& gpu) {
    const std::string& target = gpu.targets.front();
    return std::tuple(-target_number(target), gpu.name != card_for_target(target), gpu.name);
  });
  return gpus;
}

std::string basis_of(const Arch& gpu) {
  if (gpu.measured) return "measured";
  return load_arch(gpu.targets.front()).measured ? "measured SM" : "published";
}

}  // namespace

Document report_of_gpus() {
  using Kind = Column::Kind;
  Table table{{{"--arch", Kind::label},
               {"card", Kind::text},
               {"target", Kind::label},
               {"SMs"},
               {"MHz"},
               {"basis", Kind::label}}};
  for (const Arch& gpu : shipped_gpus()) {
    table.add(
        {gpu.name, gpu.description, gpu.targets.front(), grouped(gpu.sms), grouped(gpu.clock_mhz), basis_of(gpu)});
  }
  Document document;
  document.heading("GPUs");
  document.add(std::move(table));
  document.heading("How far each can be trusted");
  document.item("measured: held to measurements of that card; smsp validate gives the error.");
  document.item("measured SM: it has a measured card's SM, and its clocks and memory are published figures.");
  document.item("published: NVIDIA's and others' figures, and the compiler's stall counts. No card was measured.");
  document.say("--arch also takes the names that people say, such as 4090 or H100-SXM. A target picks its first card.");
  return document;
}

std::string json_of_gpus() {
  auto gpus = nlohmann::ordered_json::array();
  for (const Arch& gpu : shipped_gpus()) {
    gpus.push_back({{"name", gpu.name},
                    {"description", gpu.description},
                    {"targets", gpu.targets},
                    {"sms", gpu.sms},
                    {"clock_mhz", gpu.clock_mhz},
                    {"basis", basis_of(gpu)}});
  }
  return nlohmann::ordered_json{{"schema", 1}, {"gpus", gpus}}.dump(2) + '\n';
}

}  // namespace smsp
