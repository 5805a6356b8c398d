// Rows of bars over time, which tracks.js draws, zooms and pans. Every timeline of a page is one of these.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "smsp/result.hpp"

namespace smsp {

struct Tracks {
  static constexpr int kUsualHeight = 18;

  struct State {
    std::string name;   ///< of its colour in page.css; never a user's text
    std::string words;  ///< they follow a bar's label
    std::string letter;
    bool has_key = true;
  };
  struct Label {
    std::string name;  ///< written on a bar that has room for it
    std::string text;
    std::string link;  ///< the id of what a click opens
  };
  /// Its numbers are indices of states and labels.
  struct Bar {
    double begin = 0;
    double end = 0;
    int state = 0;
    int label = -1;
    int cause = -1;           ///< the label of what it waits for
    std::uint64_t parts = 1;  ///< it stands for so many equal ones
  };
  /// A state's share of each stretch of time. A row's layers are stacked.
  struct Layer {
    int state = 0;
    std::span<const float> shares;
  };
  struct Row {
    std::string name;
    int height = kUsualHeight;  ///< in pixels
    std::vector<Bar> bars;      ///< in the order in which they begin
    std::vector<Layer> layers;
  };

  std::string_view unit;  ///< "cycles" or "us"
  Range whole;
  std::optional<Range> view;   ///< at first, if not the whole
  std::optional<Range> frame;  ///< a time to mark
  double finest = 1;           ///< the shortest view
  double stretch = 1;
  std::vector<State> states;
  std::vector<Label> labels;
  std::vector<Row> rows;

  /// Adds the state if none has its name.
  int index_of(State state);
};

/// With a legend, buttons and a line for details. `title` names it for a screen reader.
std::string tracks_html(const Tracks& tracks, std::string_view title);

}  // namespace smsp
