// The program's clock. It shows the program's own running and sleeping, stands still while a call of CUDA is being
// served, and moves on by what that call would take with a GPU. Any thread may call any function.
#pragma once

#include <chrono>

namespace smsp::record::program_clock {

using Nanoseconds = std::chrono::nanoseconds;

/// The clock stands still from each `pause` to its `resume`.
void pause();
void resume();

/// Until the first pause the program's clocks are the real ones.
bool has_started();

/// These are for the program's readings. The first is on the scale of CLOCK_MONOTONIC, and the second is how far that
/// is ahead of the real one, or behind it.
Nanoseconds monotonic();
Nanoseconds lead();
/// The processor time of the process. A wait for the GPU counts, as the driver spins.
Nanoseconds processor_time();

/// These are for the calls, and count microseconds from the first pause.
double now();
void advance(double microseconds);
void advance_to(double time);

/// What the host has done since the last call of `take_pace`.
struct Pace {
  double own_microseconds = 0;  ///< of the program's running and sleeping, since it last took a time
  bool took_time = false;
};
Pace take_pace();
/// The program reads a clock, or records an event.
void note_time_taken();

}  // namespace smsp::record::program_clock
