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
  HostTime host_time;
  Streams streams{driver, journal, host_time};
  Recorder recorder{driver, journal, modules, streams};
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

/// The two forms of a call that uses a stream. In the second, stream 0 is the thread's.
struct Forms {
  CUpti_CallbackId legacy;
  CUpti_CallbackId per_thread;
};

template <class Arguments>
CUstream stream_of(const Arguments& call) {
  if constexpr (requires { call.hStream; }) {
    return call.hStream;
  } else if constexpr (requires { call.config; }) {
    return call.config != nullptr ? call.config->hStream : nullptr;
  } else {
    return nullptr;
  }
}

/// Calls `handle` before and after each call, with the call, its arguments and its stream.
template <class Arguments, class Handle>
void on_stream(Forms forms, Handle handle) {
  for (const CUpti_CallbackId id : {forms.legacy, forms.per_thread}) {
    session->handlers[id] = [handle, per_thread = id == forms.per_thread](const CUpti_CallbackData& call) {
      const auto& arguments = arguments_of<Arguments>(call);
      CUstream stream = stream_of(arguments);
      handle(call, arguments, stream == nullptr && per_thread ? CU_STREAM_PER_THREAD : stream);
    };
  }
}

/// `read` gives a call's steps.
template <class Arguments, class Read>
void on_launch(Forms forms, Read read) {
  on_stream<Arguments>(forms, [read](const CUpti_CallbackData& call, const Arguments& arguments, CUstream stream) {
    if (call.callbackSite == CUPTI_API_EXIT)
      return session->recorder.after(call.correlationId, stream, succeeded(call));
    session->recorder.before(call.correlationId, read(arguments), stream);
  });
}

void flush(std::uint32_t flags) {
  if (getpid() == session->process && session->recorder.waiting()) session->cupti.cuptiActivityFlushAll(flags);
}

/// The durations are collected whenever the program has waited for the GPU. That delays no kernel that was queued, and
/// a program that dies later keeps them.
template <class Work>
void has_waited_for(Work work) {
  session->streams.has_ended(work);
  flush(0);
}

/// For a call that may wait for the GPU, which is none of the host's own time.
void pause_during(const CUpti_CallbackData& call) {
  call.callbackSite == CUPTI_API_ENTER ? session->host_time.pause() : session->host_time.resume();
}

