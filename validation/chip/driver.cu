// What the driver hands a kernel: constant bank 0, special registers, tensor maps and the carve-out.
#include "bench.cuh"

constexpr int kBankWords = 0x210 / 4, kRecordWords = 256;

struct Anchor {
  uint32_t words[4];
};

// clang-format off
#define SPECIALS(X)                                                                                                 \
  X(cluster_ctarank) X(cluster_nctarank) X(cluster_ctaid.x) X(cluster_ctaid.y) X(cluster_ctaid.z) X(clusterid.x)    \
  X(clusterid.y) X(clusterid.z) X(nclusterid.x) X(total_smem_size) X(aggr_smem_size) X(dynamic_smem_size) X(warpid) \
  X(nwarpid) X(smid) X(nsmid) X(reserved_smem_offset_begin) X(reserved_smem_offset_end) X(reserved_smem_offset_cap) \
  X(envreg0) X(envreg1) X(envreg2) X(envreg3) X(envreg4) X(envreg5) X(envreg6) X(envreg7) X(envreg8) X(envreg31)
// clang-format on

/// The parameters start at 0x210, so the driver's words lie at negative indices of the first.
__global__ void dump(const __grid_constant__ Anchor anchor, int first, uint32_t* out) {
  __shared__ uint32_t fixed[100];
  if (threadIdx.x + threadIdx.y + threadIdx.z) return;
  out += (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)) * kRecordWords;
  ROLLED for (int i = 0; i < kBankWords; ++i)* out++ = anchor.words[first + i];
#define READ(name) asm volatile("mov.u32 %0, %%" #name ";" : "=r"(*out++));
  SPECIALS(READ)
  *out++ = shared_address(fixed);
  *out++ = peer_address(fixed, cluster_blocks() - 1);
  for (const void* pointer : {static_cast<const void*>(&anchor), static_cast<const void*>(fixed)}) {
    *out++ = reinterpret_cast<uint64_t>(pointer), *out++ = reinterpret_cast<uint64_t>(pointer) >> 32;
  }
}

