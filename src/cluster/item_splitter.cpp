#include "cluster/item_splitter.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool ends_with_items_key(std::string_view text) {
  text = trimmed(text);
  return text.ends_with(':') && trimmed(text.substr(0, text.size() - 1)).ends_with("\"items\"");
}

}  // namespace

ItemSplitter::ItemSplitter(Take take) : take_(std::move(take)) {}

void ItemSplitter::feed(std::string_view bytes) {
  for (const char c : bytes) step(c);
  // Kubernetes stores no object of more than 3 MiB.
  constexpr std::size_t kMaxMebibytes = 16;
  if (const Piece& piece = current(); piece.text.size() > kMaxMebibytes << 20U) {
    throw std::runtime_error(
        std::format("line {}: the object that starts here is larger than the limit of {} MiB",
                    piece.line, kMaxMebibytes));
  }
}

void ItemSplitter::finish() const {
  if (depth_ > 0) throw std::runtime_error(std::format("line {}: the JSON is cut off", line_));
}

void ItemSplitter::step(char c) {
  if (c == '\n') ++line_;
  std::string& text = current().text;
  if (in_string_) {
    text += c;
    in_string_ = escaped_ || c != '"';
    escaped_ = !escaped_ && c == '\\';
  } else if (is_space(c)) {
    // Indentation is most of what kubectl prints. One space still keeps two tokens apart.
    if (depth_ > 0 && text.back() != ' ') text += ' ';
  } else if (c == '{' || c == '[') {
    open(c);
  } else if (depth_ == 0) {
    throw std::runtime_error(std::format("line {}: there is text after the JSON", line_));
  } else if (c == '}' || c == ']') {
    close(c);
  } else {
    text += c;
    in_string_ = c == '"';
  }
}

void ItemSplitter::open(char c) {
  if (depth_ == 0) document_.line = line_;
  if (c == '{' && depth_ > 0 && depth_ == items_depth_) {
    in_item_ = true;
    item_.line = line_;
  }
  ++depth_;
  if (c == '[' && items_depth_ == 0 &&
      (depth_ == 1 || (depth_ == 2 && ends_with_items_key(document_.text)))) {
    items_depth_ = depth_;
  }
  current().text += c;
}

void ItemSplitter::close(char c) {
  Piece& piece = current();
  piece.text += c;
  if (depth_ == items_depth_) items_depth_ = 0;
  --depth_;
  if (depth_ != (in_item_ ? items_depth_ : 0)) return;
  take_(piece.text, piece.line);
  piece.text.clear();
  if (std::exchange(in_item_, false)) document_.text += "{}";
}

}  // namespace shm_injector::cluster
