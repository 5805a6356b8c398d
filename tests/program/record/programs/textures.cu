// Uses arrays, textures and surfaces through the runtime. textures.txt is what it printed on an H200.
#include <cstdio>
#include <vector>

#define SHOW(call) std::printf("%s: %d\n", #call, static_cast<int>(call)), cudaGetLastError()

namespace {

constexpr int kWidth = 24, kHeight = 10, kDepth = 3, kSamples = 6;
const cudaChannelFormatDesc kFloat = cudaCreateChannelDesc<float>();
const cudaChannelFormatDesc kBytes = cudaCreateChannelDesc<uchar4>();

enum Form { kLinear, kLine, kPlane, kIntegers, kColours, kVolume, kLayers, kLevels };

__global__ void sample(float* out, const cudaTextureObject_t* textures, Form form, float step) {
  const cudaTextureObject_t texture = *textures;
  const float x = (threadIdx.x - 1.0F) * step, y = x / 3;
  float& value = out[threadIdx.x];
  if (form == kLinear) value = tex1Dfetch<float>(texture, x);
  if (form == kLine) value = tex1D<float>(texture, x);
  if (form == kPlane) value = tex2D<float>(texture, x, y);
  if (form == kIntegers) value = tex2D<uchar4>(texture, x, y).y;
  if (form == kColours) value = tex2D<float4>(texture, x, y).y;
  if (form == kVolume) value = tex3D<float>(texture, x, y, y / 2);
  if (form == kLayers) value = tex2DLayered<float>(texture, x, y, threadIdx.x % kDepth);
  if (form == kLevels) value = tex2DLod<float>(texture, x, y, threadIdx.x / 4.0F);
}

__global__ void blur(cudaSurfaceObject_t to, cudaTextureObject_t from) {
  surf2Dwrite(tex2D<float>(from, threadIdx.x + 0.75F, threadIdx.y + 0.25F), to, 4 * threadIdx.x, threadIdx.y);
}

__global__ void scale(float* data) { data[threadIdx.x] *= 2; }

cudaResourceDesc resource_of(cudaArray_t array) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  resource.res.array.array = array;
  return resource;
}

cudaResourceDesc linear(void* memory, size_t bytes) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {memory, kFloat, bytes};
  return resource;
}

cudaResourceDesc pitched(void* memory, size_t pitch) {
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, kFloat, kWidth, kHeight, pitch};
  return resource;
}

cudaTextureDesc reading(cudaTextureAddressMode address, bool filters, bool as_floats = false, bool normalised = false) {
  cudaTextureDesc how{{address, address, address},
                      filters ? cudaFilterModeLinear : cudaFilterModePoint,
                      as_floats ? cudaReadModeNormalizedFloat : cudaReadModeElementType};
  how.normalizedCoords = normalised;
  how.borderColor[0] = -7;
  how.borderColor[1] = 0.3F;
  return how;
}

/// The texture is destroyed before anything asks for the results.
cudaError_t show(const cudaResourceDesc& resource, const cudaTextureDesc& how, Form form = kPlane, float step = 7.3F) {
  cudaTextureObject_t texture = 0;
  if (const cudaError_t error = cudaCreateTextureObject(&texture, &resource, &how, nullptr)) return error;
  cudaTextureObject_t* table = nullptr;
  float* out = nullptr;
  cudaMalloc(&table, sizeof texture);
  cudaMalloc(&out, kSamples * sizeof(float));
  cudaMemcpy(table, &texture, sizeof texture, cudaMemcpyHostToDevice);
  sample<<<1, kSamples>>>(out, table, form, step);
  cudaDeviceSynchronize();
  cudaDestroyTextureObject(texture);
  std::vector<float> values(kSamples);
  const cudaError_t error = cudaMemcpy(values.data(), out, kSamples * sizeof(float), cudaMemcpyDeviceToHost);
  for (const float value : values) std::printf("%.9g ", value);
  return error;
}

cudaError_t show(cudaArray_t array) {
  std::vector<float> values(4 * kHeight);
  const cudaError_t error = cudaMemcpy2DFromArray(values.data(), 16, array, 8, 0, 12, kHeight, cudaMemcpyDeviceToHost);
  for (size_t index = 0; index < values.size(); index += 5) std::printf("%.9g ", values[index]);
  return error;
}

