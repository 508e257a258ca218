// Numbers as people and spreadsheets write them. Errors name the text and the cause, but no place.
#pragma once

#include "base/error.h"

// Which mark is the decimal one. With NUMBER_UNSURE, text that reads two ways ("1,000") is an error.
typedef enum NumberStyle { NUMBER_POINT, NUMBER_COMMA, NUMBER_UNSURE } NumberStyle;

// Takes a sign, 0x hex, thousands separators, "12.0" and "1e6". Refuses a fraction, and an exponent that has
// lost digits ("3.4456E+10").
bool number_integer(const char *text, NumberStyle style, int64_t *value, Error *error);
// The same, up to 2^64 - 1.
bool number_unsigned(const char *text, NumberStyle style, uint64_t *value, Error *error);
// As typed into a sketch or a flag: "1,000" is a thousand, and "1.000" an error.
bool number_typed_integer(const char *text, int64_t *value, Error *error);
// Finite values only.
bool number_real(const char *text, NumberStyle style, double *value, Error *error);
// The style that this text proves ("0,5", "1,234.5"), else NUMBER_UNSURE.
NumberStyle number_style_of(const char *text);
