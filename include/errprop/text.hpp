#pragma once

// How errprop reads words and numbers, for a front end that reads its own options in the same way.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace errprop {

/// Bytes in the unsigned decimal number (`12`, `.5`, `1.5e-3`) that starts `text`; else 0.
std::size_t number_length(std::string_view text);

/// The one strict reader: all of `text` is a finite decimal number, perhaps signed.
std::optional<double> read_number(std::string_view text);

/// Bytes in the name that starts `text`; 0 where there is none.
std::size_t name_length(std::string_view text);

/// Text pasted from a document, as it would have been typed: plain spaces, quotes and minus signs,
/// and one spelling for each letter. Throws unless it is UTF-8.
std::string as_typed(std::string_view text);

std::string fold_case(std::string_view text);

/// The candidate that `word` is most likely a slip for; empty where none is close.
std::string nearest(std::string_view word, const std::vector<std::string>& candidates);

/// "a", "a and b", "a, b and c"; a long list is cut short.
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");

}  // namespace errprop
