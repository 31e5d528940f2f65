// answers.c through the C++ wrapper.
#include "../check.h"
#include "sepset.hpp"

int main(int argc, char **argv) {
    auto tree = sepset::Tree::compile(sepset::Network::load(argv[1]).value()).value();
    auto engine = sepset::Engine::create(tree).value();
    std::vector<double> marginals(tree.marginals_len());
    for (int index = 2; index < argc; index++) {
        unsigned variable, state;
        int used;
        engine.retract_all().check();
        for (char *rest = argv[index]; sscanf(rest, "%u=%u%n", &variable, &state, &used) == 2; rest += used)
            engine.observe(variable, state).check();
        engine.marginals(marginals).check();
        printf("%.17g", engine.log_evidence().value());
        for (double probability : marginals) printf(" %.17g", probability);
        putchar('\n');
    }
}
