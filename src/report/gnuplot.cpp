#include "report/gnuplot.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/text.hpp"
#include "errprop/error.hpp"

namespace errprop {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void fail(const std::string& cause, std::string hint = {}) {
  throw Error(cause, std::move(hint), Error::Kind::computation);
}

File temporary() {
  File file(std::tmpfile(), std::fclose);
  if (!file)
    fail("can't make a temporary file for the plot: " + std::generic_category().message(errno));
  return file;
}

std::string contents_of(const File& file) {
  std::string text(static_cast<std::size_t>(::lseek(fileno(file.get()), 0, SEEK_END)), 0);
  if (::pread(fileno(file.get()), text.data(), text.size(), 0) != std::ssize(text))
    fail("can't read what gnuplot drew");
  return text;
}

}  // namespace

std::string gnuplot_string(std::string_view text) {
  std::string result = "'";
  for (const char c : text)
    result += c == '\'' ? "’" : c == '`' ? "‘" : is_space(c) ? " " : std::string(1, c);
  return result + "'";
}

void run_gnuplot(const std::string& script, const std::string& path) {
  const std::array streams{temporary(), temporary(), temporary()};
  if (::pwrite(fileno(streams[0].get()), script.data(), script.size(), 0) != std::ssize(script))
    fail("can't write the plot's script");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i)
    posix_spawn_file_actions_adddup2(&actions, fileno(streams[i].get()), i);
  std::string program = "gnuplot";
  std::string no_settings = "--default-settings";
  const std::array<char*, 3> arguments{program.data(), no_settings.data(), nullptr};
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0)
    fail("--plot needs gnuplot, which isn't installed",
         "on Debian and Ubuntu: sudo apt install gnuplot-nox");
  int status = 0;
  if (::waitpid(child, &status, 0) != child || status != 0)
    fail("gnuplot couldn't draw the plot", std::string(trim(contents_of(streams[2]))));

  std::ofstream file(path, std::ios::binary);
  if (!(file << contents_of(streams[1]) << std::flush))
    fail(fmt::format("can't write {}: {}", path, std::generic_category().message(errno)));
}

}  // namespace errprop
