// Normalises rows of 2,048 floats to mean 0 and variance 1, from a thread for each row to one pass through registers.
#include "common.cuh"

constexpr int kColumns = 2048;

__device__ inline float scale_of(float squares) { return rsqrtf(squares / kColumns + 1e-5f); }

/// `Threads` threads go through a row three times. `total` sums a value over them.
template <int Threads, class Total>
__device__ void in_three_passes(const float* in, float* out, Total total) {
  const int row = grid_index() / Threads, first = grid_index() % Threads;
  in += row * kColumns, out += row * kColumns;
  float sum = 0, squares = 0;
  _Pragma("unroll 4") for (int i = first; i < kColumns; i += Threads) sum += in[i];
  const float mean = total(sum) / kColumns;
  _Pragma("unroll 4") for (int i = first; i < kColumns; i += Threads) squares += (in[i] - mean) * (in[i] - mean);
  const float scale = scale_of(total(squares));
  _Pragma("unroll 4") for (int i = first; i < kColumns; i += Threads) out[i] = (in[i] - mean) * scale;
}

// launches: 32x256; arguments: normal=64M ptr=64M
KERNEL norm_1_thread_per_row(const float* __restrict__ in, float* __restrict__ out) {
  in_three_passes<1>(in, out, [](float value) { return value; });
}

// launches: 256x32; arguments: normal=64M ptr=64M
KERNEL norm_2_all_sms(const float* __restrict__ in, float* __restrict__ out) {
  in_three_passes<1>(in, out, [](float value) { return value; });
}

// launches: 1024x256; held out; arguments: normal=64M ptr=64M
KERNEL norm_3_warp_per_row(const float* __restrict__ in, float* __restrict__ out) {
  in_three_passes<32>(in, out, [](float value) { return warp_sum(value); });
}

// launches: 2048x128; arguments: normal=64M ptr=64M
KERNEL norm_4_one_pass(const float4* __restrict__ in, float4* __restrict__ out) {
  const int first = grid_index() / 32 * (kColumns / 4) + lane_index();
  float4 values[kColumns / 128];
  float sum = 0, squares = 0;
  UNROLLED for (int i = 0; i < kColumns / 128; ++i) values[i] = in[first + 32 * i];
  UNROLLED for (const float4& v : values) sum += v.x + v.y + v.z + v.w;
  const float mean = warp_sum(sum) / kColumns;
  UNROLLED for (float4& v : values) v = {v.x - mean, v.y - mean, v.z - mean, v.w - mean}, squares += dot(v, v);
  const float scale = scale_of(warp_sum(squares));
  UNROLLED for (int i = 0; i < kColumns / 128; ++i) {
    out[first + 32 * i] = {values[i].x * scale, values[i].y * scale, values[i].z * scale, values[i].w * scale};
  }
}
