// Architecture files as people save them.
#include "arch/load.hpp"
#include "samples.hpp"
#include "sass/input/scanner.hpp"

namespace smsp {
namespace {

const std::string kCleanArch =
    "# A wider one\ninherits: H100\nscheduler:\n  policy: Round_Robin\nclasses:\n  slow:\n    opcodes: [IMAD.HI, "
    "DMMA.16x8x4]\n    latency: 7\n";

std::string arch_refusal(const std::string& text) {
  try {
    parse_arch(text, "f");
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST_CASE("An architecture file as people save it is the same GPU as a clean one") {
  const std::vector<std::string> variants = {
      kCleanArch,
      replaced(kCleanArch, "\n", "\r\n"),
      replaced(kCleanArch, "\n", "\r"),
      replaced(kCleanArch, "\n", " \n\n"),
      replaced(kCleanArch, " ", "\u00a0"),
      replaced(kCleanArch, "  ", "\t"),
      "\ufeff" + kCleanArch,
      lower_case(kCleanArch),
      "My GPU:\nuser@host:~$ cat my.yaml\n" + kCleanArch,
      "this is what I tried: a slow multiply\n```yaml\n" + kCleanArch + "```\nAny idea?\n",
  };
  for (const std::string& variant : variants) {
    INFO(variant);
    const Arch arch = parse_arch(variant, "f");
    CHECK(arch.policy == SchedulerPolicy::round_robin);
    for (const Instruction& instruction :
         program_in("IMAD.HI R0, R1, R2, R4\nDMMA.16x8x4 R0, R8, R12, R0").instructions) {
      CHECK(arch.class_of(instruction)->latency == 7);
    }
  }
}

TEST_CASE("A mistyped first setting is not passed over as a title, and errors keep their line") {
  CHECK(mentions(arch_refusal("sms 4\ninherits: h100\n"), "f:2"));
  CHECK(mentions(arch_refusal("Sms: 4\ninherits: h100\n"), "f:1:1: unknown key Sms"));
  CHECK(mentions(arch_refusal("Title\n```\ninherits: h100\nsms: 0\n```\n"), "f:4:1: sms must be"));
  CHECK(mentions(arch_refusal("inherits: h100\npipes:\n  alu:\n\tlanes: 8\n    shared_by: 1\n"), "indent with spaces"));
}

TEST_CASE("A stray comma or a second document is refused") {
  const char* const text = GENERATE(",inherits: h100\n", "{inherits: h100}, sms: 1\n", "inherits: h100\n---\nsms: 1\n");
  CHECK(mentions(arch_refusal(text), "YAML"));
}

TEST_CASE("An opcode that an older GPU lacks is put down to the listing's target") {
  std::string message;
  try {
    check_opcodes(program_in(sample_text("horner.cuobjdump.sass")), load_arch("v100"));
  } catch (const InputError& error) {
    message = error.what();
  }
  CHECK(mentions(message, "v100 has no ULDC; this code was compiled for sm_90"));
}

}  // namespace
}  // namespace smsp
