// Traces each guess of a launch back to the parameter whose data would settle it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/launch/launch.hpp"
#include "program/device/reach.hpp"
#include "smsp/guess.hpp"

namespace smsp {

class GuessCauses {
 public:
  /// The launch must outlive this.
  GuessCauses(const PreparedLaunch& launch, device::Reach reach);

  /// Gives the guess its parameter, and says whether it leaves the time unbounded.
  void complete(Guess& guess, const exec::Assumption& assumption) const;

 private:
  [[nodiscard]] std::optional<std::size_t> parameter_behind(const exec::Assumption& assumption) const;
  [[nodiscard]] bool is_unbounded(const exec::Assumption& assumption) const;
  [[nodiscard]] bool skips_loop_on_same_data(std::uint32_t branch) const;

  const exec::Plan& plan_;
  device::Reach reach_;
  std::vector<std::string> names_;  ///< of the parameters, if the input shows them
};

}  // namespace smsp
