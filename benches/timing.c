/* The timed loops of engine.py, so that both sepset and a compiled circuit are called from C.
 *
 * A case is a row of one cell per variable. Each function cycles through `count` cases for about
 * `budget` seconds, and returns the seconds per case. */
#include <stdlib.h>
#include <time.h>

#include "sepset.h"

static clockid_t timer = CLOCK_PROCESS_CPUTIME_ID;

void use_wall_time(int wall) { timer = wall ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID; }

static double now(void) {
    struct timespec time;
    clock_gettime(timer, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void must(sepset_status status) {
    if (status != SEPSET_OK) abort();
}

/* The findings of all cases: case `i` has pairs of variable and state from `starts[i]` to `starts[i + 1]`. */
typedef struct {
    const uint32_t *pairs, *starts;
    size_t count;
} workload;

#define TIMED(cases, budget, body)                                                  \
    size_t done = 0, at = 0;                                                        \
    double start = now(), spent = 0;                                                \
    for (size_t round = (cases)->count; spent < (budget); spent = now() - start) {  \
        for (size_t turn = 0; turn < round; turn++) {                               \
            const uint32_t *pair = (cases)->pairs + 2 * (cases)->starts[at];        \
            const uint32_t *end = (cases)->pairs + 2 * (cases)->starts[at + 1];     \
            body;                                                                   \
            at = at + 1 == (cases)->count ? 0 : at + 1;                             \
        }                                                                           \
        done += round;                                                              \
        if (spent < (budget) / 16) round *= 2;                                      \
    }                                                                               \
    return spent / (double)done

static void enter(sepset_engine *engine, const uint32_t *pair, const uint32_t *end) {
    must(sepset_engine_retract_all(engine));
    for (; pair < end; pair += 2) must(sepset_engine_observe(engine, pair[0], pair[1]));
}

double time_marginals(sepset_engine *engine, const workload *cases, double budget, double *out, size_t capacity) {
    TIMED(cases, budget, enter(engine, pair, end); must(sepset_engine_marginals(engine, out, capacity)));
}

double time_mpe(sepset_engine *engine, const workload *cases, double budget, uint32_t *out, size_t capacity) {
    double log_probability;
    TIMED(cases, budget, enter(engine, pair, end); must(sepset_engine_mpe(engine, out, capacity, &log_probability)));
}

double time_joint(sepset_engine *engine, const workload *cases, double budget, const uint32_t *variables,
                  size_t count, double *out, size_t capacity) {
    TIMED(cases, budget, enter(engine, pair, end); must(sepset_engine_joint(engine, variables, count, out, capacity)));
}

double time_batch(sepset_batch *batch, const uint32_t *cells, size_t count, double budget, double *out,
                  size_t capacity, double *log_evidence) {
    size_t calls = 0;
    double start = now(), spent = 0;
    for (; spent < budget; spent = now() - start, calls++)
        must(sepset_batch_run(batch, cells, count, out, capacity, log_evidence, NULL));
    return spent / (double)(calls * count);
}

typedef void circuit(double *indicators, double *scratch, double *results);

static void indicate(double *indicators, const uint32_t *first_state, size_t states, const uint32_t *pair,
                     const uint32_t *end) {
    for (size_t state = 0; state < states; state++) indicators[state] = 1;
    for (; pair < end; pair += 2) {
        for (uint32_t state = first_state[pair[0]]; state < first_state[pair[0] + 1]; state++) indicators[state] = 0;
        indicators[first_state[pair[0]] + pair[1]] = 1;
    }
}

/* The circuit's results are P(state, e) for every state, and then P(e). */
double time_circuit(circuit *run, const workload *cases, double budget, const uint32_t *first_state, size_t states,
                    double *indicators, double *scratch, double *results, double *restrict out) {
    TIMED(cases, budget, {
        indicate(indicators, first_state, states, pair, end);
        run(indicators, scratch, results);
        const double inverse = 1 / results[states];
        for (size_t state = 0; state < states; state++) out[state] = results[state] * inverse;
    });
}
