#include "formats/yaml/yaml_reader.h"

#include <limits>
#include <utility>

#include "formats/yaml/parsers.h"
#include "formats/yaml/source_text.h"
#include "formats/yaml/tree_builder.h"

namespace shm_injector::yaml {

std::expected<File, Error> read_file(std::string_view bytes, Retention retention) {
  auto decoded = decode_text(bytes);
  if (!decoded) return std::unexpected(decoded.error());
  File file{.text = std::move(decoded->utf8), .encoding = decoded->encoding};

  // yaml-cpp counts its position in an int.
  if (file.text.size() > std::numeric_limits<int>::max() / 2) {
    return std::unexpected(Error{1, "the text is larger than the limit of 1 GiB"});
  }

  // kubectl also adds a missing final line break, which affects the value of a block scalar at the
  // end.
  const std::string ended = file.text.ends_with('\n') ? "" : file.text + '\n';
  const SourceText source(ended.empty() ? file.text : ended);
  try {
    auto objects = parse_json_stream(source, retention);
    file.is_json = objects.has_value();
    file.documents = objects ? *std::move(objects) : parse_yaml_stream(source, retention);
  } catch (const Refusal& refusal) {
    return std::unexpected(refusal.error());
  }
  return file;
}

}  // namespace shm_injector::yaml
