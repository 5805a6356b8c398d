#include "sass/isa/opcodes.hpp"

#include "arch/cards.hpp"
#include "arch/load.hpp"
#include "catch.hpp"

namespace smsp {
namespace {

TEST_CASE("Branches, calls and returns jump, and what only names a place or ends the warp does not") {
  for (const char* opcode : {"BRA", "JMP", "BRX", "BRXU", "JMX", "JMXU", "CALL", "CAL", "RET"}) {
    CHECK(traits_of(opcode).jumps());
  }
  for (const char* opcode : {"EXIT", "BSSY", "BSYNC", "LEPC", "FFMA", "UNHEARD_OF"}) {
    CHECK_FALSE(traits_of(opcode).jumps());
  }
}

TEST_CASE("The opcodes' traits agree with the roles that each shipped GPU gives them") {
  for (const std::string& target : modelled_targets()) {
    const Arch arch = load_arch(target);
    for (const std::string& opcode : arch.opcodes()) {
      const OpcodeClass* const opcode_class = arch.class_of({.opcode = opcode});
      if (opcode_class == nullptr) continue;
      INFO(target << " " << opcode);
      const OpcodeTraits& traits = traits_of(opcode);
      const Role role = opcode_class->role;
      if (traits.transfer != Transfer::none) CHECK(role == Role::branch);
      if (is_global_access(role)) CHECK(traits.space != AddressSpace::none);
      CHECK(is_shared_access(role) == (traits.space == AddressSpace::shared));
      CHECK((role == Role::wgmma) == (traits.mma == Mma::warpgroup));
    }
  }
}

}  // namespace
}  // namespace smsp
