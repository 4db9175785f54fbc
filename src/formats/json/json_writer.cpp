#include "formats/json/json_writer.h"

#include <simdjson.h>

#include "formats/base64.h"

namespace shm_injector {

void JsonWriter::string(std::string_view value) {
  begin_value();
  if (simdjson::builder::fast_needs_escaping(value)) {
    simdjson::builder::string_builder escaped((2 * value.size()) + 2);
    escaped.escape_and_append_with_quotes(value);
    text_ += escaped.view().value();
    return;
  }
  text_ += '"';
  text_ += value;
  text_ += '"';
}

void JsonWriter::base64(std::string_view bytes) {
  begin_value();
  text_ += '"';
  append_base64(text_, bytes);
  text_ += '"';
}

}  // namespace shm_injector
