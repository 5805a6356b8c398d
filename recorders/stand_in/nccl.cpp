// NCCL for one rank, where every collective is a copy. A toolkit has no nccl.h, so its few numbers are written out
// here.
#include <array>
#include <string>

#include "stand_in/gpu.hpp"
#include "stand_in/handles.hpp"
#include "stand_in/host.hpp"

using namespace smsp::record;

namespace {

enum NcclResult : int { nccl_success = 0, nccl_cuda_error = 1, nccl_invalid_argument = 4 };

struct NcclId {
  std::array<char, 128> bytes;
};

struct Communicator {
  static constexpr cudaError_t kBadHandle = cudaErrorInvalidValue;
};

NcclResult nccl_call(const std::function<void()>& body) {
  const CUresult outcome = driver_api(body);
  if (outcome == CUDA_SUCCESS) return nccl_success;
  return outcome == CUDA_ERROR_INVALID_VALUE ? nccl_invalid_argument : nccl_cuda_error;
}

NcclResult create_communicator(void** made, int ranks, int rank) {
  if (ranks > 1) {
    stop("the program starts NCCL with " + std::to_string(ranks) +
         " ranks, and smsp simulates one GPU; run it with one rank, or record it on GPUs with smsp capture");
  }
  return nccl_call([&] {
    require(ranks == 1 && rank == 0);
    result(made) = keep_new(Communicator{});
  });
}

NcclResult answer_of(const void* communicator, int* to, int value) {
  return nccl_call([&] {
    object_at<Communicator>(communicator);
    result(to) = value;
  });
}

NcclResult collective(const void* from, void* to, size_t count, unsigned type, int root, const void* communicator,
                      CUstream stream) {
  // By ncclDataType_t: integers of 8, 32 and 64 bits, FP16, FP32, FP64, BF16, and both FP8.
  constexpr std::array<size_t, 12> kBytes = {1, 1, 4, 4, 8, 8, 2, 4, 8, 2, 1, 1};
  return nccl_call([&] {
    object_at<Communicator>(communicator);
    require(type < kBytes.size() && root == 0);
    if (from == to) return;
    checked(cuMemcpyAsync(reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from), count * kBytes[type],
                          stream));
  });
}

}  // namespace

extern "C" {

NcclResult ncclGetVersion(int* version) {
  constexpr int kVersion = 22800;
  return nccl_call([&] { result(version) = kVersion; });
}

const char* ncclGetErrorString(NcclResult error) {
  if (error == nccl_success) return "no error";
  return error == nccl_invalid_argument ? "invalid argument" : "a call of CUDA has failed";
}

const char* ncclGetLastError(const void*) { return ""; }

NcclResult ncclGetUniqueId(NcclId* id) {
  return nccl_call([&] { result(id) = {}; });
}

NcclResult ncclCommInitRank(void** made, int ranks, NcclId, int rank) { return create_communicator(made, ranks, rank); }
NcclResult ncclCommInitRankConfig(void** made, int ranks, NcclId, int rank) {
  return create_communicator(made, ranks, rank);
}
NcclResult ncclCommInitRankScalable(void** made, int ranks, int rank) { return create_communicator(made, ranks, rank); }
NcclResult ncclCommInitAll(void** made, int devices) { return create_communicator(made, devices, 0); }

/// A negative colour is in no group.
NcclResult ncclCommSplit(const void*, int colour, int, void** made) {
  return colour >= 0 ? create_communicator(made, 1, 0) : nccl_call([&] { result(made) = nullptr; });
}

NcclResult ncclCommFinalize(const void* communicator) {
  return nccl_call([&] { object_at<Communicator>(communicator); });
}

NcclResult ncclCommDestroy(const void* communicator) {
  return nccl_call([&] { forget<Communicator>(communicator); });
}

NcclResult ncclCommAbort(const void* communicator) { return ncclCommDestroy(communicator); }

NcclResult ncclCommCount(const void* communicator, int* ranks) { return answer_of(communicator, ranks, 1); }
NcclResult ncclCommUserRank(const void* communicator, int* rank) { return answer_of(communicator, rank, 0); }
NcclResult ncclCommCuDevice(const void* communicator, int* ordinal) { return answer_of(communicator, ordinal, 0); }

/// A watchdog polls this, so it takes no lock, which would stop the program's clock.
NcclResult ncclCommGetAsyncError(const void*, NcclResult* error) {
  give(error, nccl_success);
  return nccl_success;
}

// With one rank nothing can wait for another, so a group's calls are queued as they come.
NcclResult ncclGroupStart() { return nccl_success; }
NcclResult ncclGroupEnd() { return nccl_success; }

NcclResult ncclAllReduce(const void* from, void* to, size_t count, unsigned type, int, const void* communicator,
                         CUstream stream) {
  return collective(from, to, count, type, 0, communicator, stream);
}

NcclResult ncclReduce(const void* from, void* to, size_t count, unsigned type, int, int root, const void* communicator,
                      CUstream stream) {
  return collective(from, to, count, type, root, communicator, stream);
}

NcclResult ncclReduceScatter(const void* from, void* to, size_t count, unsigned type, int, const void* communicator,
                             CUstream stream) {
  return collective(from, to, count, type, 0, communicator, stream);
}

NcclResult ncclAllGather(const void* from, void* to, size_t count, unsigned type, const void* communicator,
                         CUstream stream) {
  return collective(from, to, count, type, 0, communicator, stream);
}

NcclResult ncclAlltoAll(const void* from, void* to, size_t count, unsigned type, const void* communicator,
                        CUstream stream) {
  return collective(from, to, count, type, 0, communicator, stream);
}

NcclResult ncclBroadcast(const void* from, void* to, size_t count, unsigned type, int root, const void* communicator,
                         CUstream stream) {
  return collective(from, to, count, type, root, communicator, stream);
}

NcclResult ncclBcast(void* array, size_t count, unsigned type, int root, const void* communicator, CUstream stream) {
  return collective(array, array, count, type, root, communicator, stream);
}
}
