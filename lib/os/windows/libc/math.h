/* MinGW's own forms of these draw a warning about narrowing to float. */
#ifndef KE_OS_WINDOWS_LIBC_MATH_H
#define KE_OS_WINDOWS_LIBC_MATH_H

#include_next <math.h>

#undef isfinite
#undef isinf
#undef isnan
#undef signbit
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define signbit __builtin_signbit

#endif
