#include "cluster/pages.h"

#include <format>
#include <stdexcept>
#include <utility>

namespace shm_injector::cluster {

namespace {

JsonView read_page(JsonParser& parser, std::string_view page,
                   const std::function<void(JsonView)>& take) {
  const auto list = parser.parse(page);
  if (!list) throw std::runtime_error("cannot read the API server's list: " + list.error());
  (*list)["items"].for_each_item(std::cref(take));
  return (*list)["metadata"];
}

}  // namespace

std::string for_each_listed(const std::string& path,
                            const std::function<std::string(const std::string&)>& fetch,
                            const std::function<void(JsonView)>& take) {
  JsonParser parser;
  auto metadata = read_page(parser, fetch(path), take);
  while (!metadata["continue"].string().empty()) {
    const auto next = url_escape(metadata["continue"].string());
    metadata = read_page(parser, fetch(std::format("{}&continue={}", path, next)), take);
  }
  return std::string(metadata["resourceVersion"].string());
}

std::expected<void, std::string> list_each(const Kubectl& kubectl, const std::string& path,
                                           const std::function<void(JsonView)>& take) {
  std::expected<void, std::string> outcome;
  const auto fetch = [&](const std::string& page) {
    auto body = kubectl.attempt({"get", "--raw=" + page});
    if (!body) outcome = std::unexpected(body.error());
    return std::move(body).value_or("{}");
  };
  for_each_listed(path + (path.contains('?') ? '&' : '?') + "limit=500", fetch, take);
  return outcome;
}

std::string for_each_in_page(std::string_view page, const std::function<void(JsonView)>& take) {
  JsonParser parser;
  return std::string(read_page(parser, page, take)["continue"].string());
}

}  // namespace shm_injector::cluster
