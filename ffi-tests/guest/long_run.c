/* Ten million steps of a filter, beside the forward algorithm in long double. */
#include "heap.h"
#include "models.h"

int main(void) {
    static const long double SENSOR[2][2] = {{0.85, 0.15}, {0.1, 0.9}};
    sepset_filter *filter = umbrella_filter();
    unsigned long heap_before = heap_calls;
    long double rain = 0.4, product = 1, expected = 0;
    double marginal[2], log_likelihood;
    uint64_t seed = 1;
    long step;
    for (step = 1; step <= 10000000; step++) {
        uint32_t seen = draw(&seed, 2);
        long double prior = 0.75 * rain + 0.2 * (1 - rain);
        long double total = prior * SENSOR[0][seen] + (1 - prior) * SENSOR[1][seen];
        rain = prior * SENSOR[0][seen] / total;
        product *= total;
        OK(sepset_filter_observe(filter, 2, seen));
        if (step % 100 == 0) {
            expected += logl(product);
            product = 1;
            OK(sepset_filter_marginal(filter, 1, marginal, 2));
            OK(sepset_filter_log_likelihood(filter, &log_likelihood));
            CLOSE(marginal[0], (double)rain, 1e-12);
            CLOSE(log_likelihood / (double)expected, 1.0, 1e-12);
        }
        OK(sepset_filter_advance(filter));
    }
    CHECK(heap_calls == heap_before && sepset_filter_step(filter) == 10000000);
    return 0;
}
