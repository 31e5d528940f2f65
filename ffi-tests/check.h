/* Assertions for the C tests. Each program here is built and run by `cargo test`, from the top of the repository. */
#ifndef CHECK_H
#define CHECK_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sepset.h"

#define CHECK(condition)                                                          \
    do {                                                                          \
        if (!(condition)) {                                                       \
            fprintf(stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #condition); \
            exit(1);                                                              \
        }                                                                         \
    } while (0)

#define FAILS(call, expected)                                                                          \
    do {                                                                                               \
        sepset_status status_ = (call);                                                                \
        if (status_ != (expected)) {                                                                   \
            fprintf(stderr, "%s:%d: %s: %s\n", __FILE__, __LINE__, #call, sepset_status_string(status_)); \
            exit(1);                                                                                   \
        }                                                                                              \
    } while (0)

#define OK(call) FAILS(call, SEPSET_OK)
#define CLOSE(actual, expected, tolerance) CHECK(fabs((actual) - (expected)) <= (tolerance))
#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
