#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "errprop/error.hpp"

namespace errprop {

/// The fix that writes `replacement` in place of the spot.
Fix replacing(Spot spot, std::string_view replacement, std::string meaning = {});

/// The fix that writes a like word in place of the spot.
Fix guessing(Spot spot, std::string_view word);

/// An error that offers fixes, and then any further advice.
Error refusal(Spot spot, const std::string& cause, std::vector<Fix> fixes, std::string advice = {});

/// A formula as a factor of a product: in parentheses, if it is a sum.
std::string as_factor(std::string_view formula);

/// What stands in a spot's text before it, and after it.
std::string_view text_before(Spot spot);
std::string_view text_after(Spot spot);

}  // namespace errprop
