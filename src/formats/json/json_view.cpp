#include "formats/json/json_view.h"

#include <format>
#include <new>

namespace shm_injector {

JsonView::JsonView(simdjson::dom::element element, std::string_view name) : name_(name) {
  if (!element.is_null()) element_ = element;
}

JsonView JsonView::operator[](std::string_view key) const {
  simdjson::dom::element child;
  if (element_ && as<simdjson::dom::object>("a map").at_key(key).get(child) == simdjson::SUCCESS) {
    return JsonView(child, key);
  }
  return absent(key);
}

std::string_view JsonView::string() const {
  return element_ ? as<std::string_view>("a string") : std::string_view();
}

bool JsonView::boolean() const { return element_ && as<bool>("true or false"); }

std::string JsonView::scalar_text() const {
  if (is_object() || is_array()) fail("is not a string");
  return !element_ || is_string() ? std::string(string()) : json();
}

std::string JsonView::json() const { return element_ ? simdjson::minify(*element_) : "null"; }

std::size_t JsonView::item_count() const {
  return is_array() ? as<simdjson::dom::array>("a list").size() : 0;
}

void JsonView::fail(std::string_view problem) const {
  throw ShapeError(std::format("{} {}", name_, problem));
}

void JsonView::fail_as_not(std::string_view expected) const {
  fail(std::string("is not ").append(expected));
}

JsonParser::JsonParser() {
  // A custom resource may hold any number, and Go writes numbers below 1e21 in full.
  parser_.number_as_string(true);
  // The parser counts the document itself as a level.
  if (parser_.allocate(0, kMaxDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
}

std::expected<JsonView, std::string> JsonParser::parse(std::string_view text, std::size_t spare) {
  simdjson::dom::element root;
  const bool needs_copy = spare < simdjson::SIMDJSON_PADDING;
  const auto error = parser_.parse(text.data(), text.size(), needs_copy).get(root);
  switch (error) {
    case simdjson::SUCCESS: return JsonView(root);
    case simdjson::EMPTY: return std::unexpected("it is empty");
    case simdjson::UTF8_ERROR: return std::unexpected("it is not UTF-8");
    case simdjson::DEPTH_ERROR:
      return std::unexpected(std::format("it is nested more than {} deep", kMaxDepth));
    case simdjson::MEMALLOC: throw std::bad_alloc();
    default:
      return std::unexpected(
          std::format("it is not JSON, or is cut off ({})", simdjson::error_message(error)));
  }
}

}  // namespace shm_injector
