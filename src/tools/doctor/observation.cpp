#include "tools/doctor/observation.h"

#include <format>

#include "shm_injector/sizing.h"

namespace shm_injector::doctor {

std::vector<Symptom> check(const Observation& seen) {
  using enum Kind;
  // The usual soft limit. It is enough for most jobs, so only a lower one counts as a fault.
  constexpr std::int64_t kUsualOpenFiles = 1024;
  std::vector<Symptom> found;
  if (seen.size && seen.size != kUnlimited && reaches_limit(*seen.size, seen.memory_limit)) {
    found.push_back({"over-memory-limit", kNote,
                     std::format("/dev/shm ({}) is not under the memory limit ({}), so filling it "
                                 "brings the OOM killer instead of an error.",
                                 describe_size(*seen.size), describe_size(*seen.memory_limit))});
  }
  if (seen.exists == false) {
    found.push_back({"missing", kNotSize, "There is no /dev/shm.", {kMakeWritable}});
  } else if (seen.writable == false) {
    found.push_back(
        {"not-writable", kNotSize, "This user may not write to /dev/shm.", {kMakeWritable}});
  }
  if (seen.free_inodes == 0) {
    found.push_back({"no-inodes",
                     kNotSize,
                     "/dev/shm has no free inodes, so no new segment can be made.",
                     {kRemoveLeftovers}});
  }
  if (seen.leftover_files > 0) {
    found.push_back({"leftovers",
                     kNote,
                     std::format("Files named torch_* or nccl-* take {} of /dev/shm. Unless a job "
                                 "is running, a killed one left them.",
                                 describe_size(seen.leftover_bytes.value_or(0))),
                     {kRemoveLeftovers}});
  }
  if (seen.open_files && seen.open_files <= kUsualOpenFiles) {
    found.push_back({"low-open-file-limit",
                     seen.open_files < kUsualOpenFiles ? kNotSize : kNote,
                     std::format("The open-file limit is {}, and PyTorch holds one descriptor for "
                                 "each shared tensor.",
                                 *seen.open_files),
                     {kRaiseOpenFiles}});
  }
  return found;
}

void add_observation(const Observation& seen, report::Report& result) {
  using report::or_null;
  report::Finding table{.code = "observed", .result = report::Result::kPassed};
  report::Json& fields = result.fields["observed"];
  fields = {{"exists", or_null(seen.exists)}, {"writable", or_null(seen.writable)}};
  const auto add = [&](std::string_view field, std::optional<std::int64_t> value,
                       const char* column = nullptr) {
    fields[field] = value == kUnlimited ? report::Json("unlimited") : or_null(value);
    if (column == nullptr) return;
    result.columns.emplace_back(column);
    table.row.push_back(!value                     ? "unknown"
                        : value == kUnlimited      ? "unlimited"
                        : field.ends_with("Bytes") ? describe_size(*value)
                                                   : std::to_string(*value));
  };
  add("sizeBytes", seen.size, "SIZE");
  add("usedBytes", seen.used, "USED");
  add("freeInodes", seen.free_inodes, "FREE INODES");
  add("leftoverFiles", seen.leftover_files, "LEFTOVER FILES");
  add("leftoverBytes", seen.leftover_bytes);
  add("memoryLimitBytes", seen.memory_limit, "MEMORY LIMIT");
  add("oomKills", seen.oom_kills);
  add("processMemoryBytes", seen.process_memory);
  add("openFiles", seen.open_files, "OPEN-FILE LIMIT");
  add("openFilesHard", seen.open_files_hard);
  result.findings.push_back(std::move(table));
  if (!seen.used && seen.size != kUnlimited && seen.exists != false &&
      result.result() != report::Result::kNotChecked) {
    result.add_unread({{"the use of /dev/shm", "The container did not show it"}});
  }
}

}  // namespace shm_injector::doctor
