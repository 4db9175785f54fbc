#pragma once

#include <cstddef>
#include <string_view>

#include "formats/yaml/source_text.h"
#include "formats/yaml/yaml_tree.h"

namespace shm_injector::yaml {

inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

inline constexpr std::string_view kTabCause =
    "a tab is used for indentation; YAML allows only spaces";
inline constexpr std::string_view kNoBreakSpaceCause =
    "a no-break space, as copying from a web page leaves; replace it with a plain space";

/// A parser names the symptom, often on a later line. This gives the first common mistake in the
/// text from `suspect` to the line of the error, or else the error as it is.
Error with_likely_cause(const SourceText& source, std::size_t suspect, const Error& error);

}  // namespace shm_injector::yaml
