// The objects that a program holds handles of. A handle is the object's address.
#pragma once

#include <map>
#include <memory>

#include "stand_in/refusal.hpp"

namespace smsp::record {

/// The one object of its type. It is never destroyed, as a program may call CUDA from its own destructors.
template <class State>
State& lasting() {
  static auto* const state = new State;
  return *state;
}

/// Becomes any of CUDA's types of handle.
struct Handle {
  const void* object = nullptr;

  template <class Opaque>
  operator Opaque*() const {
    return static_cast<Opaque*>(const_cast<void*>(object));
  }
};

template <class Object>
auto& live() {
  return lasting<std::map<const void*, std::shared_ptr<Object>>>();
}

template <class Object>
Handle keep(std::shared_ptr<Object> object) {
  const Handle handle{object.get()};
  live<Object>()[handle.object] = std::move(object);
  return handle;
}

template <class Object>
Handle keep_new(Object object) {
  return keep(std::make_shared<Object>(std::move(object)));
}

/// Throws the object's kind of Refusal for a handle that was never made or has been destroyed.
template <class Object>
const std::shared_ptr<Object>& shared_at(const void* handle) {
  const auto found = live<Object>().find(handle);
  require(found != live<Object>().end(), Object::kBadHandle);
  return found->second;
}

template <class Object>
Object& object_at(const void* handle) {
  return *shared_at<Object>(handle);
}

/// The object's destructor may forget others.
template <class Object>
void forget(const void* handle) {
  const auto entry = live<Object>().extract(handle);
}

template <class Object>
void destroy(const void* handle) {
  shared_at<Object>(handle);
  forget<Object>(handle);
}

template <class Object>
void forget_all() {
  while (!live<Object>().empty()) forget<Object>(live<Object>().begin()->first);
}

}  // namespace smsp::record
