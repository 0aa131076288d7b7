#pragma once

#include <string>
#include <vector>

#include "table/block.hpp"

namespace errprop {

/// The lines that a job over whole columns has left out.
class Gaps {
 public:
  /// Take the faults of the reader's block. Throws at the first that is more than a missing cell,
  /// and at a row that sums up the others.
  void note(const BlockReader& reader, const std::vector<Fault>& faults);
  /// Those of later lines.
  void add(const Gaps& more);
  void report(const FileSource& table, const Notify& notify) const;

 private:
  std::size_t incomplete_ = 0;
  std::size_t comments_ = 0;  ///< that may be rows
  std::string first_;         ///< where the first incomplete row is, and what it lacks
};

}  // namespace errprop
