// The one size that every GPU shares.
#pragma once

namespace smsp {

inline constexpr int kWarpLanes = 32;

}  // namespace smsp
