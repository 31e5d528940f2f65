/* Two dice sum to 9. Each alone could show 3 to 6, but only four pairs are left. */
#include <stdio.h>
#include "sepset.h"

enum { FIRST, SECOND, SUM };

int main(void) {
    sepset_network *network;
    sepset_tree *tree;
    sepset_engine *engine;
    sepset_error error;
    if (sepset_network_load("networks/dice.bif", &network, &error) ||
        sepset_tree_compile(network, NULL, &tree, &error))
        return fprintf(stderr, "%s\n", error.message), 1;

    /* The parents of one variable always share a clique. The sum's first state is 2. */
    const uint32_t dice[] = {FIRST, SECOND};
    double first[6], pairs[36];
    if (sepset_engine_new(tree, &engine) ||
        sepset_engine_observe(engine, SUM, 9 - 2) ||
        sepset_engine_marginal(engine, FIRST, first, 6) ||
        sepset_engine_joint(engine, dice, 2, pairs, 36))
        return 1;
    for (int face = 0; face < 6; face++)
        printf("P(first = %d) = %.2f\n", face + 1, first[face]);
    for (int cell = 0; cell < 36; cell++)
        if (pairs[cell] > 0) printf("P(%d and %d) = %.2f\n", cell / 6 + 1, cell % 6 + 1, pairs[cell]);
    sepset_engine_free(engine);
    sepset_tree_free(tree);
    sepset_network_free(network);
}
