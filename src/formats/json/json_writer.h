#pragma once

#include <simdjson.h>

#include <string>
#include <string_view>

namespace shm_injector {

/// Writes JSON text front to back, minding the commas. Replies are written with it because building
/// and dumping a tree took longer than all the rest of a review. Strings must be UTF-8.
class JsonWriter {
 public:
  /// Calls `write_fields()` between the braces.
  void object(auto write_fields) { enclose('{', write_fields, '}'); }
  /// Calls `write_items()` between the brackets.
  void array(auto write_items) { enclose('[', write_items, ']'); }

  /// The next value written is this key's. `name` must need no escaping.
  JsonWriter& key(std::string_view name) {
    begin_value();
    text_.append('"');
    text_.append_raw(name);
    text_.append_raw(R"(":)");
    after_value_ = false;
    return *this;
  }

  void string(std::string_view value) {
    begin_value();
    text_.escape_and_append_with_quotes(value);
  }

  /// A value that is JSON text already.
  void raw(std::string_view json) {
    begin_value();
    text_.append_raw(json);
  }

  [[nodiscard]] std::string text() const { return std::string(text_.view().value()); }

 private:
  void begin_value() {
    if (after_value_) text_.append_comma();
    after_value_ = true;
  }

  void enclose(char open, auto write_contents, char close) {
    begin_value();
    text_.append(open);
    after_value_ = false;
    write_contents();
    text_.append(close);
    after_value_ = true;
  }

  simdjson::builder::string_builder text_;
  bool after_value_ = false;
};

}  // namespace shm_injector
