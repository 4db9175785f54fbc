#include "formats/json/temp_folder_reader.h"

#include <algorithm>
#include <array>
#include <format>

#include "shm_injector/keys.h"

namespace shm_injector {
namespace {

JsonView field_of(JsonView value, std::string_view key) {
  return value.is_object() ? value[key] : JsonView();
}

std::string_view text_in(JsonView value) { return value.is_string() ? value.string() : ""; }

bool any_item(JsonView list, auto test) {
  bool found = false;
  if (list.is_array()) list.for_each_item([&](JsonView item) { found = found || test(item); });
  return found;
}

void read_variable(JsonView entry, Container& container) {
  constexpr std::size_t kLongestPath = 4096;
  ++container.env_length;
  const auto name = text_in(field_of(entry, "name"));
  if (name != variables::kJoblibFolder && !std::ranges::contains(variables::kTempFolders, name))
    return;
  const auto text = text_in(entry["value"]);
  const bool is_shown = text.size() <= kLongestPath && !entry["valueFrom"].present();
  container.env[std::string(name)] = is_shown ? std::string(text) : std::format("$({})", name);
}

}  // namespace

void read_temp_folder_fields(JsonView source, Container& container) {
  const auto [env, env_from, command, arguments, security] =
      source.pick("env", "envFrom", "command", "args", "securityContext");
  if (env.is_array()) env.for_each_item([&](JsonView entry) { read_variable(entry, container); });
  const auto names_variable = [](JsonView word) { return text_in(word).contains("TMPDIR"); };
  const auto is_config_map = [](JsonView from) {
    return field_of(from, "configMapRef").present() && text_in(from["prefix"]).empty();
  };
  container.may_hide_temp_folder = any_item(command, names_variable) ||
                                   any_item(arguments, names_variable) ||
                                   any_item(env_from, is_config_map);
  container.has_read_only_root = field_of(security, "readOnlyRootFilesystem").is_true();
}

void read_temp_folder_fields(JsonView source, Volume& volume) {
  constexpr std::array<std::string_view, 5> kNeverWritable = {"configMap", "secret", "downwardAPI",
                                                              "projected", "image"};
  source.for_each_field([&](std::string_view kind, JsonView fields) {
    if (!fields.is_object()) return;
    volume.read_only |= std::ranges::contains(kNeverWritable, kind) || fields["readOnly"].is_true();
    volume.is_bounded |=
        kind == "emptyDir" && (fields["sizeLimit"].present() || !text_in(fields["medium"]).empty());
  });
}

}  // namespace shm_injector
