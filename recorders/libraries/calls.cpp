#include "libraries/calls.hpp"

#include <bit>
#include <utility>

#include "program/libraries/recipe_json.hpp"
#include "stand_in/contexts.hpp"
#include "stand_in/gpu.hpp"
#include "stand_in/host.hpp"
#include "stand_in/streams.hpp"

namespace smsp::libraries {

int library_api(int cuda_failed, const std::function<void()>& body) {
  int status = 0;
  const CUresult result = record::driver_api([&] {
    try {
      body();
    } catch (const Failure& failure) {
      status = failure.status;
    }
  });
  return result == CUDA_SUCCESS ? status : cuda_failed;
}

void checked(cudaError_t error) { record::require(error == cudaSuccess, error); }

void lacks_use(const std::string& use) {
  record::stop(
      "the program calls " + use +
      ", which smsp lacks without a GPU; leave out that call, or record the program on a GPU with smsp capture");
}

Value Writer::step(Step step) {
  recipe_.steps.push_back(std::move(step));
  return static_cast<Value>(recipe_.steps.size()) - 1;
}

Value Writer::operator()(Op op, std::vector<Value> inputs, const Sizes& sizes, const Sizes& numbers) {
  return step({op, std::move(inputs), {.sizes = sizes}, numbers});
}

Value Writer::constant(double number) { return step({.numbers = {std::bit_cast<std::int64_t>(number)}}); }

void Writer::blend(double alpha, Value value, double beta, const Tensor& tensor) {
  Writer& write = *this;
  if (alpha != 1) value = write(Op::scale, {constant(alpha), value});
  if (beta != 0) value = write(Op::add, {value, write(Op::multiply, {constant(beta), load(tensor)})});
  store(value, tensor);
}

void Writer::queue(const char* library, const std::string& name, const estimates::Shape& shape,
                   cudaStream_t stream) const {
  record::use_primary_context();
  // On a GPU the call would launch a kernel, so that is its type in a graph.
  record::submit(record::stream_at(stream),
                 record::Work(CU_GRAPH_NODE_TYPE_KERNEL, record::LibraryCall{Call{name, library, shape, recipe_}}));
}

}  // namespace smsp::libraries
