// Device arrays of small whole numbers, whose sums and products are exact in any order.
#pragma once

#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <vector>

inline unsigned state = 1;

template <class Number>
struct Array {
  /// From `least` up to `most`.
  explicit Array(int size, int least = -3, int most = 3) : size(size) {
    std::vector<Number> numbers;
    for (int index = 0; index < size; ++index) {
      state = state * 1664525 + 1013904223;
      numbers.push_back(Number(static_cast<float>(static_cast<int>(state >> 16) % (most - least + 1) + least)));
    }
    cudaMalloc(reinterpret_cast<void**>(&data), size * sizeof(Number));
    cudaMemcpy(data, numbers.data(), size * sizeof(Number), cudaMemcpyHostToDevice);
  }

  [[nodiscard]] std::vector<Number> read() const {
    std::vector<Number> numbers(size);
    cudaMemcpy(numbers.data(), data, size * sizeof(Number), cudaMemcpyDeviceToHost);
    return numbers;
  }

  operator Number*() const { return data; }

  Number* data = nullptr;
  int size = 0;
};

/// Prints a call's status, and two sums of all of an array, in which each place has its own weight. A "~" stands
/// before those that rounding can change.
template <class Number>
void show(const char* name, int status, const Array<Number>& array, bool is_exact = true) {
  double sum = 0;
  double magnitude = 0;
  int index = 0;
  for (const Number& number : array.read()) {
    const double weighed = static_cast<float>(number) * (1.0 + index++ % 17);
    sum += weighed;
    magnitude += std::abs(weighed);
  }
  if (is_exact) {
    std::printf("%s: %d, %.4f of %.4f\n", name, status, sum, magnitude);
  } else {
    std::printf("%s: %d, ~ %.7g %.7g\n", name, status, magnitude + sum / 2, magnitude);
  }
}

inline void show(const char* name, int status) { std::printf("%s: %d\n", name, status); }
