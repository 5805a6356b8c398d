// The library's entry point, which the driver calls because CUDA_INJECTION64_PATH names it, and CUPTI's callbacks.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <span>
#include <unordered_map>

#include "cupti/recorder.hpp"

namespace smsp::record {
namespace {

struct Session {
  Journal& journal;
  pid_t process = getpid();
  Driver driver;
  Cupti cupti{journal.settings().folders};
  Modules modules;
  Origins origins;
  Graphs graphs{driver, cupti, journal, origins};
  Recorder recorder{driver, journal, modules};
  std::unordered_map<CUpti_CallbackId, std::function<void(const CUpti_CallbackData&)>> handlers;
};

/// It is never destroyed, as the program may launch kernels from its own destructors.
Session* session = nullptr;

/// A failure of the recorder must not become the program's.
template <class Work>
void guarded(Work work) {
  try {
    work();
  } catch (const std::exception& error) {
    static std::once_flag told;
    std::call_once(told, [&] { std::fprintf(stderr, "smsp: the capture will lack something: %s\n", error.what()); });
  }
}

bool succeeded(const CUpti_CallbackData& call) {
  return call.callbackSite == CUPTI_API_EXIT && *static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS;
}

template <class Arguments>
const Arguments& arguments_of(const CUpti_CallbackData& call) {
  return *static_cast<const Arguments*>(call.functionParams);
}

/// Calls `handle` with the arguments of each call that has succeeded.
template <class Arguments, class Handle>
void on_success(CUpti_CallbackId id, Handle handle) {
  session->handlers[id] = [handle](const CUpti_CallbackData& call) {
    if (succeeded(call)) handle(arguments_of<Arguments>(call));
  };
}

/// `read` gives a call's steps and its stream. The second id is the form of the call in which stream 0 is the thread's.
template <class Arguments, class Read>
void on_launch(CUpti_CallbackId id, CUpti_CallbackId per_thread_id, Read read) {
  for (const CUpti_CallbackId each : {id, per_thread_id}) {
    session->handlers[each] = [read, per_thread = each == per_thread_id](const CUpti_CallbackData& call) {
      if (call.callbackSite == CUPTI_API_EXIT) return session->recorder.after(call.correlationId, succeeded(call));
      auto [steps, stream] = read(arguments_of<Arguments>(call));
      if (stream == nullptr && per_thread) stream = CU_STREAM_PER_THREAD;
      session->recorder.before(call.correlationId, std::move(steps), stream);
    };
  }
}

/// `module_of` gives the handle of the module that a call may have loaded.
template <class Arguments, class ModuleOf>
void on_load(CUpti_CallbackId id, ModuleOf module_of) {
  session->handlers[id] = [module_of](const CUpti_CallbackData& call) {
    if (call.callbackSite == CUPTI_API_ENTER) Modules::begin_call();
    if (succeeded(call) && Modules::loaded_during_call())
      session->modules.end_call(module_of(arguments_of<Arguments>(call)));
  };
}

#define SMSP_ID(name) CUPTI_DRIVER_TRACE_CBID_##name

void watch_launches() {
  using Work = std::pair<std::vector<Step>, CUstream>;
  const auto one_kernel = [](const auto& call, LaunchRecord shape, void** extra, CUstream stream) {
    KernelCall kernel = read_call(session->driver, call.f, std::move(shape), call.kernelParams, extra);
    kernel.library = session->origins.of_call(kernel);
    return Work{{{.call = std::move(kernel)}}, stream};
  };
  on_launch<cuLaunchKernel_params>(SMSP_ID(cuLaunchKernel), SMSP_ID(cuLaunchKernel_ptsz), [=](const auto& call) {
    return one_kernel(call, shape_of(call), call.extra, call.hStream);
  });
  on_launch<cuLaunchCooperativeKernel_params>(SMSP_ID(cuLaunchCooperativeKernel),
                                              SMSP_ID(cuLaunchCooperativeKernel_ptsz), [=](const auto& call) {
                                                LaunchRecord shape = shape_of(call);
                                                shape.cooperative = true;
                                                return one_kernel(call, shape, nullptr, call.hStream);
                                              });
  on_launch<cuLaunchKernelEx_params>(SMSP_ID(cuLaunchKernelEx), SMSP_ID(cuLaunchKernelEx_ptsz), [=](const auto& call) {
    if (call.config == nullptr) return Work{};
    LaunchRecord shape = shape_of(*call.config);
    for (const CUlaunchAttribute& attribute : std::span(call.config->attrs, call.config->numAttrs)) {
      apply_attribute(attribute.id, attribute.value, shape);
    }
    return one_kernel(call, shape, call.extra, call.config->hStream);
  });
  on_launch<cuGraphLaunch_params>(SMSP_ID(cuGraphLaunch), SMSP_ID(cuGraphLaunch_ptsz), [](const auto& call) {
    return Work{session->graphs.steps_of(call.hGraph), call.hStream};
  });
}

void watch_modules() {
  const auto returned = [](const auto& call) { return *call.module; };
  on_load<cuModuleLoad_params>(SMSP_ID(cuModuleLoad), returned);
  on_load<cuModuleLoadData_params>(SMSP_ID(cuModuleLoadData), returned);
  on_load<cuModuleLoadDataEx_params>(SMSP_ID(cuModuleLoadDataEx), returned);
  on_load<cuModuleLoadFatBinary_params>(SMSP_ID(cuModuleLoadFatBinary), returned);
  on_load<cuModuleGetFunction_params>(SMSP_ID(cuModuleGetFunction), [](const auto& call) { return call.hmod; });
  on_load<cuLibraryGetModule_params>(SMSP_ID(cuLibraryGetModule), [](const auto& call) { return *call.pMod; });
  on_load<cuKernelGetFunction_params>(SMSP_ID(cuKernelGetFunction), [](const auto& call) {
    CUmodule module = nullptr;
    session->driver.cuFuncGetModule(&module, *call.pFunc);
    return module;
  });
}

/// A library may put its kernels into the program's graph, with no launch that would show whose they are.
void watch_nodes() {
  const auto kernel_node = [](const auto& call) {
    session->origins.of_call(read_node(session->driver, *call.nodeParams));
  };
  const auto any_node = [](const auto& call) {
    if (call.nodeParams->type != CU_GRAPH_NODE_TYPE_KERNEL) return;
    session->origins.of_call(read_node(session->driver, call.nodeParams->kernel));
  };
  on_success<cuGraphAddKernelNode_params>(SMSP_ID(cuGraphAddKernelNode), kernel_node);
  on_success<cuGraphAddKernelNode_v2_params>(SMSP_ID(cuGraphAddKernelNode_v2), kernel_node);
  on_success<cuGraphKernelNodeSetParams_params>(SMSP_ID(cuGraphKernelNodeSetParams), kernel_node);
  on_success<cuGraphKernelNodeSetParams_v2_params>(SMSP_ID(cuGraphKernelNodeSetParams_v2), kernel_node);
  on_success<cuGraphAddNode_params>(SMSP_ID(cuGraphAddNode), any_node);
  on_success<cuGraphAddNode_v2_params>(SMSP_ID(cuGraphAddNode_v2), any_node);
  on_success<cuGraphNodeSetParams_params>(SMSP_ID(cuGraphNodeSetParams), any_node);
}

void watch_graphs() {
  // Every form of these two calls starts with the same two arguments.
  for (const auto id :
       {SMSP_ID(cuGraphInstantiate), SMSP_ID(cuGraphInstantiate_v2), SMSP_ID(cuGraphInstantiateWithFlags),
        SMSP_ID(cuGraphInstantiateWithParams), SMSP_ID(cuGraphInstantiateWithParams_ptsz)}) {
    on_success<cuGraphInstantiateWithFlags_params>(
        id, [](const auto& call) { session->graphs.instantiate(*call.phGraphExec, call.hGraph); });
  }
  for (const auto id : {SMSP_ID(cuGraphExecUpdate), SMSP_ID(cuGraphExecUpdate_v2)}) {
    on_success<cuGraphExecUpdate_v2_params>(
        id, [](const auto& call) { session->graphs.update(call.hGraphExec, call.hGraph); });
  }
  const auto set_kernel = [](const auto& call) {
    session->graphs.set_kernel(call.hGraphExec, call.hNode, read_node(session->driver, *call.nodeParams));
  };
  on_success<cuGraphExecKernelNodeSetParams_params>(SMSP_ID(cuGraphExecKernelNodeSetParams), set_kernel);
  on_success<cuGraphExecKernelNodeSetParams_v2_params>(SMSP_ID(cuGraphExecKernelNodeSetParams_v2), set_kernel);
  on_success<cuGraphExecNodeSetParams_params>(SMSP_ID(cuGraphExecNodeSetParams), [](const auto& call) {
    const CUgraphNodeParams& node = *call.nodeParams;
    Graphs& graphs = session->graphs;
    switch (node.type) {
      case CU_GRAPH_NODE_TYPE_KERNEL:
        return graphs.set_kernel(call.hGraphExec, call.hNode, read_node(session->driver, node.kernel));
      case CU_GRAPH_NODE_TYPE_GRAPH: return graphs.update(call.hGraphExec, node.graph.graph, call.hNode);
      case CU_GRAPH_NODE_TYPE_MEMCPY:
        return graphs.set_destination(call.hGraphExec, call.hNode, node.memcpy.copyParams.dstDevice);
      case CU_GRAPH_NODE_TYPE_MEMSET: return graphs.set_destination(call.hGraphExec, call.hNode, node.memset.dst);
      default: return;
    }
  });
  on_success<cuGraphExecChildGraphNodeSetParams_params>(
      SMSP_ID(cuGraphExecChildGraphNodeSetParams),
      [](const auto& call) { session->graphs.update(call.hGraphExec, call.childGraph, call.hNode); });
  on_success<cuGraphExecMemcpyNodeSetParams_params>(SMSP_ID(cuGraphExecMemcpyNodeSetParams), [](const auto& call) {
    session->graphs.set_destination(call.hGraphExec, call.hNode, call.copyParams->dstDevice);
  });
  on_success<cuGraphExecMemsetNodeSetParams_params>(SMSP_ID(cuGraphExecMemsetNodeSetParams), [](const auto& call) {
    session->graphs.set_destination(call.hGraphExec, call.hNode, call.memsetParams->dst);
  });
  on_success<cuGraphNodeSetEnabled_params>(SMSP_ID(cuGraphNodeSetEnabled), [](const auto& call) {
    session->graphs.set_enabled(call.hGraphExec, call.hNode, call.isEnabled != 0);
  });
  on_success<cuGraphExecDestroy_params>(SMSP_ID(cuGraphExecDestroy),
                                        [](const auto& call) { session->graphs.destroy(call.hGraphExec); });
}

void flush(std::uint32_t flags) {
  if (getpid() == session->process && session->recorder.waiting()) session->cupti.cuptiActivityFlushAll(flags);
}

/// The durations are collected whenever the program has waited for the GPU. That delays no kernel that was queued, and
/// a program that dies later keeps them.
void watch_waits() {
  for (const auto id : {
         SMSP_ID(cuCtxSynchronize), SMSP_ID(cuStreamSynchronize), SMSP_ID(cuStreamSynchronize_ptsz),
#if CUDA_VERSION >= 13000
             SMSP_ID(cuCtxSynchronize_v2),
#endif
             SMSP_ID(cuEventSynchronize), SMSP_ID(cuMemcpyDtoH_v2), SMSP_ID(cuMemcpyDtoH_v2_ptds)
       }) {
    session->handlers[id] = [](const CUpti_CallbackData& call) {
      if (call.callbackSite == CUPTI_API_EXIT) flush(0);
    };
  }
  session->handlers[SMSP_ID(cuProfilerStart)] = [](const auto&) { session->journal.start_range(); };
  session->handlers[SMSP_ID(cuProfilerStop)] = [](const auto&) { session->journal.stop_range(); };
}

#undef SMSP_ID

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
    const auto& graph = *static_cast<const CUpti_GraphData*>(resource.resourceDescriptor);
    return session->graphs.cloned(graph.originalNode, graph.node);
  }
  const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    session->modules.loaded(module.moduleId, {module.pCubin, module.cubinSize});
  } else {
    session->modules.unloaded(module.moduleId);
  }
}

