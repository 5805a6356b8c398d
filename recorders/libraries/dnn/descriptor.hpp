// A descriptor of cuDNN's graph API. All types are the same here: attributes by their names.
#pragma once

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "libraries/dnn/handle.hpp"

namespace smsp::libraries {

struct Descriptor {
  static constexpr int kBadHandle = CUDNN_STATUS_BAD_PARAM;
  using Name = cudnnBackendAttributeName_t;
  using Parts = std::vector<std::shared_ptr<const Descriptor>>;

  struct Attribute {
    cudnnBackendAttributeType_t type = CUDNN_TYPE_INT64;
    std::vector<std::string> elements;  ///< the bytes of each
    Parts parts;                        ///< in their place, as they were when they were set
  };

  [[nodiscard]] bool has(Name name) const { return attributes.contains(name); }

  // These fail if the attribute was not set.
  [[nodiscard]] const Attribute& at(Name name) const;
  [[nodiscard]] const Descriptor& part(Name name) const;
  /// Of whole numbers, enumerators, flags or pointers.
  [[nodiscard]] Sizes all(Name name) const;
  [[nodiscard]] std::int64_t one(Name name) const;

  [[nodiscard]] bool flag(Name name) const { return has(name) && one(name) != 0; }
  /// Of a float or a double.
  [[nodiscard]] double real(Name name, double otherwise) const;

  cudnnBackendDescriptorType_t type{};
  std::map<Name, Attribute> attributes;
};

}  // namespace smsp::libraries
