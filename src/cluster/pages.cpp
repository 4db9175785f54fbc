#include "cluster/pages.h"

#include <format>
#include <stdexcept>

#include "cluster/kubectl.h"

namespace shm_injector::cluster {

void for_each_listed(const std::string& path,
                     const std::function<std::string(const std::string&)>& fetch,
                     const std::function<void(JsonView)>& take) {
  auto next = for_each_in_page(fetch(path), take);
  while (!next.empty()) {
    next = for_each_in_page(fetch(std::format("{}&continue={}", path, url_escape(next))), take);
  }
}

std::string for_each_in_page(std::string_view page, const std::function<void(JsonView)>& take) {
  JsonParser parser;
  const auto list = parser.parse(page);
  if (!list) throw std::runtime_error("cannot read the API server's list: " + list.error());
  (*list)["items"].for_each_item(std::cref(take));
  return std::string((*list)["metadata"]["continue"].string());
}

}  // namespace shm_injector::cluster
