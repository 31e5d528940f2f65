/* sepset: exact inference in discrete Bayesian networks. MIT OR Apache-2.0.
 *
 * These rules hold for every function; docs/c-api.md has more.
 * - A call that can fail returns a sepset_status. On failure it writes no output and changes no handle.
 * - Pointers are borrowed for the call only. A null one gives SEPSET_INVALID_ARGUMENT, except that
 *   `options` and `error` may be null, and so may an array of length 0.
 * - Variables and states are numbered from 0. Capacities count elements. Text is UTF-8.
 * - Handles may be freed in any order, and freeing null does nothing.
 */

#ifndef SEPSET_H
#define SEPSET_H

/* Generated from src/ffi. To update: SEPSET_UPDATE_HEADER=1 cargo test --test c header */

#include <stddef.h>
#include <stdint.h>

/**
 * The ABI that this header describes. It is the number in the soname, and changes only when old programs break.
 */
#define SEPSET_ABI_VERSION 1

/**
 * The size of `sepset_error.message`, with its NUL.
 */
#define SEPSET_MESSAGE_SIZE 500

/**
 * The editable model. One thread may edit it, or many may read it.
 */
typedef struct sepset_network sepset_network;

/**
 * The outcome of a call: `SEPSET_OK` or one of the codes after it. Numbers are never reused.
 */
typedef int32_t sepset_status;

/**
 * The details of a failure. The caller owns it, there is nothing to free, and its layout never changes.
 */
typedef struct sepset_error {
    /**
     * What the call returned.
     */
    sepset_status status;
    /**
     * The line in the file, from 1, or 0 if none applies.
     */
    uint32_t line;
    /**
     * The character in that line, from 1, or 0 if none applies.
     */
    uint32_t column;
    /**
     * A sentence for people, which includes the line and column. Empty after a success.
     */
    char message[SEPSET_MESSAGE_SIZE];
} sepset_error;

/**
 * How to read a network file. Zero means the default in every field.
 */
typedef struct sepset_load_options {
    /**
     * Set by `sepset_load_options_init`.
     */
    size_t struct_size;
    /**
     * The most bytes that the file may take after decompression, and also the network. 1 GiB by default.
     */
    size_t memory_limit;
    /**
     * 1 divides every row by its sum, however far that is from 1. By default only rows within 0.01 are.
     */
    uint32_t rescale_rows;
    /**
     * Must be 0.
     */
    uint32_t reserved;
} sepset_load_options;

/**
 * The call succeeded.
 */
#define SEPSET_OK 0

/**
 * The findings have probability zero. Retracting one of them cures it.
 */
#define SEPSET_IMPOSSIBLE_EVIDENCE 1

/**
 * A pointer is null, or an argument breaks a rule of the call.
 */
#define SEPSET_INVALID_ARGUMENT 2

/**
 * A variable, state or other index is too large.
 */
#define SEPSET_OUT_OF_RANGE 3

/**
 * An output buffer cannot hold the answer.
 */
#define SEPSET_BUFFER_TOO_SMALL 4

/**
 * No variable, state or column has this name.
 */
#define SEPSET_UNKNOWN_NAME 5

/**
 * An edit would break the network, or the network does not suit the call.
 */
#define SEPSET_INVALID_NETWORK 6

/**
 * A file's text is wrong.
 */
#define SEPSET_PARSE_ERROR 7

/**
 * A file holds, or would need, something that sepset or the format lacks.
 */
#define SEPSET_UNSUPPORTED 8

/**
 * A file cannot be read or written.
 */
#define SEPSET_IO_ERROR 9

/**
 * The job needs more than the memory limit allows. Nothing large was allocated.
 */
#define SEPSET_MEMORY_LIMIT 10

/**
 * The job or input is beyond a stated limit.
 */
#define SEPSET_TOO_LARGE 11

/**
 * The system refused an allocation.
 */
#define SEPSET_OUT_OF_MEMORY 12

/**
 * The call needs something that the tree's compile options left out.
 */
#define SEPSET_NOT_COMPILED 13

