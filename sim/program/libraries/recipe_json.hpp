// A call on its way from a library's replacement to smsp.
#pragma once

#include <nlohmann/json.hpp>

#include "program/libraries/recipe.hpp"
#include "timing/estimates/shapes_json.hpp"

namespace smsp::libraries {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tensor, element, address, sizes, strides, apart, is_table)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, op, inputs, tensor, numbers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Recipe, repeats, is_wide, steps)

inline void to_json(nlohmann::json& json, const Call& call) {
  json = {call.name, call.library, estimates::json_of(call.shape), call.recipe};
}

inline void from_json(const nlohmann::json& json, Call& call) {
  call = {json.at(0), json.at(1), estimates::shape_in(json.at(2)), json.at(3)};
}

}  // namespace smsp::libraries
