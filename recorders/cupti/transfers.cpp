#include "cupti/transfers.hpp"

#include <string>

namespace smsp::record {
namespace {

std::string side_at(const Driver& driver, std::uint64_t address) {
  auto type = CU_MEMORYTYPE_DEVICE;
  if (address != Transfer::kArray &&
      driver.cuPointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) != CUDA_SUCCESS) {
    return "pageable";
  }
  return type == CU_MEMORYTYPE_HOST ? "pinned" : "device";
}

}  // namespace

nlohmann::json to_json(const Driver& driver, const Transfer& transfer) {
  nlohmann::json keys = {{"bytes", transfer.bytes}};
  const auto add_end = [&](const char* side_key, const char* address_key, std::uint64_t address) {
    const std::string side = side_at(driver, address);
    if (transfer.source) keys[side_key] = side;
    if (side == "device" && address != Transfer::kArray) keys[address_key] = address;
  };
  add_end("to", "destination", transfer.destination);
  if (transfer.source) add_end("from", "source", *transfer.source);
  return keys;
}

}  // namespace smsp::record
