#pragma once

#include <expected>
#include <functional>
#include <string>
#include <string_view>

#include "cluster/kubectl.h"
#include "formats/json/json_view.h"

namespace shm_injector::cluster {

/// Calls `take` for each object of a list that the API serves in pages, and holds only one page at
/// a time. `path` has a query with a `limit`, and `fetch` gives the body at a path. Returns the
/// list's resourceVersion.
std::string for_each_listed(const std::string& path,
                            const std::function<std::string(const std::string&)>& fetch,
                            const std::function<void(JsonView)>& take);

/// The same through kubectl, for a path with no `limit`. The error is kubectl's complaint.
std::expected<void, std::string> list_each(const Kubectl& kubectl, const std::string& path,
                                           const std::function<void(JsonView)>& take);

/// The same for the text of one page. Returns the token for the next, which is empty at the end.
std::string for_each_in_page(std::string_view page, const std::function<void(JsonView)>& take);

}  // namespace shm_injector::cluster