/// A copy to the host that names no stream returns only when it has ended.
template <class Arguments>
void on_transfer(Forms forms) {
  on_stream<Arguments>(forms, [](const CUpti_CallbackData& call, const Arguments& arguments, CUstream stream) {
    pause_during(call);
    if (!succeeded(call) || Staging::is_copying()) return;
    session->recorder.before(call.correlationId, {{.transfer = transfer_of(arguments)}}, stream);
    session->recorder.after(call.correlationId, stream, true);
    if constexpr (
        requires { arguments.dstHost; } && !requires { arguments.hStream; })
      has_waited_for(stream);
  });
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
#define SMSP_FORMS(name, suffix) (Forms{CUPTI_DRIVER_TRACE_CBID_##name, CUPTI_DRIVER_TRACE_CBID_##name##_##suffix})

void watch_launches() {
  const auto one_kernel = [](const auto& call, LaunchRecord shape, void** extra) {
    KernelCall kernel = read_call(session->driver, call.f, std::move(shape), call.kernelParams, extra);
    kernel.library = session->origins.of_call(kernel);
    return std::vector<Step>{{.call = std::move(kernel)}};
  };
  on_launch<cuLaunchKernel_params>(SMSP_FORMS(cuLaunchKernel, ptsz),
                                   [=](const auto& call) { return one_kernel(call, shape_of(call), call.extra); });
  on_launch<cuLaunchCooperativeKernel_params>(SMSP_FORMS(cuLaunchCooperativeKernel, ptsz), [=](const auto& call) {
    LaunchRecord shape = shape_of(call);
    shape.cooperative = true;
    return one_kernel(call, shape, nullptr);
  });
  on_launch<cuLaunchKernelEx_params>(SMSP_FORMS(cuLaunchKernelEx, ptsz), [=](const auto& call) {
    if (call.config == nullptr) return std::vector<Step>();
    LaunchRecord shape = shape_of(*call.config);
    for (const CUlaunchAttribute& attribute : std::span(call.config->attrs, call.config->numAttrs)) {
      apply_attribute(attribute.id, attribute.value, shape);
    }
    return one_kernel(call, shape, call.extra);
  });
  on_launch<cuGraphLaunch_params>(SMSP_FORMS(cuGraphLaunch, ptsz),
                                  [](const auto& call) { return session->graphs.steps_of(call.hGraph); });
}

void watch_transfers() {
#define SMSP_WATCH(name, version, async_version)                        \
  on_transfer<name##version##_params>(SMSP_FORMS(name##version, ptds)); \
  on_transfer<name##Async##async_version##_params>(SMSP_FORMS(name##Async##async_version, ptsz))
  SMSP_WATCH(cuMemcpy, , );
  SMSP_WATCH(cuMemcpyHtoD, _v2, _v2);
  SMSP_WATCH(cuMemcpyDtoH, _v2, _v2);
  SMSP_WATCH(cuMemcpyDtoD, _v2, _v2);
  SMSP_WATCH(cuMemcpy2D, _v2, _v2);
  SMSP_WATCH(cuMemcpy3D, _v2, _v2);
  SMSP_WATCH(cuMemsetD8, _v2, );
  SMSP_WATCH(cuMemsetD16, _v2, );
  SMSP_WATCH(cuMemsetD32, _v2, );
  SMSP_WATCH(cuMemsetD2D8, _v2, );
  SMSP_WATCH(cuMemsetD2D16, _v2, );
  SMSP_WATCH(cuMemsetD2D32, _v2, );
#undef SMSP_WATCH
  on_transfer<cuMemcpy2DUnaligned_v2_params>(SMSP_FORMS(cuMemcpy2DUnaligned_v2, ptds));
}

void watch_events() {
  const auto record = [](const CUpti_CallbackData& call, const auto& arguments, CUstream stream) {
    if (succeeded(call)) session->streams.record(arguments.hEvent, stream);
  };
  on_stream<cuEventRecord_params>(SMSP_FORMS(cuEventRecord, ptsz), record);
  on_stream<cuEventRecordWithFlags_params>(SMSP_FORMS(cuEventRecordWithFlags, ptsz), record);
  on_stream<cuStreamWaitEvent_params>(SMSP_FORMS(cuStreamWaitEvent, ptsz),
                                      [](const CUpti_CallbackData& call, const auto& arguments, CUstream stream) {
                                        if (succeeded(call)) session->streams.wait(stream, arguments.hEvent);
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
        return graphs.set_transfer(call.hGraphExec, call.hNode, pitched_copy(node.memcpy.copyParams));
      case CU_GRAPH_NODE_TYPE_MEMSET: return graphs.set_transfer(call.hGraphExec, call.hNode, memset_node(node.memset));
      default: return;
    }
  });
  on_success<cuGraphExecChildGraphNodeSetParams_params>(
      SMSP_ID(cuGraphExecChildGraphNodeSetParams),
      [](const auto& call) { session->graphs.update(call.hGraphExec, call.childGraph, call.hNode); });
  on_success<cuGraphExecMemcpyNodeSetParams_params>(SMSP_ID(cuGraphExecMemcpyNodeSetParams), [](const auto& call) {
    session->graphs.set_transfer(call.hGraphExec, call.hNode, pitched_copy(*call.copyParams));
  });
  on_success<cuGraphExecMemsetNodeSetParams_params>(SMSP_ID(cuGraphExecMemsetNodeSetParams), [](const auto& call) {
    session->graphs.set_transfer(call.hGraphExec, call.hNode, memset_node(*call.memsetParams));
  });
  on_success<cuGraphNodeSetEnabled_params>(SMSP_ID(cuGraphNodeSetEnabled), [](const auto& call) {
    session->graphs.set_enabled(call.hGraphExec, call.hNode, call.isEnabled != 0);
  });
  on_success<cuGraphExecDestroy_params>(SMSP_ID(cuGraphExecDestroy),
                                        [](const auto& call) { session->graphs.destroy(call.hGraphExec); });
}

void watch_waits() {
  const auto for_context = [](const CUpti_CallbackData& call) {
    pause_during(call);
    if (call.callbackSite != CUPTI_API_EXIT) return;
    session->streams.all_have_ended();
    flush(0);
  };
  session->handlers[SMSP_ID(cuCtxSynchronize)] = for_context;
#if CUDA_VERSION >= 13000
  session->handlers[SMSP_ID(cuCtxSynchronize_v2)] = for_context;
#endif
  on_stream<cuStreamSynchronize_params>(SMSP_FORMS(cuStreamSynchronize, ptsz),
                                        [](const CUpti_CallbackData& call, const auto&, CUstream stream) {
                                          pause_during(call);
                                          if (succeeded(call)) has_waited_for(stream);
                                        });
  session->handlers[SMSP_ID(cuEventSynchronize)] = [](const CUpti_CallbackData& call) {
    pause_during(call);
    if (succeeded(call)) has_waited_for(arguments_of<cuEventSynchronize_params>(call).hEvent);
  };
  session->handlers[SMSP_ID(cuProfilerStart)] = [](const auto&) {
    session->journal.start_range();
    session->streams.start_range();
  };
  session->handlers[SMSP_ID(cuProfilerStop)] = [](const auto&) { session->journal.stop_range(); };
}

#undef SMSP_FORMS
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
  session->host_time.pause();
  guarded([&] {
    if (domain == CUPTI_CB_DOMAIN_RESOURCE) return on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    session->handlers.at(id)(*static_cast<const CUpti_CallbackData*>(data));
  });
  session->host_time.resume();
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
  watch_transfers();
  watch_events();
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
