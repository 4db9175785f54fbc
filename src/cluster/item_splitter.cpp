#include "cluster/item_splitter.h"

#include <format>
#include <stdexcept>
#include <utility>

#include "shm_injector/text.h"

namespace shm_injector::cluster {
namespace {

bool is_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

bool ends_with_key(std::string_view text, std::string_view key) {
  text = trimmed(text);
  return text.ends_with(':') &&
         trimmed(text.substr(0, text.size() - 1)).ends_with(std::format("\"{}\"", key));
}

[[noreturn]] void fail_at(std::size_t line, std::string_view fault) {
  throw std::runtime_error(std::format("line {}: {}", line, fault));
}

}  // namespace

void ItemSplitter::feed(std::string_view bytes) {
  std::size_t kept = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const char c = bytes[at];
    if (c == '\n') ++line_;
    if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
    } else if (const bool opens = c == '{' || c == '['; !opens && depth_ == 0) {
      if (!is_space(c)) fail_at(line_, "there is text that is not JSON");
    } else if (opens || c == '}' || c == ']') {
      keep(bytes.substr(kept, at - kept));
      kept = at + 1;
      opens ? open(c) : close(c);
    } else {
      in_string_ = c == '"';
    }
  }
  keep(bytes.substr(kept));
}

void ItemSplitter::finish() const {
  if (depth_ > 0) fail_at(line_, "the JSON is cut off");
}

void ItemSplitter::keep(std::string_view bytes) {
  if (depth_ == 0) return;
  Piece& piece = current();
  if (std::cmp_greater_equal(piece.text.size() + bytes.size(), max_piece_)) {
    fail_at(piece.line, std::format("the object that starts here is larger than the limit of {}B",
                                    format_quantity(max_piece_)));
  }
  piece.text += bytes;
}

void ItemSplitter::open(char bracket) {
  if (depth_ == 0) document_.line = line_;
  if (bracket == '{' && depth_ > 0 && depth_ == items_depth_) {
    in_item_ = true;
    item_.line = line_;
  }
  ++depth_;
  if (bracket == '[' && items_depth_ == 0 &&
      (depth_ == 1 || (depth_ == 2 && ends_with_key(document_.text, list_key_)))) {
    items_depth_ = depth_;
  }
  current().text += bracket;
}

void ItemSplitter::close(char bracket) {
  Piece& piece = current();
  piece.text += bracket;
  if (depth_ == items_depth_) items_depth_ = 0;
  --depth_;
  if (depth_ != (in_item_ ? items_depth_ : 0)) return;
  take_(piece);
  piece.text.clear();
  if (std::exchange(in_item_, false)) document_.text += "{}";
}

}  // namespace shm_injector::cluster
