// The driver's calls that make tensor maps. The limits are those that cuda.h states, since a kernel must not get a time
// here with a map that a GPU would refuse.
#include <algorithm>
#include <cstring>
#include <span>

#include "sass/isa/tensor_map.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/memory.hpp"

using namespace smsp::record;
using smsp::TensorMap;

namespace {

constexpr std::uint64_t kTensorAlignment = 16;

/// What both kinds of map have.
struct Tensor {
  CUtensorMapDataType type;
  cuuint32_t rank;
  void* address;
  const cuuint64_t* dimensions;
  const cuuint64_t* strides;
  const cuuint32_t* element_strides;
  CUtensorMapInterleave interleave;
  CUtensorMapSwizzle swizzle;
  CUtensorMapL2promotion promotion;
  CUtensorMapFloatOOBfill fill;
};

void check_format(const Tensor& tensor) {
  // Blackwell adds three packed types, and three variants of the widest swizzle.
  const int added = device().capability >= 100 ? 3 : 0;
  require(device().capability >= 90, cudaErrorNotSupported);
  require(tensor.type <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ + added &&
          tensor.swizzle <= CU_TENSOR_MAP_SWIZZLE_128B + added);
  require(tensor.interleave <= CU_TENSOR_MAP_INTERLEAVE_32B && tensor.promotion <= CU_TENSOR_MAP_L2_PROMOTION_L2_256B);
  const bool has_nan =
      tensor.type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 && tensor.type <= CU_TENSOR_MAP_DATA_TYPE_TFLOAT32_FTZ;
  require(tensor.fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE ||
          (tensor.fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA && has_nan));
  require(tensor.rank >= (tensor.interleave == CU_TENSOR_MAP_INTERLEAVE_NONE ? 1 : 3) &&
          tensor.rank <= TensorMap::kMostDimensions);
}

TensorMap map_of(const Tensor& tensor) {
  check_format(tensor);
  const std::uint64_t alignment =
      tensor.interleave == CU_TENSOR_MAP_INTERLEAVE_32B ? 2 * kTensorAlignment : kTensorAlignment;
  require(address_of(tensor.address) % alignment == 0);
  require(tensor.dimensions != nullptr && tensor.element_strides != nullptr &&
          (tensor.strides != nullptr || tensor.rank == 1));
  TensorMap map{address_of(tensor.address),
                static_cast<int>(tensor.rank),
                tensor.type,
                tensor.swizzle,
                tensor.promotion,
                tensor.interleave,
                tensor.fill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE};
  for (cuuint32_t axis = 0; axis < tensor.rank; ++axis) {
    map.dimensions[axis] = tensor.dimensions[axis];
    map.strides[axis] = axis == 0 ? 0 : tensor.strides[axis - 1];
    map.element_strides[axis] = tensor.element_strides[axis];
    require(map.dimensions[axis] >= 1 && map.dimensions[axis] <= std::uint64_t{1} << 32);
    require(map.strides[axis] % alignment == 0 && map.strides[axis] < std::uint64_t{1} << 40);
    require(map.element_strides[axis] >= 1 && map.element_strides[axis] <= 8);
  }
  return map;
}

void encode(const TensorMap& map, CUtensorMap* encoded) {
  require(std::ranges::all_of(map.box, [](std::uint32_t size) { return size >= 1 && size <= 256; }));
  const std::uint64_t row_bytes = map.bytes_of(map.box[0]);
  const std::uint64_t swizzled_bytes = 16U << std::min<int>(map.swizzle, CU_TENSOR_MAP_SWIZZLE_128B);
  require(map.interleave != 0 || (row_bytes % 16 == 0 && (map.swizzle == 0 || row_bytes <= swizzled_bytes)));
  // A GPU takes a map at any address, though the type asks for more.
  std::memcpy(&result(reinterpret_cast<char*>(encoded)), map.encode().data(), TensorMap::kBytes);
}

void copy_corner(const TensorMap& map, const int* given, std::array<int, 3>& corner) {
  const int limit = 1 << (map.im2col_bits() - 1);
  const std::span offsets(&result(given), map.rank - 2);
  require(std::ranges::all_of(offsets, [&](int offset) { return offset >= -limit && offset < limit; }));
  std::ranges::copy(offsets, corner.begin());
}

}  // namespace

extern "C" {

CUresult cuTensorMapEncodeTiled(CUtensorMap* encoded, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                const cuuint64_t* dimensions, const cuuint64_t* strides, const cuuint32_t* box,
                                const cuuint32_t* element_strides, CUtensorMapInterleave interleave,
                                CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                CUtensorMapFloatOOBfill fill) {
  return driver_api([&] {
    TensorMap map =
        map_of({type, rank, address, dimensions, strides, element_strides, interleave, swizzle, promotion, fill});
    std::copy_n(&result(box), rank, map.box.begin());
    encode(map, encoded);
  });
}

CUresult cuTensorMapEncodeIm2col(CUtensorMap* encoded, CUtensorMapDataType type, cuuint32_t rank, void* address,
                                 const cuuint64_t* dimensions, const cuuint64_t* strides, const int* lower_corner,
                                 const int* upper_corner, cuuint32_t channels, cuuint32_t pixels,
                                 const cuuint32_t* element_strides, CUtensorMapInterleave interleave,
                                 CUtensorMapSwizzle swizzle, CUtensorMapL2promotion promotion,
                                 CUtensorMapFloatOOBfill fill) {
  return driver_api([&] {
    TensorMap map =
        map_of({type, rank, address, dimensions, strides, element_strides, interleave, swizzle, promotion, fill});
    require(rank >= 3 && pixels >= 1 && pixels <= 1024);
    map.box[0] = channels;
    map.im2col = TensorMap::Im2col{.pixels = pixels};
    copy_corner(map, lower_corner, map.im2col->lower_corner);
    copy_corner(map, upper_corner, map.im2col->upper_corner);
    encode(map, encoded);
  });
}

CUresult cuTensorMapReplaceAddress(CUtensorMap* encoded, void* address) {
  return driver_api([&] {
    require(address_of(address) % kTensorAlignment == 0);
    std::memcpy(&result(reinterpret_cast<char*>(encoded)), &address, sizeof address);
  });
}
}