void constant_bank() {
#define NAME(name) #name,
  const std::vector<std::string> names = {SPECIALS(NAME) "shared_address",
                                          "last_peer_address",
                                          "parameters_low",
                                          "parameters_high",
                                          "shared_low",
                                          "shared_high"};
  uint32_t* const out = allocate<uint32_t>(1024 * kRecordWords);
  for (const Shape& shape : std::vector<Shape>{{{3, 5, 7}, {32, 2, 3}},
                                               {{3, 5, 7}, {32, 2, 3}, 5000},
                                               {{12, 10, 7}, {32, 2, 3}, 5000, {1, 1, 1}},
                                               {{12, 10, 7}, {32, 2, 3}, 5000, {4, 2, 1}},
                                               {{5, 21, 8}, 128, 100'000, {1, 3, 2}},
                                               {132, 384, kWholeSm, 2},
                                               {{3, 5, 7}, {32, 2, 3}, 5000, 0, true},
                                               {64, 128, 0, 2, true},
                                               {{3, 5, 7}, {32, 2, 3}, 0, 0, false, true}}) {
    launch(dump, shape, Anchor{}, -kBankWords, out);
    const int last = shape.grid.x * shape.grid.y * shape.grid.z - 1;
    for (const int block : {0, last}) {
      const auto words = download(out + block * kRecordWords, kRecordWords);
      Reading reading;
      reading("grid", shape.grid)("block", shape.block)("shared", shape.shared)("cluster", shape.cluster);
      reading("cooperative", shape.cooperative)("dependent", shape.dependent)("of_block", block);
      reading("bank", std::vector(words.begin(), words.begin() + kBankWords));
      for (size_t i = 0; i < names.size(); ++i) reading(names[i], words[kBankWords + i]);
    }
  }
}

struct MapRequest {
  int type;
  std::vector<cuuint64_t> dims;
  std::vector<cuuint32_t> steps;
  int interleave = 0, swizzle = 0, promotion = 0, fill = 0;

  /// Those of a dense tensor, for elements of two bytes or of four.
  std::vector<cuuint64_t> strides() const {
    std::vector<cuuint64_t> result;
    cuuint64_t bytes = interleave ? 8 << interleave : type == CU_TENSOR_MAP_DATA_TYPE_FLOAT32 ? 4 : 2;
    for (size_t i = 0; i + 1 < dims.size(); ++i) result.push_back(bytes *= dims[i]);
    return result;
  }
  void report(Reading& reading, const void* address, int status, const CUtensorMap& map) const {
    const auto* words = reinterpret_cast<const uint32_t*>(&map);
    reading("type", type)("address", reinterpret_cast<uint64_t>(address))("dims", dims)("strides", strides());
    reading("steps", steps)("interleave", interleave)("swizzle", swizzle)("l2_promotion", promotion)("fill", fill);
    reading("status", status)("words", std::vector(words, words + 32));
  }
};

void tensor_maps() {
  char* const address = allocate<char>(kMiB);
  const auto im2col = [&](const MapRequest& r, std::vector<int> lower, std::vector<int> upper, int channels,
                          int pixels) {
    CUtensorMap map = {};
    const int status = cuTensorMapEncodeIm2col(
        &map, CUtensorMapDataType(r.type), r.dims.size(), address, r.dims.data(), r.strides().data(), lower.data(),
        upper.data(), channels, pixels, r.steps.data(), CUtensorMapInterleave(r.interleave),
        CUtensorMapSwizzle(r.swizzle), CUtensorMapL2promotion(r.promotion), CUtensorMapFloatOOBfill(r.fill));
    r.report(Reading()("kind", "im2col")("lower", lower)("upper", upper)("channels", channels)("pixels", pixels),
             address, status, map);
  };
  const auto tiled = [&](const MapRequest& r, std::vector<cuuint32_t> box) {
    CUtensorMap map = {};
    const int status = cuTensorMapEncodeTiled(&map, CUtensorMapDataType(r.type), r.dims.size(), address, r.dims.data(),
                                              r.strides().data(), box.data(), r.steps.data(),
                                              CUtensorMapInterleave(r.interleave), CUtensorMapSwizzle(r.swizzle),
                                              CUtensorMapL2promotion(r.promotion), CUtensorMapFloatOOBfill(r.fill));
    r.report(Reading()("kind", "tiled")("box", box), address, status, map);
  };
  constexpr int kF16 = CU_TENSOR_MAP_DATA_TYPE_FLOAT16, kF32 = CU_TENSOR_MAP_DATA_TYPE_FLOAT32;
  const MapRequest line{kF16, {256, 900, 9}, {1, 1, 1}}, image{kF16, {256, 56, 40, 9}, {1, 1, 1, 1}};
  const MapRequest volume{kF32, {64, 56, 40, 30, 9}, {1, 1, 1, 1, 1}};
  im2col(line, {0}, {0}, 64, 128);
  im2col(line, {-300}, {-5}, 32, 1000);
  im2col(line, {7}, {291}, 256, 17);
  im2col(image, {0, 0}, {0, 0}, 64, 128);
  im2col(image, {-1, -1}, {-1, -1}, 64, 256);
  im2col(image, {-1, -2}, {-3, -4}, 16, 1024);
  im2col(image, {3, 5}, {7, 9}, 8, 300);
  im2col({kF16, image.dims, {1, 2, 3, 1}, 0, 3, 2, 1}, {-3, -3}, {-3, -3}, 64, 64);
  im2col({kF16, {16, 8, 8, 2}, image.steps}, {0, 0}, {0, 0}, 16, 32);
  im2col(volume, {0, 0, 0}, {0, 0, 0}, 32, 128);
  im2col(volume, {-1, -2, -3}, {-4, -5, -6}, 32, 128);
  im2col(volume, {1, 2, 3}, {4, 5, 6}, 4, 513);
  im2col({kF16, image.dims, image.steps, 1}, {-1, -1}, {0, 0}, 8, 64);
  tiled(image, {64, 8, 4, 2});
  tiled({kF16, {16, 8, 8, 2}, image.steps}, {16, 8, 4, 2});
  tiled({kF16, image.dims, image.steps, 0, 0, 0, 1}, {64, 8, 4, 2});
  tiled({kF16, image.dims, image.steps, 1}, {8, 8, 4, 2});
  tiled({kF16, image.dims, image.steps, 2, 1}, {16, 8, 4, 2});
  tiled({kF32, volume.dims, volume.steps, 1, 0, 3, 1}, {4, 8, 4, 2, 3});
}

template <int Values>
__global__ void hold_registers(float* out) {
  if (!out) return;
  float values[Values];
  UNROLLED for (int i = 0; i < Values; ++i) values[i] = __ldcv(out + i);
  __syncthreads();
  UNROLLED for (int i = 0; i < Values; ++i) out[i + threadIdx.x] = values[i];
}

void carve_out() {
  for (const auto kernel : {hold_registers<1>, hold_registers<110>}) {
    cudaFuncAttributes attributes;
    CHECK(cudaFuncGetAttributes(&attributes, kernel));
    for (const unsigned threads : {32, 128, 512}) {
      for (const size_t shared : {0, 512, 2048, 5000, 12'000, 20'000, 33'000, 50'000, 70'000, 120'000}) {
        for (const unsigned blocks : {8, 8448}) {
          const Shape shape{blocks, threads, shared};
          measure(Reading()("registers", attributes.numRegs)("threads", threads)("shared", shared)("blocks", blocks),
                  [&] { launch(kernel, shape, nullptr); });
        }
      }
    }
  }
}

int main(int argc, char** argv) {
  return run_probe(argc, argv,
                   {{"constant_bank", constant_bank}, {"tensor_maps", tensor_maps}, {"carve_out", carve_out}});
}
