#include "errprop/error.hpp"

#include <utility>

namespace errprop {

Error::Error(const std::string& cause, std::string hint, Kind kind)
    : std::runtime_error(cause), kind(kind), hint(std::move(hint)) {}

Error::Error(Spot spot, const std::string& cause, std::string hint, Kind kind)
    : Error(cause, std::move(hint), kind) {
  text = spot.text;
  if (spot.part.data() != nullptr) {
    offset = static_cast<std::size_t>(spot.part.data() - spot.text.data());
    length = spot.part.size();
  }
}

}  // namespace errprop
