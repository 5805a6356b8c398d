// What the replacements of all closed libraries have in common: the frame of a call, and the writing of its recipe.
#pragma once

#include <driver_types.h>

#include <functional>
#include <memory>
#include <string>

#include "program/libraries/recipe.hpp"
#include "stand_in/handles.hpp"

namespace smsp::libraries {

/// Ends a call with a status of the library's own.
struct Failure {
  int status = 0;
};

inline void expect(bool holds, int status) {
  if (!holds) throw Failure{status};
}

/// Runs a body as one of CUDA's calls, so its time is not the program's. Returns 0, the status of a Failure, or
/// `cuda_failed` if CUDA turned something down.
int library_api(int cuda_failed, const std::function<void()>& body);

/// For a call of CUDA within such a body.
void checked(cudaError_t error);

/// Ends the program at a use of a call that smsp lacks, such as "cublasLtMatmul with block scales".
[[noreturn]] void lacks_use(const std::string& use);

/// What a handle stands for. Fails with the object's kBadHandle unless `record::keep` made it.
template <class Object>
const std::shared_ptr<Object>& object_of(const void* handle) {
  const auto found = record::live<Object>().find(handle);
  expect(found != record::live<Object>().end(), Object::kBadHandle);
  return found->second;
}

template <class Object>
void destroy_object(const void* handle) {
  object_of<Object>(handle);
  record::forget<Object>(handle);
}

inline std::uint64_t address_in(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// A step's result.
using Value = int;

class Writer {
 public:
  explicit Writer(bool is_wide, std::int64_t repeats = 1) : recipe_{repeats, is_wide} {}

  Value step(Step step);
  Value operator()(Op op, std::vector<Value> inputs) { return step({op, std::move(inputs)}); }
  /// For a step that needs the sizes of its result.
  Value operator()(Op op, std::vector<Value> inputs, const Sizes& sizes, const Sizes& numbers = {});
  Value constant(double number);
  Value load(const Tensor& tensor) { return step({Op::load, {}, tensor}); }
  void store(Value value, const Tensor& tensor) { step({Op::store, {value}, tensor}); }
  /// Stores `alpha` times the value, plus `beta` times what the tensor held.
  void blend(double alpha, Value value, double beta, const Tensor& tensor);

  /// Puts the call into the stream, or into the graph that the stream is being captured for.
  void queue(const char* library, const std::string& name, const estimates::Shape& shape, cudaStream_t stream) const;

 private:
  Recipe recipe_;
};

}  // namespace smsp::libraries