void CUPTIAPI on_callback(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* data) {
  guarded([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    session->handlers.at(id)(*static_cast<const CUpti_CallbackData*>(data));
  });
}

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
  constexpr std::size_t kBytes = 256 << 10;
  *buffer = static_cast<std::uint8_t*>(std::malloc(kBytes));
  *bytes = kBytes;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*bytes*/,
                          std::size_t used) {
  CUpti_Activity* record = nullptr;
  while (session->cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    // Later versions of the record only add members.
    const auto& kernel = *reinterpret_cast<const CUpti_ActivityKernel9*>(record);
    if (kernel.start == 0 || kernel.end <= kernel.start) continue;
    const Sizes grid = {static_cast<std::uint32_t>(kernel.gridX), static_cast<std::uint32_t>(kernel.gridY),
                        static_cast<std::uint32_t>(kernel.gridZ)};
    guarded([&] {
      session->recorder.ended(kernel.correlationId,
                              {kernel.name, grid, kernel.graphNodeId, session->graphs.lineage_of(kernel.graphNodeId),
                               kernel.end - kernel.start});
    });
  }
  std::free(buffer);
}

void start(Journal& journal) {
  session = new Session{journal};
  watch_launches();
  watch_modules();
  watch_nodes();
  watch_graphs();
  watch_waits();

  const Cupti& cupti = session->cupti;
  const auto check = [&](CUptiResult result) {
    const char* text = "an unknown error";
    if (result == CUPTI_SUCCESS) return;
    cupti.cuptiGetResultString(result, &text);
    throw std::runtime_error(std::string("CUPTI gave ") + text + "; is another profiler running?");
  };
  CUpti_SubscriberHandle subscriber = nullptr;
  check(cupti.cuptiSubscribe(&subscriber, on_callback, nullptr));
  for (const auto id : {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING,
                        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED}) {
    check(cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id));
  }
  // An older CUPTI refuses the calls that came after it, which its program does not make.
  for (const auto& [id, handler] : session->handlers) {
    cupti.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
  check(cupti.cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
  check(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
  std::atexit([] { flush(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); });
}

}  // namespace
}  // namespace smsp::record

extern "C" int InitializeInjection() {
  using namespace smsp::record;
  static std::once_flag started;
  std::call_once(started, [] { guarded([] { start(*new Journal); }); });
  return 1;
}