cudaError_t fill(cudaArray_t array, float* data, cudaPos corner, cudaExtent extent) {
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(data, kWidth * sizeof(float), kWidth, kHeight);
  copy.srcPos = {corner.x, 0, 0};
  copy.dstArray = array;
  copy.dstPos = corner;
  copy.extent = extent;
  copy.kind = cudaMemcpyHostToDevice;
  return cudaMemcpy3D(&copy);
}

void use_memory(const std::vector<float>& data) {
  float* memory = nullptr;
  size_t pitch = 0;
  cudaMallocPitch(&memory, &pitch, kWidth * sizeof(float), kHeight);
  cudaMemset(memory, 0, pitch * kHeight);
  cudaMemcpy2D(memory, pitch, data.data(), 4 * kWidth, 4 * kWidth, kHeight, cudaMemcpyHostToDevice);
  scale<<<1, kWidth>>>(memory);
  SHOW(show(linear(memory, 4 * kWidth), reading(cudaAddressModeClamp, true), kLinear));
  SHOW(show(pitched(memory, pitch), reading(cudaAddressModeBorder, true)));
  SHOW(show(linear(memory + 4, 64), reading(cudaAddressModeClamp, false)));
  SHOW(show(linear(nullptr, 64), reading(cudaAddressModeClamp, false)));
  SHOW(show(pitched(memory, 112), reading(cudaAddressModeClamp, false)));
}

