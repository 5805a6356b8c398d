// Every graph has two engines, which need no workspace. The first uses the tensor cores, also for FP32.
#include "libraries/dnn/descriptor.hpp"

#include "libraries/dnn/graph.hpp"

namespace smsp::libraries {
namespace {

constexpr int kEngines = 2;

std::size_t element_bytes(cudnnBackendAttributeType_t type) {
  switch (type) {
    case CUDNN_TYPE_BOOLEAN:
    case CUDNN_TYPE_CHAR: return 1;
    case CUDNN_TYPE_HANDLE:
    case CUDNN_TYPE_INT64:
    case CUDNN_TYPE_DOUBLE:
    case CUDNN_TYPE_VOID_PTR: return 8;
    case CUDNN_TYPE_FRACTION: return sizeof(cudnnFraction_t);
    default: return 4;
  }
}

template <class Number>
Number number_in(const std::string& bytes) {
  Number number{};
  std::memcpy(&number, bytes.data(), std::min(bytes.size(), sizeof number));
  return number;
}

Descriptor::Attribute attribute_with(cudnnBackendAttributeType_t type, std::int64_t number) {
  return {type, {std::string(reinterpret_cast<const char*>(&number), element_bytes(type))}};
}

Descriptor::Attribute attribute_with(Descriptor::Parts parts) {
  return {CUDNN_TYPE_BACKEND_DESCRIPTOR, {}, std::move(parts)};
}

void add_needs_of_engine(Descriptor& configuration) {
  configuration.attributes[CUDNN_ATTR_ENGINECFG_WORKSPACE_SIZE] = attribute_with(CUDNN_TYPE_INT64, 0);
  configuration.attributes[CUDNN_ATTR_ENGINECFG_SHARED_MEMORY_USED] = attribute_with(CUDNN_TYPE_INT32, 0);
}

/// Adds the attributes that the library works out.
void finalize(Descriptor& descriptor) {
  auto& attributes = descriptor.attributes;
  switch (descriptor.type) {
    case CUDNN_BACKEND_TENSOR_DESCRIPTOR: {
      const Sizes sizes = descriptor.all(CUDNN_ATTR_TENSOR_DIMENSIONS);
      return expect(!sizes.empty() && std::ranges::min(sizes) > 0 &&
                        sizes.size() == descriptor.all(CUDNN_ATTR_TENSOR_STRIDES).size(),
                    CUDNN_STATUS_BAD_PARAM);
    }
    case CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR:
      attributes[CUDNN_ATTR_OPERATIONGRAPH_ENGINE_GLOBAL_COUNT] = attribute_with(CUDNN_TYPE_INT64, kEngines);
      return;
    case CUDNN_BACKEND_ENGINE_DESCRIPTOR:
      expect(descriptor.one(CUDNN_ATTR_ENGINE_GLOBAL_INDEX) < kEngines, CUDNN_STATUS_NOT_SUPPORTED);
      if (!descriptor.flag(CUDNN_ATTR_ENGINE_GLOBAL_INDEX)) {
        attributes[CUDNN_ATTR_ENGINE_NUMERICAL_NOTE] =
            attribute_with(CUDNN_TYPE_NUMERICAL_NOTE, CUDNN_NUMERICAL_NOTE_TENSOR_CORE);
      }
      return;
    case CUDNN_BACKEND_ENGINECFG_DESCRIPTOR: return add_needs_of_engine(descriptor);
    case CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR: {
      Descriptor::Parts results;
      for (int index = 0; index < kEngines; ++index) {
        const auto engine = std::make_shared<Descriptor>(Descriptor{CUDNN_BACKEND_ENGINE_DESCRIPTOR});
        engine->attributes = {{CUDNN_ATTR_ENGINE_OPERATION_GRAPH, descriptor.at(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH)},
                              {CUDNN_ATTR_ENGINE_GLOBAL_INDEX, attribute_with(CUDNN_TYPE_INT64, index)}};
        finalize(*engine);
        Descriptor configuration{CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                                 {{CUDNN_ATTR_ENGINECFG_ENGINE, attribute_with({engine})}}};
        add_needs_of_engine(configuration);
        results.push_back(std::make_shared<Descriptor>(std::move(configuration)));
      }
      attributes[CUDNN_ATTR_ENGINEHEUR_RESULTS] = attribute_with(std::move(results));
      return;
    }
    case CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR:
      attributes[CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE] = attribute_with(CUDNN_TYPE_INT64, 0);
      return;
    default: return;
  }
}

}  // namespace

const Descriptor::Attribute& Descriptor::at(Name name) const {
  expect(has(name), CUDNN_STATUS_BAD_PARAM);
  return attributes.at(name);
}

const Descriptor& Descriptor::part(Name name) const {
  expect(at(name).parts.size() == 1, CUDNN_STATUS_BAD_PARAM);
  return *at(name).parts.front();
}

Sizes Descriptor::all(Name name) const {
  Sizes numbers;
  for (const std::string& element : at(name).elements) numbers.push_back(number_in<std::int64_t>(element));
  return numbers;
}

std::int64_t Descriptor::one(Name name) const {
  expect(at(name).elements.size() == 1, CUDNN_STATUS_BAD_PARAM);
  return all(name).front();
}

double Descriptor::real(Name name, double otherwise) const {
  if (!has(name) || at(name).elements.empty()) return otherwise;
  const std::string& bytes = at(name).elements.front();
  return at(name).type == CUDNN_TYPE_FLOAT ? number_in<float>(bytes) : number_in<double>(bytes);
}

extern "C" {

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t descriptorType,
                                           cudnnBackendDescriptor_t* descriptor) {
  return dnn_api([&] {
    expect(descriptor != nullptr, CUDNN_STATUS_BAD_PARAM);
    *descriptor = record::keep_new(Descriptor{descriptorType});
  });
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  return dnn_api([&] { record::forget<Descriptor>(descriptor); });
}

cudnnStatus_t cudnnBackendFinalize(cudnnBackendDescriptor_t descriptor) {
  return dnn_api([&] { finalize(*object_of<Descriptor>(descriptor)); });
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType, int64_t elementCount,
                                       const void* arrayOfElements) {
  return dnn_api([&] {
    expect(elementCount == 0 || (elementCount > 0 && arrayOfElements != nullptr), CUDNN_STATUS_BAD_PARAM);
    Descriptor::Attribute attribute{attributeType};
    const std::size_t bytes = element_bytes(attributeType);
    for (std::int64_t index = 0; index < elementCount; ++index) {
      if (attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
        const void* const part = static_cast<const cudnnBackendDescriptor_t*>(arrayOfElements)[index];
        attribute.parts.push_back(std::make_shared<Descriptor>(*object_of<Descriptor>(part)));
      } else {
        attribute.elements.emplace_back(static_cast<const char*>(arrayOfElements) + index * bytes, bytes);
      }
    }
    object_of<Descriptor>(descriptor)->attributes[attributeName] = std::move(attribute);
  });
}

/// An attribute that is not there has no elements, as an engine has no knobs.
cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, cudnnBackendAttributeName_t attributeName,
                                       cudnnBackendAttributeType_t attributeType, int64_t requestedElementCount,
                                       int64_t* elementCount, void* arrayOfElements) {
  return dnn_api([&] {
    const Descriptor& from = *object_of<Descriptor>(descriptor);
    const Descriptor::Attribute attribute =
        from.has(attributeName) ? from.at(attributeName) : Descriptor::Attribute{attributeType};
    expect(attribute.type == attributeType, CUDNN_STATUS_BAD_PARAM);
    const std::int64_t count = std::ssize(attribute.parts) + std::ssize(attribute.elements);
    const std::int64_t given = arrayOfElements != nullptr ? std::min(count, requestedElementCount) : 0;
    if (elementCount != nullptr) *elementCount = given > 0 ? given : count;
    for (std::int64_t index = 0; index < given; ++index) {
      if (attributeType == CUDNN_TYPE_BACKEND_DESCRIPTOR) {
        *object_of<Descriptor>(static_cast<cudnnBackendDescriptor_t*>(arrayOfElements)[index]) =
            *attribute.parts[index];
      } else {
        const std::string& bytes = attribute.elements[index];
        bytes.copy(static_cast<char*>(arrayOfElements) + index * bytes.size(), bytes.size());
      }
    }
  });
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t executionPlan,
                                  cudnnBackendDescriptor_t variantPack) {
  return dnn_api([&] {
    const Descriptor& plan = *object_of<Descriptor>(executionPlan);
    const Descriptor& engine = plan.part(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG).part(CUDNN_ATTR_ENGINECFG_ENGINE);
    queue_graph(engine.part(CUDNN_ATTR_ENGINE_OPERATION_GRAPH).at(CUDNN_ATTR_OPERATIONGRAPH_OPS).parts,
                *object_of<Descriptor>(variantPack), !engine.flag(CUDNN_ATTR_ENGINE_GLOBAL_INDEX),
                object_of<Dnn>(handle)->stream);
  });
}
}

}  // namespace smsp::libraries
