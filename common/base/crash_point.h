/* Places at which a test can have the process killed. Without the CMake option ORDERLY_CRASH_POINTS they are nothing.
 * tests/system/crash_points/README.md lists them, and says how to arm one. */
#pragma once

#ifdef ORDERLY_CRASH_POINTS
void crash_if_armed(const char *point);
#define CRASH_POINT(point, condition) ((condition) ? crash_if_armed(point) : (void)0)
#else
#define CRASH_POINT(point, condition) ((void)0)
#endif
