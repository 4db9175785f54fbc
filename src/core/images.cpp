#include <algorithm>

#include "core/platform_data.h"
#include "shm_injector/text.h"

namespace shm_injector {
namespace {

/// This is far past the 255 bytes that a registry allows. It bounds the time that the globs take.
constexpr std::size_t kMaxRepositoryBytes = 512;

/// The image without its tag and digest. A colon before the last slash belongs to a port.
std::string_view repository_of(std::string_view image) {
  image = image.substr(0, image.find('@'));
  image = image.substr(0, image.find(':', image.rfind('/') + 1));
  return image.size() <= kMaxRepositoryBytes ? image : "";
}

/// The first pattern that matches the repository, or what follows one of its slashes.
const std::string* find_matching_path(const std::vector<std::string>& patterns,
                                      std::string_view repository) {
  while (!repository.empty()) {
    for (const auto& pattern : patterns) {
      if (pattern.front() == repository.front() && glob_matches(pattern, repository))
        return &pattern;
    }
    const auto slash = repository.find('/');
    repository = slash == std::string_view::npos ? "" : repository.substr(slash + 1);
  }
  return nullptr;
}

bool has_any_word(std::string_view name, const std::vector<std::string>& words) {
  while (!name.empty()) {
    const auto word = name.substr(0, name.find_first_of("-_."));
    if (std::ranges::contains(words, word)) return true;
    name.remove_prefix(std::min(name.size(), word.size() + 1));
  }
  return false;
}

}  // namespace

std::optional<std::string_view> find_known_image(std::string_view image) {
  const PlatformData& data = platform_data();
  const auto repository = repository_of(image);
  // Mirrors often drop the organisation from a name, so its last part is the most reliable.
  const auto name = repository.substr(repository.rfind('/') + 1);
  const auto named = std::ranges::find_if(data.image_names,
                                          [&](const auto& known) { return name.contains(known); });
  const std::string* entry =
      named != data.image_names.end() ? &*named : find_matching_path(data.image_paths, repository);
  if (entry == nullptr || has_any_word(name, data.words_of_other_images)) return std::nullopt;
  return *entry;
}

bool image_matches(std::string_view pattern, std::string_view image) {
  return glob_matches(std::string(pattern.starts_with("*/") ? "" : "*/").append(pattern),
                      std::string("/").append(repository_of(image)));
}

}  // namespace shm_injector
