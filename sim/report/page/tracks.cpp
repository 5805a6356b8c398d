#include "report/page/tracks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <utility>

#include "report/json.hpp"
#include "report/markup.hpp"

namespace smsp {
namespace {

/// With no '<', text cannot end the script element that it stands in.
std::string script_string(std::string_view text) {
  return boost::replace_all_copy(json_string(printable(text)), "<", "\\u003c");
}

template <class Items, class Write>
std::string script_array(const Items& items, Write write) {
  std::string array = "[";
  for (const auto& item : items) array.append(array.size() > 1 ? "," : "").append(write(item));
  return array + ']';
}

std::string script_range(const Range& range) { return fmt::format("[{},{}]", range.lowest, range.highest); }

std::string script_of_row(const Tracks::Row& row) {
  const auto bar_of = [](const Tracks::Bar& bar) {
    return fmt::format("[{:.11g},{:.7g},{},{},{},{}]", bar.begin, bar.end - bar.begin, bar.state, bar.label, bar.cause,
                       bar.parts);
  };
  const auto layer_of = [](const Tracks::Layer& layer) {
    return fmt::format(R"({{"state":{},"percents":{}}})", layer.state, script_array(layer.shares, [](float share) {
                         return std::to_string(std::lround(100 * share));
                       }));
  };
  return fmt::format("\n{{\"name\":{},\"height\":{},\"bars\":{},\"layers\":{}}}", script_string(row.name), row.height,
                     script_array(row.bars, bar_of), script_array(row.layers, layer_of));
}

std::string script_of_tracks(const Tracks& tracks) {
  const auto state_of = [](const Tracks::State& state) {
    return fmt::format(R"({{"name":"{}","words":{},"letter":"{}"}})", state.name, script_string(state.words),
                       state.letter);
  };
  const auto label_of = [](const Tracks::Label& label) {
    return fmt::format(R"({{"name":{},"text":{},"link":{}}})", script_string(label.name), script_string(label.text),
                       script_string(label.link));
  };
  return fmt::format(
      R"({{"unit":"{}","whole":{},"view":{},"frame":{},"finest":{},"stretch":{},"states":{},"labels":{},"rows":{}}})",
      tracks.unit, script_range(tracks.whole), script_range(tracks.view.value_or(tracks.whole)),
      tracks.frame ? script_range(*tracks.frame) : "null", tracks.finest, tracks.stretch,
      script_array(tracks.states, state_of), script_array(tracks.labels, label_of),
      script_array(tracks.rows, script_of_row));
}

}  // namespace

int Tracks::index_of(State state) {
  const auto index = static_cast<int>(std::ranges::find(states, state.name, &State::name) - states.begin());
  if (std::cmp_equal(index, states.size())) states.push_back(std::move(state));
  return index;
}

std::string tracks_html(const Tracks& tracks, std::string_view title) {
  std::string legend;
  for (const Tracks::State& state : tracks.states) {
    if (!state.has_key) continue;
    legend += fmt::format("<span class='key' style='background:var(--{0},var(--other))' title='{1}'>{2} {0}</span>\n",
                          state.name, escaped(state.words), state.letter);
  }
  return fmt::format(
      "<div class='tracks'>\n<p><button value='+'>Zoom in</button> <button value='-'>Zoom out</button> "
      "<button value='0'>All</button> {}\n{}</p>\n"
      "<p class='detail' aria-live='polite'>Drag to pan, and zoom with Ctrl and the wheel. With the keyboard, the "
      "arrows pick a bar and Enter opens it, + and - zoom, and A and D pan.</p>\n"
      "<div class='rows'><canvas class='ruler'></canvas><canvas tabindex='0' role='application' aria-label='{}'>"
      "</canvas></div>\n<script type='application/json'>{}</script>\n</div>\n",
      tracks.view ? "<button value='Home'>First view</button>" : "", legend, escaped(title), script_of_tracks(tracks));
}

}  // namespace smsp
