// Shows on the terminal that work goes on, once it has taken a second, and wipes that line at the end.
#pragma once

#include <atomic>
#include <string>
#include <thread>

namespace smsp {

class ProgressLine {
 public:
  /// `items` names what is counted, if anything is: "points".
  explicit ProgressLine(std::string items = "", std::string activity = "simulating");

  void operator()(std::size_t done, std::size_t total) {
    done_ = done;
    total_ = total;
  }

 private:
  void show_until(const std::stop_token& stop) const;

  std::string items_;
  std::string activity_;
  std::atomic<std::size_t> done_ = 0;
  std::atomic<std::size_t> total_ = 0;
  std::jthread thread_;
};

}  // namespace smsp
