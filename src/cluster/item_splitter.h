#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

namespace shm_injector::cluster {

/// Cuts a stream of JSON documents into pieces small enough to parse one at a time: a listing of a
/// large cluster takes a gigabyte. It only matches brackets, and leaves checking to the parser.
class ItemSplitter {
 public:
  /// `take` gets each object in a document's `items`, or in a document that is an array, and then
  /// the document with each of those objects emptied. `line` is where the piece starts.
  using Take = std::function<void(std::string_view json, std::size_t line)>;

  explicit ItemSplitter(Take take);

  /// Takes the next bytes, cut anywhere. Throws std::runtime_error for text between documents,
  /// and for a piece that grows far larger than any Kubernetes object.
  void feed(std::string_view bytes);

  /// Throws std::runtime_error if a document is still open.
  void finish() const;

 private:
  struct Piece {
    std::string text;
    std::size_t line = 1;
  };

  void step(char c);
  void open(char c);
  void close(char c);
  [[nodiscard]] Piece& current() { return in_item_ ? item_ : document_; }

  Take take_;
  Piece document_;
  Piece item_;
  std::size_t line_ = 1;
  std::size_t depth_ = 0;
  std::size_t items_depth_ = 0;  ///< The depth inside the list of items, or zero outside it.
  bool in_item_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
};

}  // namespace shm_injector::cluster
