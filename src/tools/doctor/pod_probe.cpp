#include <algorithm>
#include <charconv>
#include <ranges>

#include "shm_injector/text.h"
#include "tools/doctor/probes.h"

namespace shm_injector::doctor {
namespace {

constexpr std::string_view kScript = R"sh(
exec 2>/dev/null
if [ -d /dev/shm ]; then
  echo exists 1
  if [ -w /dev/shm ]; then echo writable 1; else echo writable 0; fi
  # BusyBox tells root that anything is writable. The last mount is the one in sight.
  while read -r _ target _ options _; do
    [ "$target" = /dev/shm ] && access=${options%%,*}
  done </proc/mounts
  [ "$access" = ro ] && echo writable 0
  stat -f -c 'filesystem %S %b %a %c %d' /dev/shm/
  find /dev/shm/ -maxdepth 1 \( -name 'torch_*' -o -name 'nccl-*' \) \
    -exec stat -c 'leftover %b %B' {} + && echo listed
else
  echo exists 0
fi
walk() {
  group=${2%/}
  while :; do
    read -r limit <"$1$group/$3" && echo "memory-limit $limit"
    for file in "$4" memory.stat; do
      while read -r figure; do echo "$figure"; done <"$1$group/$file"
    done
    case $group in */*) group=${group%/*} ;; *) return ;; esac
  done
}
while IFS=: read -r _ controllers path; do
  case $controllers in
    '') walk /sys/fs/cgroup "$path" memory.max memory.events ;;
    *memory*) walk /sys/fs/cgroup/memory "$path" memory.limit_in_bytes memory.oom_control ;;
  esac
done </proc/self/cgroup
while read -r _ second third soft hard _; do
  [ "$second $third" = "open files" ] && echo "open-files $soft $hard"
done <"/proc/$1/limits"
exit 0
)sh";

/// cgroup v1 writes "no limit" as the largest multiple of the page size. No machine has 1 EiB.
constexpr Bytes kBeyondAnyMachine = Bytes{1} << 60;

std::vector<std::int64_t> numbers_in(std::string_view text) {
  std::vector<std::int64_t> numbers;
  for (const auto range : std::views::split(text, ' ')) {
    const auto word = trimmed(std::string_view(range));
    std::uint64_t count = word == "max" || word == "unlimited" ? kUnlimited : 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), count);
    if (count == kUnlimited || (error == std::errc() && end == word.end()))
      numbers.push_back(count >= kBeyondAnyMachine ? kUnlimited : static_cast<std::int64_t>(count));
  }
  return numbers;
}

/// Records what statfs says of /dev/shm. A tmpfs with no limit reports zero blocks or zero inodes.
void note_filesystem(Bytes block_size, std::int64_t blocks, std::int64_t free_blocks,
                     std::int64_t inodes, std::int64_t free_inodes, Observation& seen) {
  if (block_size <= 0) return;
  if (blocks <= 0 || blocks >= kBeyondAnyMachine / block_size) {
    seen.size = kUnlimited;
  } else {
    seen.size = blocks * block_size;
    seen.used = (blocks - std::min(free_blocks, blocks)) * block_size;
  }
  seen.free_inodes = inodes <= 0 ? kUnlimited : free_inodes;
}

/// A container may print any number, so the sum stops at kUnlimited instead of overflowing.
void add_leftover(std::int64_t blocks, Bytes block_size, Observation& seen) {
  const Bytes so_far = seen.leftover_bytes.value_or(0);
  const bool fits = block_size == 0 || blocks <= (kUnlimited - so_far) / block_size;
  seen.leftover_bytes = fits ? so_far + (blocks * block_size) : kUnlimited;
  seen.leftover_files = seen.leftover_files.value_or(0) + 1;
}

void read_line(std::string_view line, Observation& seen) {
  const auto key = line.substr(0, line.find(' '));
  const auto rest = line.substr(key.size());
  const auto numbers = numbers_in(rest);
  const auto is = [&](std::string_view name, std::size_t count) {
    return key == name && numbers.size() == count;
  };
  if (is("exists", 1)) seen.exists = numbers[0] != 0;
  if (is("writable", 1)) seen.writable = numbers[0] != 0;
  if (is("filesystem", 5)) {
    note_filesystem(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], seen);
  }
  if (is("leftover", 2)) add_leftover(numbers[0], numbers[1], seen);
  if (is("listed", 0) && !seen.leftover_files) seen.leftover_files = seen.leftover_bytes = 0;
  if (is("memory-limit", 1))
    seen.memory_limit = std::min(numbers[0], seen.memory_limit.value_or(kUnlimited));
  // For the next three, keep the first value, which is from the process's nearest cgroup. cgroup v1
  // has total_rss in place of anon.
  if (is("oom_kill", 1) && !seen.oom_kills) seen.oom_kills = numbers[0];
  if ((is("anon", 1) || is("total_rss", 1)) && !seen.process_memory)
    seen.process_memory = numbers[0];
  if (is("shmem", 1) && !seen.charged_files) seen.charged_files = numbers[0];
  if (is("open-files", 2)) {
    seen.open_files = numbers[0];
    seen.open_files_hard = numbers[1];
  }
}

}  // namespace

std::string_view probe_script() { return kScript; }

void read_probe_output(std::string_view output, Observation& seen) {
  for (const auto line : std::views::split(output, '\n')) read_line(std::string_view(line), seen);
}

}  // namespace shm_injector::doctor
