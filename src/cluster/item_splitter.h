#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "shm_injector/quantity.h"

namespace shm_injector::cluster {

/// Cuts a stream of JSON documents into pieces small enough to parse one at a time: a listing of a
/// large cluster takes a gigabyte. It only matches brackets, and leaves checking to the parser.
class ItemSplitter {
 public:
  struct Piece {
    std::string text;
    std::size_t line = 1;  ///< The line on which the piece starts.
    bool is_item = false;
  };

  /// `take` is called for each object in a document's list `list_key`, or in a document that is an
  /// array. It is then called for the document, with `{}` in place of each of those objects. Errors
  /// are thrown as std::runtime_error.
  ItemSplitter(std::string_view list_key, Bytes max_piece, std::function<void(const Piece&)> take)
      : list_key_(list_key), max_piece_(max_piece), take_(std::move(take)) {}

  /// Takes the next bytes. The input may be split at any point.
  void feed(std::string_view bytes);

  /// Throws if a document is still open.
  void finish() const;

 private:
  void keep(std::string_view bytes);
  void open(char bracket);
  void close(char bracket);
  [[nodiscard]] Piece& current() { return in_item_ ? item_ : document_; }

  std::string_view list_key_;
  Bytes max_piece_;
  std::function<void(const Piece&)> take_;
  Piece document_;
  Piece item_{.is_item = true};
  std::size_t line_ = 1;
  std::size_t depth_ = 0;
  std::size_t items_depth_ = 0;  ///< The depth inside the list of items, or zero outside it.
  bool in_item_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace shm_injector::cluster
