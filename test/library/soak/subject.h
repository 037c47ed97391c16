// The kind of node that this build of the soak runs: -DSOAK_SUBJECT=<a name from either header>,
// with -DSOAK_WHOLE for those of the second. Both headers declare the same things.
#pragma once

#ifdef SOAK_WHOLE
#include "whole_subject.h"
#else
#include "compact_subject.h"
#endif
