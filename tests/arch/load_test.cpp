#include "arch/load.hpp"

#include <fstream>

#include "arch/resources.hpp"
#include "arch/shipped.hpp"
#include "arch/yaml_file.hpp"
#include "catch.hpp"
#include "support/error.hpp"

namespace smsp {
namespace {

const std::string kHeader = "version: 1\ninherits: h100\nname: mine\n";

std::string refusal_of(const std::string& lines, const std::vector<Setting>& settings = {}) {
  try {
    parse_arch(kHeader + lines, "mine.yaml", settings);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

bool says(const std::string& message, std::initializer_list<std::string_view> parts) {
  UNSCOPED_INFO(message);
  return std::all_of(parts.begin(), parts.end(), [&](auto part) { return message.find(part) != std::string::npos; });
}

const OpcodeClass& class_for(const Arch& arch, const std::string& opcode, std::vector<std::string> modifiers = {}) {
  return *arch.class_of({.opcode = opcode, .modifiers = std::move(modifiers)});
}

TEST_CASE("The shipped architectures are their files, entry by entry") {
  REQUIRE(shipped_files().size() >= 7);
  for (const ShippedFile& shipped : shipped_files()) {
    const std::string path = SMSP_SOURCE_DIR "/arch/" + std::string(shipped.name) + ".yaml";
    INFO(path);
    std::ifstream stream(path);
    const std::vector<YamlEntry> written = read_yaml(std::string(std::istreambuf_iterator<char>(stream), {}), path);
    CHECK(std::ranges::equal(shipped.entries, written, [](const ShippedEntry& built, const YamlEntry& read) {
      return built.key == read.key && std::ranges::equal(built.items, read.items) && built.is_null == read.is_null &&
             built.line == read.where.line && built.column == read.where.column;
    }));
  }
}

TEST_CASE("A file changes only the values that it names") {
  const Arch arch = parse_arch(kHeader + "pipes:\n  alu: {lanes: 32}\n", "mine.yaml");
  CHECK(arch.name == "mine");
  CHECK(arch.interval(class_for(arch, "IADD3"), class_for(arch, "IADD3").pipes[0]) == 1);
  CHECK(arch.interval(class_for(arch, "DFMA"), class_for(arch, "DFMA").pipes[0]) == 2);
}

TEST_CASE("A setting goes over the file, and a null removes what is inherited") {
  CHECK(parse_arch(kHeader + "sms: 5\n", "mine.yaml", {{"sms", "7"}}).sms == 7);
  CHECK(parse_arch(kHeader + "classes: {redux: null}\n", "mine.yaml").class_of({.opcode = "REDUX"}) == nullptr);
}

TEST_CASE("A null may name what is not inherited, but not what no GPU has") {
  CHECK(refusal_of("fixed_clock_mhz: null\nclasses: {alu: {also: null}, convert_64: null}\n") == "accepted");
  CHECK(says(refusal_of("classes: {redx: null}\n"), {"mine.yaml:4", "classes.redx has no value"}));
  CHECK(says(refusal_of("sm:\n"), {"mine.yaml:4", "sm has no value"}));
}

TEST_CASE("A file's second pipe replaces the inherited one, in either form") {
  const Arch arch = parse_arch(kHeader + "classes: {fp64: {also: [alu]}, fp16: {blocks: {alu: 3}}}\n", "mine.yaml");
  CHECK(class_for(arch, "DFMA").also.size() == 1);
  CHECK(class_for(arch, "DFMA").blocks.empty());
  CHECK(class_for(arch, "HADD2").also.empty());
  CHECK(class_for(arch, "HADD2").blocks.at(0).cycles == 3);
  CHECK(says(refusal_of("classes: {imad: {also: [alu], blocks: {xu: 1}}}\n"), {"mine.yaml:4", "only one pipe"}));
}

TEST_CASE("A pipe that a file removes leaves the inherited classes, and takes those that have no other") {
  const Arch arch = parse_arch(kHeader + "pipes: {tensor: null, fmalite: null}\n", "mine.yaml");
  CHECK(arch.class_of({.opcode = "HMMA"}) == nullptr);
  CHECK(class_for(arch, "FFMA").pipes.size() == 1);
  CHECK(class_for(arch, "DFMA").blocks.empty());
  CHECK(says(refusal_of("pipes: {tensor: null}\nclasses: {alu: {pipes: [tensor]}}\n"), {"mine.yaml:5", "tensor"}));
}

TEST_CASE("The pattern with most modifiers decides the class, and a later class takes a pattern over") {
  const Arch arch = parse_arch(kHeader + "classes: {mine: {opcodes: [FFMA], pipes: [alu]}}\n", "mine.yaml");
  CHECK(class_for(arch, "IMAD", {"U32"}).name == "imad");
  CHECK(class_for(arch, "IMAD", {"WIDE", "U32"}).name == "imad_wide");
  CHECK(class_for(arch, "FFMA").name == "mine");
  CHECK(class_for(arch, "FADD").name == "fp32");
}

TEST_CASE("An unknown key is refused with its line and the nearest one") {
  CHECK(says(refusal_of("pipes:\n  alu: {lane: 32}\n"), {"mine.yaml:5", "pipes.alu.lane", "pipes.alu.lanes"}));
  CHECK(says(refusal_of("", {{"scheduler.polcy", "round_robin"}}), {"--set", "scheduler.policy"}));
}

TEST_CASE("An impossible value is refused with its line and what is possible") {
  CHECK(says(refusal_of("pipes: {alu: {lanes: 0}}\n"), {"mine.yaml:4", "from 1 to 1024"}));
  CHECK(says(refusal_of("pipes: {xu: {shared_by: 3}}\n"), {"mine.yaml:4", "must divide sub_partitions"}));
  CHECK(says(refusal_of("scheduler: {policy: fair}\n"), {"mine.yaml:4", "least_issued"}));
  CHECK(says(refusal_of("classes: {alu: {pipes: [aul]}}\n"), {"mine.yaml:4", "aul"}));
  CHECK(says(refusal_of("classes: {fp32: {also: [alu]}}\n"), {"mine.yaml:4", "one pipe"}));
  CHECK(says(refusal_of("registers: {freeze_after: 2}\n"), {"mine.yaml:4", "from 3 to 16"}));
  CHECK(says(refusal_of("sms: 1\nsms: 2\n"), {"mine.yaml:5", "twice"}));
}

TEST_CASE("A target names its GPU, and one that is not modelled says which are") {
  CHECK(load_arch("sm_90a").name == "h100");
  CHECK_THROWS_AS(load_arch("sm_52"), InputError);
}

TEST_CASE("Each pipe is a resource that can be lifted") {
  const Arch arch = load_arch("h100");
  const OpcodeClass& add = class_for(arch, "IADD3");
  CHECK(arch.interval(add, add.pipes[0]) == 2);
  CHECK(with_unlimited(arch, "pipe.alu").interval(add, add.pipes[0]) == 0);
  CHECK(with_unlimited(arch, "pipe.fp64").interval(add, add.pipes[0]) == 2);
  CHECK_THROWS_AS(with_unlimited(arch, "pipe.aul"), InputError);
}

}  // namespace
}  // namespace smsp
