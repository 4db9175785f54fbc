#pragma once

#include <simdjson.h>

#include <array>
#include <cstddef>
#include <expected>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

namespace shm_injector {

/// Thrown by JsonView, and caught at the edge of each reader. Its text never holds a value.
class ShapeError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A place in a parsed document, valid until its parser is used again. Like Go's decoder, it
/// reads a missing or null value as an empty one. A value of the wrong type throws ShapeError.
class JsonView {
 public:
  JsonView() = default;
  /// `name` is what error messages call the value, and must outlive the view.
  explicit JsonView(simdjson::dom::element element, std::string_view name = "the document");

  [[nodiscard]] bool present() const { return element_.has_value(); }
  [[nodiscard]] bool is_object() const { return element_ && element_->is_object(); }
  [[nodiscard]] bool is_array() const { return element_ && element_->is_array(); }
  [[nodiscard]] bool is_string() const { return element_ && element_->is_string(); }
  [[nodiscard]] bool is_true() const { return element_ && element_->is_bool() && boolean(); }

  [[nodiscard]] JsonView operator[](std::string_view key) const;
  /// Looks up several keys in one pass over the object. The keys must be string literals.
  [[nodiscard]] auto pick(const auto&... keys) const {
    std::array<JsonView, sizeof...(keys)> found{absent(keys)...};
    if (!element_) return found;
    for (const auto [key, value] : as<simdjson::dom::object>("a map")) {
      auto* slot = found.data();
      const auto take = [&](std::string_view wanted) {
        if (key == wanted && !slot->present()) *slot = JsonView(value, wanted);
        ++slot;
      };
      (take({keys, sizeof keys - 1}), ...);
    }
    return found;
  }

  [[nodiscard]] std::string_view string() const;
  [[nodiscard]] bool boolean() const;
  /// A string as it is, and a number or boolean as JSON writes it.
  [[nodiscard]] std::string scalar_text() const;
  [[nodiscard]] std::string json() const;

  /// The length of an array, and zero for anything else.
  [[nodiscard]] std::size_t item_count() const;

  /// Calls `visit(JsonView)` for each item of an array.
  void for_each_item(auto visit) const {
    if (!element_) return;
    for (const auto item : as<simdjson::dom::array>("a list")) visit(JsonView(item, name_));
  }

  /// Calls `visit(std::string_view key, JsonView)` for each field of an object.
  void for_each_field(auto visit) const {
    if (!element_) return;
    for (const auto [key, value] : as<simdjson::dom::object>("a map")) {
      visit(key, JsonView(value, name_));
    }
  }

  [[noreturn]] void fail(std::string_view problem) const;

 private:
  static JsonView absent(std::string_view name) {
    JsonView view;
    view.name_ = name;
    return view;
  }

  template <typename T>
  [[nodiscard]] T as(std::string_view expected) const {
    T value{};
    if (!element_ || element_->get(value) != simdjson::SUCCESS) fail_as_not(expected);
    return value;
  }

  /// Kept out of line, so that the many small readers around it can be inlined.
  [[noreturn, gnu::noinline]] void fail_as_not(std::string_view expected) const;

  std::optional<simdjson::dom::element> element_;
  std::string_view name_;
};

/// Parses JSON and keeps its buffers for the next document. It is not thread-safe.
class JsonParser {
 public:
  /// This is several times the depth of managedFields in the deepest custom resources.
  static constexpr std::size_t kMaxDepth = 128;

  JsonParser();

  /// The error is one line that names the cause. The text is copied, unless `spare`, the number of
  /// unused bytes after it in its buffer, is enough for simdjson's padding.
  std::expected<JsonView, std::string> parse(std::string_view text, std::size_t spare = 0);

 private:
  simdjson::dom::parser parser_;
};

}  // namespace shm_injector
