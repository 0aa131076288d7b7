#pragma once

#include "support/jobs.hpp"

namespace errprop::test {

/// What --csv writes for a table with these contents.
std::string applied(std::string_view job, const std::string& table, const Options& options = {});

/// The report of a job of sums and means.
Report reduced(std::string_view job, const std::string& table, const Options& options = {});

/// What --fit reports.
Report fitted(std::string_view job, const std::string& table, const Options& options = {});

}  // namespace errprop::test
