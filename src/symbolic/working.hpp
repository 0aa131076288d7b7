#pragma once

#include "errprop/working.hpp"
#include "language/definition.hpp"

namespace errprop {

/// The equations of a result as they were typed, and perhaps its derivative in each input that
/// isn't exact. Throws where those would be too long to read. Of a complex result, `part` is re or
/// im.
Working working_of(const Definition& result, bool with_derivatives,
                   Construct part = Construct::none);

}  // namespace errprop
