#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <system_error>

#include "base/text.hpp"
#include "errprop/error.hpp"

namespace errprop {
namespace {

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(const std::string& path, const std::string& encoding)
    : name_(path == "-" ? "stdin" : path), decoder_(nullptr, iconv_close) {
  if (!encoding.empty()) {
    iconv_t decoder = iconv_open("UTF-8", encoding.c_str());
    if (reinterpret_cast<std::intptr_t>(decoder) == -1)
      throw Error(fmt::format("there is no encoding '{}'", encoding),
                  "iconv -l lists them; Windows has cp1252 and utf-16");
    decoder_.reset(decoder);
  }
  if (path != "-") descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw Error(fmt::format("can't open {}: {}", path, system_cause()));
  struct stat status{};
  if (::fstat(descriptor_, &status) == 0) size_ = static_cast<std::size_t>(status.st_size);
}

InputFile::~InputFile() {
  if (descriptor_ > 0) ::close(descriptor_);
}

bool InputFile::read_some(std::string& buffer, std::size_t most) {
  if (ended_) return false;
  const std::size_t had = buffer.size();
  buffer.resize(had + most);
  const ssize_t count = ::read(descriptor_, buffer.data() + had, most);
  if (count < 0) throw Error(fmt::format("can't read {}: {}", name_, system_cause()));
  buffer.resize(had + static_cast<std::size_t>(count));
  if (decoder_) decode(buffer, had, count == 0);
  if (read_ == 0 && std::string_view(buffer).substr(had, 512).contains({"\0", 1})) {
    throw Error(fmt::format("{} is not UTF-8 text: it is UTF-16, a workbook or compressed", name_),
                "save it as plain UTF-8 text (\"CSV UTF-8\" in a spreadsheet), or give a table's "
                "--encoding, such as utf-16");
  }
  read_ += static_cast<std::size_t>(count);
  ended_ = count == 0;
  return !ended_;
}

void InputFile::decode(std::string& buffer, std::size_t start, bool is_last) {
  constexpr std::size_t longest_character = 4;
  undecoded_.append(buffer, start);
  std::size_t left = undecoded_.size();
  std::size_t room = longest_character * left;
  buffer.resize(start + room);
  char* in = undecoded_.data();
  char* out = buffer.data() + start;
  const bool has_stopped =
      iconv(decoder_.get(), &in, &left, &out, &room) == static_cast<std::size_t>(-1);
  if (has_stopped && (errno != EINVAL || is_last))
    throw Error(fmt::format("{} is not in the encoding that --encoding gives", name_));
  buffer.resize(buffer.size() - room);
  undecoded_.erase(0, undecoded_.size() - left);
}

bool InputFile::fill(std::string& buffer, std::size_t size) {
  while (buffer.size() < size) {
    // Small pieces: a pipe gives no more at once, and a small file touches no more memory.
    if (!read_some(buffer, std::min<std::size_t>(size - buffer.size(), 1 << 16))) return false;
  }
  return true;
}

double InputFile::fraction_read() const {
  return size_ == 0 ? 0 : static_cast<double>(read_) / static_cast<double>(size_);
}

}  // namespace errprop