void use_planes(const std::vector<float>& data) {
  cudaArray_t line = nullptr, plane = nullptr, colours = nullptr;
  SHOW(cudaMallocArray(&line, &kFloat, kWidth));
  SHOW(cudaMallocArray(&plane, &kFloat, kWidth, kHeight));
  SHOW(cudaMallocArray(&colours, &kBytes, kWidth, kHeight));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data.data(), 4 * kWidth, 4 * kWidth, kHeight, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(plane, 4, 0, data.data(), 4 * kWidth, 4 * kWidth, kHeight, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DToArray(plane, 0, 0, data.data(), 8, 4 * kWidth, kHeight, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(plane, 8, 1, data.data(), 300, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpyToArray(plane, 8, kHeight - 1, data.data(), 300, cudaMemcpyHostToDevice));
  SHOW(cudaMemcpy2DArrayToArray(line, 0, 0, plane, 0, 5, 4 * kWidth, 1));
  SHOW(cudaMemcpy2DArrayToArray(colours, 0, 0, plane, 0, 0, 4 * kWidth, kHeight));
  SHOW(show(plane));
  SHOW(show(resource_of(line), reading(cudaAddressModeClamp, true), kLine));
  SHOW(show(resource_of(plane), reading(cudaAddressModeMirror, true, false, true), kPlane, 0.37F));
  SHOW(show(resource_of(colours), reading(cudaAddressModeBorder, false), kIntegers));
  SHOW(show(resource_of(colours), reading(cudaAddressModeBorder, true, true), kColours));
  SHOW(show(resource_of(colours), reading(cudaAddressModeClamp, true)));
  SHOW(show(resource_of(plane), reading(cudaAddressModeClamp, false, true)));
  SHOW(show(resource_of(nullptr), reading(cudaAddressModeClamp, false)));

  cudaArray_t arrays[2] = {plane};
  cudaMallocArray(&arrays[1], &kFloat, kWidth, kHeight, cudaArraySurfaceLoadStore);
  cudaTextureObject_t textures[2];
  cudaSurfaceObject_t surfaces[2];
  for (int side = 0; side < 2; ++side) {
    const cudaResourceDesc resource = resource_of(arrays[side]);
    const cudaTextureDesc how = reading(cudaAddressModeClamp, true);
    cudaCreateTextureObject(&textures[side], &resource, &how, nullptr);
    cudaCreateSurfaceObject(&surfaces[side], &resource);
  }
  for (int round = 0; round < 5; ++round)
    blur<<<1, dim3(kWidth, kHeight)>>>(surfaces[1 - round % 2], textures[round % 2]);
  SHOW(cudaFreeArray(plane));
  SHOW(show(arrays[1]));
}

/// Copies a part of the array into a pitched volume, and all of that to the host.
cudaError_t show_part(cudaArray_t array) {
  const cudaExtent bytes = {8 * sizeof(float), 2, 2};
  cudaMemcpy3DParms in{};
  cudaMalloc3D(&in.dstPtr, bytes);
  cudaMemset3D(in.dstPtr, 0, bytes);
  in.dstPos = {4, 1, 0};
  in.srcArray = array;
  in.srcPos = {3, 2, 1};
  in.extent = {3, 1, 2};
  in.kind = cudaMemcpyDeviceToDevice;
  if (const cudaError_t error = cudaMemcpy3D(&in)) return error;
  std::vector<float> values(8 * 2 * 2);
  cudaMemcpy3DParms out{};
  out.srcPtr = in.dstPtr;
  out.dstPtr = make_cudaPitchedPtr(values.data(), bytes.width, 8, 2);
  out.extent = bytes;
  out.kind = cudaMemcpyDeviceToHost;
  const cudaError_t error = cudaMemcpy3D(&out);
  for (const float value : values) std::printf("%.3g ", value);
  return error;
}

void use_slices(std::vector<float>& data) {
  const cudaExtent whole = {kWidth, kHeight, kDepth};
  for (const unsigned flags : {cudaArrayDefault, cudaArrayLayered}) {
    cudaArray_t array = nullptr;
    SHOW(cudaMalloc3DArray(&array, &kFloat, whole, flags));
    SHOW(fill(array, data.data(), {}, whole));
    SHOW(fill(array, data.data(), {4, 1, 1}, {12, 4, 2}));
    SHOW(fill(array, data.data(), {0, 0, 1}, whole));
    SHOW(show_part(array));
    SHOW(show(resource_of(array), reading(cudaAddressModeClamp, true), flags == 0 ? kVolume : kLayers, 4.1F));
  }
  cudaResourceDesc levels{cudaResourceTypeMipmappedArray};
  SHOW(cudaMallocMipmappedArray(&levels.res.mipmap.mipmap, &kFloat, {kWidth, kHeight, 0}, 20));
  cudaArray_t level = nullptr;
  for (unsigned index = 0; cudaGetMipmappedArrayLevel(&level, levels.res.mipmap.mipmap, index) == cudaSuccess;
       ++index) {
    cudaExtent extent{};
    cudaArrayGetInfo(nullptr, &extent, nullptr, level);
    std::printf("%zu by %zu by %zu\n", extent.width, extent.height, extent.depth);
    fill(level, data.data() + 100 * index, {}, {extent.width, extent.height, 1});
  }
  cudaGetLastError();
  cudaTextureDesc how = reading(cudaAddressModeWrap, true, false, true);
  how.mipmapFilterMode = cudaFilterModeLinear;
  how.maxMipmapLevelClamp = 4;
  SHOW(show(levels, how, kLevels, 0.37F));
  SHOW(cudaFreeMipmappedArray(levels.res.mipmap.mipmap));
}

void make_wrong_arrays() {
  cudaArray_t array = nullptr;
  const cudaChannelFormatDesc three = {32, 32, 32, 0, cudaChannelFormatKindFloat};
  SHOW(cudaMallocArray(&array, &three, 4, 4));
  SHOW(cudaMallocArray(&array, &kFloat, 0, 4));
  SHOW(cudaMallocArray(&array, &kFloat, 1 << 20, 4));
  SHOW(cudaMalloc3DArray(&array, &kFloat, make_cudaExtent(4, 0, 4)));
  SHOW(cudaMalloc3DArray(&array, &kFloat, make_cudaExtent(4, 4, 0), cudaArrayLayered));
  SHOW(cudaMalloc3DArray(&array, &kFloat, make_cudaExtent(4, 8, 6), cudaArrayCubemap));
  SHOW(cudaMalloc3DArray(&array, &kFloat, make_cudaExtent(4, 4, 6), cudaArrayCubemap));
  cudaDeviceProp gpu{};
  cudaGetDeviceProperties(&gpu, 0);
  std::printf("%d %d %d %d %d\n", gpu.maxTexture1D, gpu.maxTexture2D[1], gpu.maxTexture2DLayered[2],
              gpu.maxSurface3D[0], gpu.maxSurfaceCubemapLayered[1]);
}

}  // namespace

int main() {
  std::vector<float> data(kWidth * kHeight * kDepth);
  for (size_t index = 0; index < data.size(); ++index) data[index] = index * index % 97 / 7.0F;
  use_memory(data);
  use_planes(data);
  use_slices(data);
  make_wrong_arrays();
}