/**
 * The progress callback asked to stop.
 */
#define SEPSET_CANCELLED 14

/**
 * A bug in sepset was caught.
 */
#define SEPSET_INTERNAL_ERROR 15

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The ABI of the loaded library, to compare with `SEPSET_ABI_VERSION`.
 */
uint32_t sepset_abi_version(void);

/**
 * The library's release, such as "0.1.0". The text is static.
 */
const char *sepset_version(void);

/**
 * The number of variables, or 0 for a null handle.
 */
uint32_t sepset_network_variable_count(const struct sepset_network *network);

/**
 * The number of arcs, or 0 for a null handle.
 */
size_t sepset_network_arc_count(const struct sepset_network *network);

/**
 * 1 for a Markov network, otherwise 0.
 */
uint32_t sepset_network_is_markov(const struct sepset_network *network);

/**
 * The number of a variable's states, or 0 for a null handle or a variable out of range.
 */
uint32_t sepset_network_state_count(const struct sepset_network *network, uint32_t variable);

/**
 * A variable's name, or null for a null handle or a variable out of range.
 * It lives until the network is edited or freed.
 */
const char *sepset_network_variable_name(const struct sepset_network *network, uint32_t variable);

/**
 * A state's name, or null for a null handle or an index out of range.
 * It lives until the network is edited or freed.
 */
const char *sepset_network_state_name(const struct sepset_network *network,
                                      uint32_t variable,
                                      uint32_t state);

/**
 * Finds a variable by name. The error suggests the nearest name.
 */
sepset_status sepset_network_find_variable(const struct sepset_network *network,
                                           const char *name,
                                           uint32_t *out,
                                           struct sepset_error *error);

/**
 * Finds a variable's state by name. The error suggests the nearest name.
 */
sepset_status sepset_network_find_state(const struct sepset_network *network,
                                        uint32_t variable,
                                        const char *name,
                                        uint32_t *out,
                                        struct sepset_error *error);

/**
 * The number of a variable's parents, or 0 for a null handle or a variable out of range.
 */
size_t sepset_network_parent_count(const struct sepset_network *network, uint32_t variable);

/**
 * Writes a variable's parents, in the order of its table's axes.
 */
sepset_status sepset_network_parents(const struct sepset_network *network,
                                     uint32_t variable,
                                     uint32_t *out,
                                     size_t capacity);

/**
 * The number of a variable's children, or 0 for a null handle or a variable out of range.
 */
size_t sepset_network_child_count(const struct sepset_network *network, uint32_t variable);

/**
 * Writes a variable's children, in the order their arcs were added.
 */
sepset_status sepset_network_children(const struct sepset_network *network,
                                      uint32_t variable,
                                      uint32_t *out,
                                      size_t capacity);

/**
 * The number of a variable's ancestors, or 0 for a null handle or a variable out of range.
 */
size_t sepset_network_ancestor_count(const struct sepset_network *network, uint32_t variable);

/**
 * Writes a variable's ancestors, in ascending order.
 */
sepset_status sepset_network_ancestors(const struct sepset_network *network,
                                       uint32_t variable,
                                       uint32_t *out,
                                       size_t capacity);

/**
 * Writes all variables, each after its parents, and otherwise in declaration order.
 */
sepset_status sepset_network_topological_order(const struct sepset_network *network,
                                               uint32_t *out,
                                               size_t capacity);

/**
 * Writes a square in which `out[parent * variable_count + child]` is 1 for each arc, and the rest is 0.
 */
sepset_status sepset_network_adjacency_matrix(const struct sepset_network *network,
                                              uint8_t *out,
                                              size_t capacity);

/**
 * The number of entries in a variable's table, or 0 for a null handle or a variable out of range.
 */
size_t sepset_network_table_length(const struct sepset_network *network, uint32_t variable);

/**
 * Writes a variable's table, with the first parent slowest and the variable fastest.
 */
sepset_status sepset_network_table(const struct sepset_network *network,
                                   uint32_t variable,
                                   double *out,
                                   size_t capacity);

