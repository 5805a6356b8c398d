#include "program/libraries/random_numbers.hpp"

#include <cmath>
#include <numbers>
#include <vector>

namespace smsp::libraries {
namespace {

using Words = std::array<std::uint32_t, 4>;

/// The shift register of Marsaglia's XORWOW. A step of it is a linear map of its 160 bits, so many can be made at once.
using Register = std::array<std::uint32_t, 5>;
using Jump = std::array<Register, 160>;  ///< what each bit alone becomes

Register stepped(const Register& bits) {
  const std::uint32_t mixed = bits[0] ^ bits[0] >> 2;
  return {bits[1], bits[2], bits[3], bits[4], bits[4] ^ bits[4] << 4 ^ mixed ^ mixed << 1};
}

Register jumped(const Register& bits, const Jump& jump) {
  Register result{};
  for (std::size_t bit = 0; bit < jump.size(); ++bit) {
    const std::uint32_t mask = 0 - (bits[bit / 32] >> bit % 32 & 1);
    for (std::size_t word = 0; word < result.size(); ++word) result[word] ^= jump[bit][word] & mask;
  }
  return result;
}

/// By 1, 2, 4 and so on up to 2^67 steps.
const std::vector<Jump>& jumps() {
  static const std::vector<Jump> all = [] {
    std::vector<Jump> powers(68);
    for (std::size_t bit = 0; bit < powers[0].size(); ++bit) {
      powers[0][bit][bit / 32] = 1U << bit % 32;
      powers[0][bit] = stepped(powers[0][bit]);
    }
    for (std::size_t power = 1; power < powers.size(); ++power) {
      for (std::size_t bit = 0; bit < powers[0].size(); ++bit)
        powers[power][bit] = jumped(powers[power - 1][bit], powers[power - 1]);
    }
    return powers;
  }();
  return all;
}

/// The numbers go round 4,096 subsequences, which start 2^67 steps apart.
class Xorwow {
 public:
  static constexpr std::uint64_t kLanes = 4096;

  /// The seed is spread as curand_init() does it.
  Xorwow(std::uint64_t seed, std::uint64_t skipped) : lanes_(kLanes) {
    const std::uint32_t low = 1099087573U * (static_cast<std::uint32_t>(seed) ^ 0xaad26b49U);
    const std::uint32_t high = 2591861531U * (static_cast<std::uint32_t>(seed >> 32) ^ 0xf7dcefddU);
    Register bits = {123456789U + low, 362436069U ^ low, 521288629U + high, 88675123U ^ high, 5783321U + low};
    for (int power = 0; power < 64; ++power) {
      if ((skipped >> power & 1) != 0) bits = jumped(bits, jumps()[power]);
    }
    for (Lane& lane : lanes_) {
      lane = {bits, 6615241U + high + low + kWeylStep * static_cast<std::uint32_t>(skipped)};
      bits = jumped(bits, jumps().back());
    }
  }

  std::uint32_t next(std::uint64_t number) {
    Lane& lane = lanes_[number];
    lane.bits = stepped(lane.bits);
    return lane.bits[4] + (lane.counter += kWeylStep);
  }

 private:
  static constexpr std::uint32_t kWeylStep = 362437;
  struct Lane {
    Register bits;
    std::uint32_t counter;
  };
  std::vector<Lane> lanes_;
};

/// The number with that index, of those that the words give. Normal ones come in pairs, by Box and Muller.
double number_from(const Words& words, Distribution distribution, int index) {
  const auto single = [&](int at) { return static_cast<float>(words[at]) * 0x1p-32F + 0x1p-33F; };
  const auto wide = [&](int at) {
    return static_cast<double>(words[2 * at] ^ std::uint64_t{words[2 * at + 1]} << 21) * 0x1p-53 + 0x1p-54;
  };
  const auto normal = [&](const auto& uniform) {
    const double angle = 2 * std::numbers::pi * uniform(index | 1);
    return std::sqrt(-2 * std::log(double{uniform(index & ~1)})) * (index % 2 == 0 ? std::sin(angle) : std::cos(angle));
  };
  switch (distribution) {
    case Distribution::uniform_float: return single(index);
    case Distribution::normal_float: return normal(single);
    case Distribution::uniform_double: return wide(index);
    case Distribution::normal_double: return normal(wide);
    default: return words[index];
  }
}

}  // namespace

Words philox(std::uint64_t key, std::uint64_t subsequence, std::uint64_t position) {
  const auto low = [](std::uint64_t pair) { return static_cast<std::uint32_t>(pair); };
  Words words = {low(position), low(position >> 32), low(subsequence), low(subsequence >> 32)};
  for (std::uint32_t round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * words[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * words[2];
    words = {low(second >> 32) ^ words[1] ^ (low(key) + round * 0x9e3779b9U), low(second),
             low(first >> 32) ^ words[3] ^ (low(key >> 32) + round * 0xbb67ae85U), low(first)};
  }
  return words;
}

void RandomNumbers::generate(std::uint64_t count, const std::function<void(std::uint64_t, double)>& take) const {
  // The subsequences take turns, and in its turn each gives a few numbers.
  const auto in_turns = [&](int numbers, std::uint64_t first_turn, const auto& words_of) {
    for (std::uint64_t turn = first_turn; turn * numbers < offset + count; ++turn) {
      const Words drawn = words_of(turn);
      for (int index = 0; index < numbers; ++index) {
        const std::uint64_t place = turn * numbers + index - offset;
        if (place < count) take(place, number_from(drawn, distribution, index));
      }
    }
  };
  if (generator == Generator::philox) {
    constexpr std::uint64_t kLanes = 65536;
    const int numbers = 4 / words();
    return in_turns(numbers, offset / numbers, [&](std::uint64_t turn) {
      // A subsequence gives four numbers in a row, which for doubles takes two of these turns.
      const std::uint64_t four = turn / words();
      return philox(seed, four % kLanes, four / kLanes * words() + turn % words());
    });
  }
  const int numbers = distribution == Distribution::normal_float || distribution == Distribution::normal_double ? 2 : 1;
  const std::uint64_t rounds = offset / numbers / Xorwow::kLanes;
  Xorwow lanes(seed, rounds * numbers * words());
  in_turns(numbers, rounds * Xorwow::kLanes, [&](std::uint64_t turn) {
    Words drawn{};
    for (int word = 0; word < numbers * words(); ++word) drawn[word] = lanes.next(turn % Xorwow::kLanes);
    return drawn;
  });
}

}  // namespace smsp::libraries
