/* Which box was it? First from one piece of fruit, and then from a table of counts. */
#include <stdio.h>
#include "sepset.h"

enum { BOX, FRUIT };
enum { APPLE, ORANGE, PEAR };

int main(void) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_error error;

    /* Counts go over a set of variables that is declared when compiling. */
    const uint32_t counted[] = {FRUIT};
    const sepset_variables set = {counted, 1};
    sepset_compile_options options;
    sepset_compile_options_init(&options, sizeof options);
    options.sets = &set;
    options.set_count = 1;
    if (sepset_network_load("networks/fruit.bif", &network, &error) ||
        sepset_tree_compile(network, &options, &tree, &error))
        return fprintf(stderr, "%s\n", error.message), 1;

    const double counts[] = {[ORANGE] = 3, [PEAR] = 1};
    double one[2], many[2];
    if (sepset_engine_new(tree, &engine) ||
        sepset_engine_observe(engine, FRUIT, PEAR) ||
        sepset_engine_marginal(engine, BOX, one, 2) ||
        sepset_engine_retract(engine, FRUIT) ||
        sepset_engine_set_counts(engine, 0, counts, 3) ||
        sepset_engine_marginal(engine, BOX, many, 2))
        return 1;
    printf("P(first box | a pear) = %f\n", one[0]);
    printf("P(first box | three oranges and a pear, each from its own box) = %f\n", many[0]);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(network);
}