/**
 * Writes a variable's distribution given one state for each of its parents.
 */
sepset_status sepset_network_row(const struct sepset_network *network,
                                 uint32_t variable,
                                 const uint32_t *parent_states,
                                 size_t parent_count,
                                 double *out,
                                 size_t capacity);

/**
 * The number of factors, or 0 for a null handle. In a Bayesian network factor `v` is variable `v`'s table.
 */
uint32_t sepset_network_factor_count(const struct sepset_network *network);

/**
 * The number of variables in a factor's scope, or 0 for a null handle or a factor out of range.
 */
size_t sepset_network_factor_scope_length(const struct sepset_network *network, uint32_t factor);

/**
 * Writes the variables of a factor, from slowest to fastest.
 */
sepset_status sepset_network_factor_scope(const struct sepset_network *network,
                                          uint32_t factor,
                                          uint32_t *out,
                                          size_t capacity);

/**
 * The number of a factor's values, or 0 for a null handle or a factor out of range.
 */
size_t sepset_network_factor_length(const struct sepset_network *network, uint32_t factor);

/**
 * Writes a factor's values.
 */
sepset_status sepset_network_factor_values(const struct sepset_network *network,
                                           uint32_t factor,
                                           double *out,
                                           size_t capacity);

/**
 * Sets the options to their defaults. Pass `sizeof *options` as `size`.
 */
sepset_status sepset_load_options_init(struct sepset_load_options *options, size_t size);

/**
 * Reads a BIF, XMLBIF, Hugin NET, XDSL or UAI file, which may be gzipped. The content decides the format.
 */
sepset_status sepset_network_load(const char *path, struct sepset_network **out, struct sepset_error *error);

/**
 * `sepset_network_load` with options.
 */
sepset_status sepset_network_load_with(const char *path,
                                       const struct sepset_load_options *options,
                                       struct sepset_network **out,
                                       struct sepset_error *error);

/**
 * Reads the content of a network file from `size` bytes of memory.
 */
sepset_status sepset_network_load_memory(const void *bytes,
                                         size_t size,
                                         const struct sepset_load_options *options,
                                         struct sepset_network **out,
                                         struct sepset_error *error);

/**
 * Makes an empty Bayesian network.
 */
sepset_status sepset_network_new(struct sepset_network **out);

/**
 * Makes an empty Markov network, which takes plain factors in place of tables.
 */
sepset_status sepset_network_new_markov(struct sepset_network **out);

/**
 * Makes an independent copy of a network.
 */
sepset_status sepset_network_clone(const struct sepset_network *network, struct sepset_network **out);

/**
 * Frees a network. Trees compiled from it live on.
 */
void sepset_network_free(struct sepset_network *network);

/**
 * Adds a variable, as a root with a uniform table, and writes its number to `out`.
 */
sepset_status sepset_network_add_variable(struct sepset_network *network,
                                          const char *name,
                                          const char *const *states,
                                          size_t state_count,
                                          uint32_t *out,
                                          struct sepset_error *error);

/**
 * Replaces a variable's parents and table. In the table the first parent is slowest and the variable fastest.
 *
 * A row that sums to within 0.01 of 1 is rescaled. Any other row, a negative or non-finite entry, and
 * parents that would close a cycle give `SEPSET_INVALID_NETWORK`.
 */
sepset_status sepset_network_set_table(struct sepset_network *network,
                                       uint32_t variable,
                                       const uint32_t *parents,
                                       size_t parent_count,
                                       const double *table,
                                       size_t length,
                                       struct sepset_error *error);

/**
 * Multiplies a Markov network by a factor, in which the last variable of the scope is fastest.
 */
sepset_status sepset_network_add_factor(struct sepset_network *network,
                                        const uint32_t *scope,
                                        size_t scope_length,
                                        const double *values,
                                        size_t length,
                                        struct sepset_error *error);

/**
 * A few words for a status. The text is static, and never null. Safe in the loop.
 */
const char *sepset_status_string(sepset_status status);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SEPSET_H */
