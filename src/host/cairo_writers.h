// PNG and PDF, in a build that has cairo.
#pragma once

#include "view/paper/writers.h"

extern const PaperWriters cairo_writers;
