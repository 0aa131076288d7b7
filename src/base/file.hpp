#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

namespace errprop {

/// A text file, or standard input for "-", read in pieces as they arrive.
class InputFile {
 public:
  /// With an `encoding`, as iconv names it, the text is turned into UTF-8.
  explicit InputFile(const std::string& path, const std::string& encoding = {});
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Append up to `most` bytes, waiting only for the first. False at the end of the file.
  bool read_some(std::string& buffer, std::size_t most);
  /// Append until `buffer` holds `size` bytes. False where the file ends first.
  bool fill(std::string& buffer, std::size_t size);

  [[nodiscard]] const std::string& name() const { return name_; }
  /// The share of the file that has been read; 0 where its size is unknown.
  [[nodiscard]] double fraction_read() const;

 private:
  void decode(std::string& buffer, std::size_t start, bool is_last);

  std::string name_;
  std::unique_ptr<void, int (*)(void*)> decoder_;
  std::string undecoded_;  ///< the start of a character
  int descriptor_ = 0;
  std::size_t size_ = 0;
  std::atomic<std::size_t> read_ = 0;  ///< a progress bar reads it from another thread
  bool ended_ = false;
};

}  // namespace errprop
