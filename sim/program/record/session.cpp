#include "program/record/session.hpp"

#include <fmt/core.h>

#include <boost/algorithm/hex.hpp>
#include <limits>

#include "exec/compute/fault.hpp"
#include "program/capture/textures.hpp"
#include "program/capture/transfers.hpp"
#include "program/libraries/answer.hpp"
#include "program/record/code.hpp"
#include "program/record/device_facts.hpp"
#include "program/record/file_names.hpp"
#include "program/record/files.hpp"
#include "program/record/protocol.hpp"
#include "program/record/rows.hpp"

namespace smsp::record {
namespace {

using device::MemoryKind;
using nlohmann::json;

Dim3 shape_in(const json& sizes) { return {sizes.at(0), sizes.at(1), sizes.at(2)}; }

Launch launch_in(const json& record) {
  const auto parameters =
      std::make_shared<const std::string>(boost::algorithm::unhex(record.at("parameters").get<std::string>()));
  Launch launch{
      .grid = shape_in(record.at("grid")),
      .block = shape_in(record.at("block")),
      .shared_bytes = record.at("static_shared_bytes").get<int>() + record.at("dynamic_shared_bytes").get<int>(),
      .registers = record.at("registers").get<int>(),
      .arguments = {{.kind = Argument::Kind::parameter_area,
                     .bytes = static_cast<int>(parameters->size()),
                     .content = parameters}},
      .cooperative = record.at("cooperative")};
  if (record.contains("shared_carveout_percent"))
    launch.carveout_percent = record["shared_carveout_percent"].get<int>();
  if (const Dim3 cluster = shape_in(record.at("cluster")); cluster.size() > 1) launch.cluster = cluster;
  return launch;
}

std::vector<Buffer> buffers_in(const json& work) {
  std::vector<Buffer> buffers;
  for (const json& buffer : work.value("buffers", json::array()))
    buffers.push_back(
        {buffer.at("address"), buffer.at("bytes").get<std::uint64_t>(), nullptr, buffer.value("host", false)});
  return buffers;
}

json kind_at(device::Memory& memory, std::uint64_t address) {
  const device::Allocation* allocation = memory.find(address);
  return allocation != nullptr ? json(allocation->kind) : json();
}

}  // namespace

void Session::guarded(const std::function<void()>& work) {
  try {
    work();
    context_.end_call();
  } catch (const exec::KernelFault& fault) {
    progress_.reset();
    gpu_.tell(fmt::format("error: {}", fault.what()));
    fault_ = static_cast<int>(fault.fault());
  } catch (...) {
    progress_.reset();
    throw;
  }
  progress_.reset();
}

json Session::reply_to(const json& question) {
  const std::string kind = question.begin().key();
  const json& about = question.front();
  if (kind == "device") return {{"answer", facts_of(gpu_.arch)}};
  if (kind == "occupancy") return {{"answer", occupancy_for(about, gpu_.arch)}};
  if (kind == "queue") queue(about);
  gpu_.has_used_events |= kind == "events";
  if (kind == "queue" || kind == "events") return {};
  json found;
  try {
    if (!fault_) guarded([&] { found = answer(kind, about); });
  } catch (const device::Refused& refused) {
    return {{"refusal", refused.error}};
  } catch (const UnusableCode& unusable) {
    found = {{"failure", unusable.error}, {"cause", unusable.what()}};
  }
  return fault_ ? json{{"refusal", *fault_}, {"sticky", true}} : json{{"answer", std::move(found)}};
}

json Session::answer(const std::string& kind, const json& about) {
  if (kind == "module") return load(about);
  if (kind == "link") return {{"cubin", gpu_.kernels.linked(about)}};
  if (kind == "launch") return launch(about);
  if (kind == "library_call") return libraries::answer(about, context_, gpu_.arch);
  if (kind == "ends") return ends(about);
  if (kind == "texture") return context_.add_texture(about);
  if (kind == "forget_texture") {
    context_.remove_texture(about);
  } else if (kind == "synchronise") {
    context_.synchronise();
  } else if (kind == "heap") {
    context_.set_heap_bytes(about);
  } else {
    return answer_on_memory(kind, about);
  }
  return {};
}

json Session::answer_on_memory(const std::string& kind, const json& about) {
  device::Memory& memory = context_.memory();
  if (kind == "shared_file") return context_.host_memory().shared_file();
  if (kind == "allocate") return memory.allocate(about.at("bytes"), about.at("kind"));
  if (kind == "move") {
    copy_rows(memory, about);
    return {};
  }
  if (kind == "release") {
    memory.release(about);
    return {};
  }
  if (kind == "reveal") {
    memory.reveal(about);
    return {};
  }
  if (kind == "adopt") {
    memory.adopt(about.at("address"), about.at("bytes"));
    return {};
  }
  const Rows rows = about;
  kind == "fill" ? fill_rows(memory, rows) : copy_rows(memory, rows);
  return {kind_at(memory, rows.to), kind_at(memory, rows.from)};
}

json Session::load(const json& about) {
  const std::string cubin = gpu_.kernels.cubin_of(about);
  modules_.push_back(load_module(read_file(gpu_.folder / kBlobFolder / cubin), context_.memory()));
  return {{"number", modules_.size() - 1}, {"cubin", cubin}, {"addresses", modules_.back().addresses}};
}

const device::Kernel& Session::kernel_of(const json& launch) {
  return gpu_.kernels.find(launch.at("cubin"), launch.at("kernel"), launch.at("static_shared_bytes"));
}

json Session::launch(const json& about) {
  const json& record = about.at("record");
  const device::TimedInputs inputs =
      context_.launch(kernel_of(record), modules_.at(about.at("module")), launch_in(record), true);
  json found = {{"buffers", json::array()}};
  for (const device::TimedBuffer& buffer : inputs.buffers) {
    if (buffer.file) found["contents"].push_back({found["buffers"].size(), *buffer.file});
    found["buffers"].push_back({{"address", buffer.range.lower()}, {"bytes", device::bytes_in(buffer.range)}});
    const json kind = kind_at(context_.memory(), buffer.range.lower());
    if (kind == MemoryKind::pinned || kind == MemoryKind::registered) found["buffers"].back()["host"] = true;
  }
  for (const auto& [bank, offset, file] : inputs.constants)
    found["constants"].push_back({{"bank", bank}, {"offset", offset}, {"content", file}});
  if (!inputs.textures.empty()) found["textures"] = list_of(inputs.textures);
  return found;
}

Content Session::content_of(const std::string& blob) {
  Content& content = contents_[blob];
  if (!content) content = std::make_shared<const std::string>(read_file(gpu_.folder / kBlobFolder / blob));
  return content;
}

Work Session::work_in(const json& keys) {
  Field::Source source;
  const Field field(keys, "", source);
  if (keys.contains("bytes")) return transfer_in(field, keys.contains("from"));
  if (!keys.contains("kernel")) {
    return LibraryCall{.name = keys.at("name"),
                       .shape = keys.value("shape", ""),
                       .buffers = buffers_in(keys),
                       .estimated_microseconds = keys.value("estimated_microseconds", 0.0)};
  }
  const device::Kernel& kernel = kernel_of(keys);
  Launch launch = launch_in(keys);
  launch.buffers = buffers_in(keys);
  launch.textures = textures_of(field);
  for (const json& content : keys.value("contents", json::array()))
    launch.buffers.at(content[0]).content = content_of(content[1]);
  for (const json& constant : keys.value("constants", json::array()))
    launch.constants.push_back({constant.at("bank"), constant.at("offset"), content_of(constant.at("content"))});
  return KernelWork{keys.at("kernel"), &kernel, std::move(launch)};
}

void Session::queue(const json& about) {
  if (const auto work = about.find("work"); work != about.end()) {
    kernels_of_works_.push_back(work->contains("kernel") ? &kernel_of(*work) : nullptr);
    Work whole = work_in(*work);
    Identity identity = identities_.of(whole);
    timer_->add(std::move(whole), std::move(identity));
  }
  timer_->queue(about.at("queued"));
}

std::vector<std::uint64_t> Session::advance(double now) {
  std::vector<std::uint64_t> failed;
  std::set<std::size_t> checked;
  for (const Timer::Failure& failure : timer_->advance(now)) {
    failed.push_back(failure.operation);
    if (!checked.insert(failure.work).second) continue;
    const device::Kernel& kernel = *kernels_of_works_.at(failure.work);
    if (!has_ended_) context_.check(kernel);
    tell(fmt::format("A launch that cannot be simulated takes no time, and events give NaN around it. {}: {}",
                     kernel.name, failure.cause));
  }
  return failed;
}

json Session::ends(const json& about) {
  json found = {{"failures", advance(about.at("now"))}, {"ends", json::array()}};
  for (const std::uint64_t operation : about.at("operations")) found["ends"].push_back(timer_->end_of(operation));
  return found;
}

/// A program may poll its managed or pinned memory until a kernel has written it.
void Session::idle() {
  try {
    if (!fault_ && context_.may_be_awaited()) guarded([&] { context_.synchronise(); });
  } catch (const InputError& error) {
    tell(fmt::format("error: {}", error.what()));
  }
}

void Session::end() {
  has_ended_ = true;
  try {
    if (!fault_ && gpu_.options.values == device::Values::all) guarded([&] { context_.synchronise(); });
    if (!fault_) advance(std::numeric_limits<double>::infinity());
  } catch (const InputError& error) {
    tell(fmt::format("error: {}", error.what()));
  } catch (const std::runtime_error&) {
    // The launches that are left need the memory of the process, or smsp has been stopped. They count as never
    // computed.
  }
  gpu_.counts.launched += context_.counts().launched;
  gpu_.counts.computed += context_.counts().computed;
  gpu_.counts.repeated += context_.counts().repeated;
  gpu_.counts.read_timer += context_.counts().read_timer;
}

void Session::read(std::uint64_t address, std::span<std::byte> to) {
  channel_.send({{"read", {address, to.size()}}});
  channel_.receive_bytes(to);
}

void Session::write(std::uint64_t address, std::span<const std::byte> from) {
  channel_.send({{"write", {address, from.size()}}});
  channel_.send_bytes(from);
}

void Session::print(std::string_view text, bool is_error) {
  if (!has_ended_) channel_.send({{is_error ? "print_error" : "print", text}});
}

void Session::tell(const std::string& sentence) {
  progress_.reset();
  if (gpu_.told.insert(sentence).second) gpu_.tell(sentence);
}

void Session::progress(std::uint64_t done, std::uint64_t blocks) {
  if (!progress_) progress_.emplace("blocks", "computing");
  (*progress_)(done, blocks);
}

bool Session::has_room_for(std::uint64_t bytes) {
  if (gpu_.content_bytes + bytes <= room_for_content_of(bytes)) return true;
  tell("The data for timing has reached its limit of 2 GB, so some later launches are timed with guesses.");
  return false;
}

std::string Session::keep(std::string_view bytes) {
  std::string name = blob_name(bytes);
  const std::filesystem::path file = gpu_.folder / kBlobFolder / name;
  if (std::filesystem::exists(file)) return name;
  const std::filesystem::path partial = gpu_.folder / "partial";
  write_file(partial, bytes);
  std::filesystem::rename(partial, file);
  gpu_.content_bytes += bytes.size();
  return name;
}

device::LaunchKind Session::kind_of(const device::Call& call) {
  KernelWork work{.kernel = call.kernel, .launch = call.launch};
  work.launch.buffers = {{device::kFirstDeviceAddress, device::kFirstSharedAddress - device::kFirstDeviceAddress}};
  Identity identity = identities_.of(work);
  return {std::move(identity.kind), std::move(identity.pointers)};
}

}  // namespace smsp::record
