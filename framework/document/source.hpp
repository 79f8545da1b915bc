#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace hoist::document {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Bytes from memory, a file or standard input, seen through a window that moves forward. Text that starts with a
/// UTF-16 byte order mark is seen as UTF-8.
class Source {
 public:
  /// The most that `peek` is sure to give.
  static constexpr size_t window_size = size_t{256} << 10;

  /// `text` must outlive the source.
  Source(std::string_view text, std::string_view origin);
  /// "-" is standard input. Throws InputError if the file cannot be opened.
  explicit Source(const std::filesystem::path& file);

  const std::string& origin() const { return origin_; }
  /// Throws InputError.
  [[noreturn]] void fail(uint32_t line, std::string_view cause) const;

  /// The next bytes: `wanted` or more, unless the input ends first.
  std::string_view peek(size_t wanted = 1) {
    if (window_.size() < wanted) refill();
    return window_;
  }
  /// These two move on within what `peek` gave.
  char take() {
    const char byte = window_.front();
    line_ += byte == '\n' ? 1 : 0;
    window_.remove_prefix(1);
    return byte;
  }
  void skip(size_t count);
  /// The same, for a caller that has counted the lines.
  void skip(size_t count, uint32_t line_after) {
    window_.remove_prefix(count);
    line_ = line_after;
  }
  uint32_t line() const { return line_; }

  /// Says that an object ended. A parser buffers a whole token before anyone can measure it, so the source itself
  /// refuses to give much more than one object's worth without this.
  void end_object() { in_object_ = 0; }

 private:
  struct Close {
    void operator()(std::FILE* file) const;
  };
  struct CloseDecoder {
    void operator()(void* decoder) const;
  };

  void start(std::FILE* file);
  void refill();
  size_t read(char* to, size_t room);
  /// Fills the buffer from `offset` on, and returns how many bytes that added.
  size_t decode(size_t offset);

  std::string origin_;
  std::unique_ptr<std::FILE, Close> file_;
  std::unique_ptr<void, CloseDecoder> decoder_;  ///< only for UTF-16
  std::string undecoded_;
  std::vector<char> buffer_;
  std::string_view window_;
  size_t in_object_ = 0;
  uint32_t line_ = 1;
};

}  // namespace hoist::document
