#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text.hpp"
#include "errprop/error.hpp"

namespace errprop {
namespace {

std::string system_cause() { return std::generic_category().message(errno); }

}  // namespace

InputFile::InputFile(const std::string& path) : name_(path == "-" ? "stdin" : path) {
  if (path != "-") descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw Error(fmt::format("can't open {}: {}", path, system_cause()));
  struct stat status {};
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
  if (read_ == 0 && contains(std::string_view(buffer).substr(had, 512), {"\0", 1})) {
    throw Error(fmt::format("{} is not UTF-8 text: it is UTF-16, a workbook or compressed", name_),
                "save it as plain UTF-8 text (\"CSV UTF-8\" in a spreadsheet)");
  }
  read_ += static_cast<std::size_t>(count);
  ended_ = count == 0;
  return !ended_;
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
