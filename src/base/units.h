// Quantities with units, read and written. Errors name the text and the cause, but no place.
#pragma once

#include "base/error.h"

enum { KIB = 1024, MIB = 1024 * KIB };

// "4096", "48KiB", "1.5 MB": KiB, MiB and GiB are powers of 1024; kB, MB and GB of 1000.
bool units_parse_bytes(const char *text, int64_t *bytes, Error *error);
// "2ms", "1.5 us"; ns, us, ms or s is required.
bool units_parse_time(const char *text, double *ns, Error *error);
// "50GB/s".
bool units_parse_bandwidth(const char *text, double *bytes_per_second, Error *error);
bool units_parse_flop_rate(const char *text, double *flops_a_second, Error *error);
// Nanoseconds in "us", "usec", "usecond" and the like; 0 for any other word.
double units_ns_in(const char *unit);
// Bytes in "B", "MB", "Kbyte", "KiB" and the like; 0 for any other word. Tools differ on a KB's `kilo`.
double units_bytes_in(const char *unit, int kilo);

// Returned by value, so `units_count(n).text` may stand among printf's arguments.
typedef struct ShortText {
    char text[40];
} ShortText;

ShortText units_count(int64_t count);     // 12,288
ShortText units_percent(double fraction); // 75%, 93.8%; never rounded to 0% or 100%; "unknown" for NaN
ShortText units_bytes(int64_t bytes);     // 48 KiB where that is exact, else 64 MB or 1,234 B
ShortText units_time(double ns);          // 1.25 ms
ShortText units_real(double value);       // at most two decimals, no trailing zeros; "unknown" for NaN
ShortText units_scaled(double value,
                       const char *unit); // 1.25 GB, 67 TFLOP/s: three digits, in powers of 1000
