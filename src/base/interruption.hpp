#pragma once

// The engines' side of an `Interruption`.

namespace errprop {

struct Watch;

/// That of the job which this thread works for; null where it has none.
Watch*& current_watch();

/// Whether this is the thread on which its check must be made.
bool keeps_watch();

/// On that thread, make the check if one is due, and keep what it throws.
void check_if_due();

/// For any thread, between pieces of work: throws what the check has thrown.
void allow_interruption();

}  // namespace errprop
