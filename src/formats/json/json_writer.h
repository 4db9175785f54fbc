#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace shm_injector {

/// Writes JSON text front to back, and adds the commas. Replies are written with it because
/// building and dumping a tree took longer than all the rest of a review. Strings must be UTF-8.
class JsonWriter {
 public:
  JsonWriter() { text_.reserve(kUsualBytes); }

  /// Calls `write_fields()` between the braces.
  void object(auto write_fields) { enclose('{', write_fields, '}'); }
  /// Calls `write_items()` between the brackets.
  void array(auto write_items) { enclose('[', write_items, ']'); }

  /// The next value written is this key's. `name` must need no escaping.
  JsonWriter& key(std::string_view name) {
    begin_value();
    text_ += '"';
    text_.append(name).append(R"(":)");
    after_value_ = false;
    return *this;
  }

  void string(std::string_view value);

  /// Writes the bytes as a string in base64.
  void base64(std::string_view bytes);

  /// Writes a value, or a whole field, that is JSON text already.
  void raw(std::string_view json) {
    begin_value();
    text_ += json;
  }

  [[nodiscard]] std::string text() && { return std::move(text_); }

 private:
  static constexpr std::size_t kUsualBytes = 2048;

  void begin_value() {
    if (after_value_) text_ += ',';
    after_value_ = true;
  }

  void enclose(char open, auto write_contents, char close) {
    begin_value();
    text_ += open;
    after_value_ = false;
    write_contents();
    text_ += close;
    after_value_ = true;
  }

  std::string text_;
  bool after_value_ = false;
};

}  // namespace shm_injector
