// cuRAND's host calls for its pseudorandom generators.
#include <curand.h>

#include <cmath>
#include <optional>
#include <type_traits>

#include "libraries/calls.hpp"
#include "program/libraries/random_numbers.hpp"
#include "stand_in/host.hpp"

namespace smsp::libraries {
namespace {

struct RandomGenerator {
  static constexpr int kBadHandle = CURAND_STATUS_NOT_INITIALIZED;

  RandomNumbers next;
  bool is_on_host = false;
  bool has_same_sequence = true;   ///< as cuRAND
  std::optional<int> latest_turn;  ///< the words that a subsequence gave in each turn of the latest call
  cudaStream_t stream = nullptr;
};

curandStatus_t random_api(curandGenerator_t handle, const std::function<void(RandomGenerator&)>& body) {
  return static_cast<curandStatus_t>(
      library_api(CURAND_STATUS_LAUNCH_FAILURE, [&] { body(*object_of<RandomGenerator>(handle)); }));
}

curandStatus_t create_generator(curandGenerator_t* handle, curandRngType_t type, bool is_on_host) {
  return static_cast<curandStatus_t>(library_api(CURAND_STATUS_INITIALIZATION_FAILED, [&] {
    expect(handle != nullptr, CURAND_STATUS_INITIALIZATION_FAILED);
    if (type >= CURAND_RNG_QUASI_DEFAULT) lacks_use("curandCreateGenerator for quasirandom numbers");
    expect(type >= CURAND_RNG_PSEUDO_DEFAULT, CURAND_STATUS_TYPE_ERROR);
    const bool is_xorwow = type <= CURAND_RNG_PSEUDO_XORWOW;
    *handle = record::keep_new(RandomGenerator{{is_xorwow ? Generator::xorwow : Generator::philox},
                                               is_on_host,
                                               is_xorwow || type == CURAND_RNG_PSEUDO_PHILOX4_32_10});
  }));
}

/// Takes the generator's next numbers.
RandomNumbers draw(RandomGenerator& generator, Distribution distribution, std::size_t count, bool is_normal) {
  RandomNumbers& next = generator.next;
  const std::uint64_t used = next.offset * next.words();
  next.distribution = distribution;
  const int turn = next.words() * (is_normal ? 2 : 1);
  if (generator.latest_turn.value_or(turn) != turn) {
    // These numbers are dealt out in another way, so they start where no subsequence has been yet.
    constexpr std::uint64_t kWordsOfRound = 1 << 19;
    next.offset = (used + kWordsOfRound - 1) / kWordsOfRound * kWordsOfRound / next.words();
    generator.has_same_sequence = false;
  }
  generator.latest_turn = turn;
  if (!generator.has_same_sequence) {
    record::tell_once(
        "cuRAND's numbers have the right distribution, but not the GPU's sequence. They have that only from XORWOW and "
        "Philox, in the default order, and with one kind of number for each seed or offset.");
  }
  const RandomNumbers drawn = next;
  next.offset += count;
  return drawn;
}

struct Normal {
  double mean = 0;
  double deviation = 1;
  bool is_of_logarithm = false;
};

template <class Number>
curandStatus_t generate(const char* name, curandGenerator_t handle, Number* numbers, std::size_t count,
                        Distribution distribution, std::optional<Normal> normal = std::nullopt) {
  return random_api(handle, [&](RandomGenerator& generator) {
    const bool is_xorwow = generator.next.generator == Generator::xorwow;
    expect(!normal || !is_xorwow || count % 2 == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);
    if (count == 0) return;
    const RandomNumbers drawn = draw(generator, distribution, count, normal.has_value());
    const Normal moments = normal.value_or(Normal{});
    if (generator.is_on_host) {
      return drawn.generate(count, [&](std::uint64_t index, double number) {
        const double moved = moments.mean + moments.deviation * number;
        numbers[index] = static_cast<Number>(moments.is_of_logarithm ? std::exp(moved) : moved);
      });
    }
    constexpr bool kIsSingle = std::is_same_v<Number, float>;
    const Element element = kIsSingle ? Element::fp32 : sizeof(Number) == 8 ? Element::fp64 : Element::uint32;
    const Sizes sizes = {static_cast<std::int64_t>(count)};
    Writer write(!kIsSingle);
    Value value = write(Op::random_numbers, {}, sizes,
                        {static_cast<int>(drawn.generator), static_cast<int>(distribution),
                         static_cast<std::int64_t>(drawn.seed), static_cast<std::int64_t>(drawn.offset)});
    if (normal) {
      value = write(Op::multiply, {value, write.constant(moments.deviation)});
      value = write(Op::add, {value, write.constant(moments.mean)});
    }
    write.store(moments.is_of_logarithm ? write(Op::exponential, {value}) : value,
                {element, address_in(numbers), sizes, {1}});
    const std::string routine = std::string(is_xorwow ? "xorwow_" : "philox_") + (normal ? "normal" : "uniform");
    write.queue("cuRAND", name, estimates::Sweep{routine, sizes[0], sizeof(Number)}, generator.stream);
  });
}

}  // namespace

extern "C" {

curandStatus_t curandCreateGenerator(curandGenerator_t* generator, curandRngType_t rng_type) {
  return create_generator(generator, rng_type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t* generator, curandRngType_t rng_type) {
  return create_generator(generator, rng_type, true);
}

curandStatus_t curandDestroyGenerator(curandGenerator_t generator) {
  return random_api(generator, [&](RandomGenerator&) { destroy_object<RandomGenerator>(generator); });
}

curandStatus_t curandGetVersion(int* version) {
  *version = CURAND_VERSION;
  return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream) {
  return random_api(generator, [&](RandomGenerator& state) { state.stream = stream; });
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator, unsigned long long seed) {
  return random_api(generator, [&](RandomGenerator& state) { state.next.seed = seed; });
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset) {
  return random_api(generator, [&](RandomGenerator& state) {
    state.next.offset = offset;
    state.latest_turn.reset();
  });
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order) {
  return random_api(generator, [&](RandomGenerator& state) {
    expect(order < CURAND_ORDERING_QUASI_DEFAULT, CURAND_STATUS_OUT_OF_RANGE);
    state.has_same_sequence &= order == CURAND_ORDERING_PSEUDO_DEFAULT;
  });
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator) {
  return random_api(generator, [](RandomGenerator&) {});
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned* outputPtr, size_t num) {
  return generate(__func__, generator, outputPtr, num, Distribution::bits);
}

curandStatus_t curandGenerateUniform(curandGenerator_t generator, float* outputPtr, size_t num) {
  return generate(__func__, generator, outputPtr, num, Distribution::uniform_float);
}

curandStatus_t curandGenerateUniformDouble(curandGenerator_t generator, double* outputPtr, size_t num) {
  return generate(__func__, generator, outputPtr, num, Distribution::uniform_double);
}

#define SMSP_NORMAL(name, Number, distribution, is_of_logarithm)                                               \
  curandStatus_t name(curandGenerator_t generator, Number outputPtr[], size_t n, Number mean, Number stddev) { \
    return generate(__func__, generator, outputPtr, n, distribution, Normal{mean, stddev, is_of_logarithm});   \
  }
SMSP_NORMAL(curandGenerateNormal, float, Distribution::normal_float, false)
SMSP_NORMAL(curandGenerateNormalDouble, double, Distribution::normal_double, false)
SMSP_NORMAL(curandGenerateLogNormal, float, Distribution::normal_float, true)
SMSP_NORMAL(curandGenerateLogNormalDouble, double, Distribution::normal_double, true)
}

}  // namespace smsp::libraries
