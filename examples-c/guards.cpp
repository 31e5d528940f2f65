#include <array>
#include <cstdio>

#include "sepset.hpp"

static int report(const sepset::Status &failure) { return std::fprintf(stderr, "%s\n", failure.message()), 1; }

int main() {
    // When the level loads.
    auto network = sepset::Network::load("networks/guard.bif");
    if (!network) return report(network);
    const uint32_t intruder = *network->variable("intruder"), noise = *network->variable("noise");
    const uint32_t footsteps = *network->state(noise, "footsteps"), none = *network->state(intruder, "none");

    const std::array reads{intruder};
    sepset::CompileOptions options;
    options.reads = sepset::variables(reads);
    auto tree = sepset::Tree::compile(*network, options);
    if (!tree) return report(tree);
    std::vector<sepset::Engine> guards(100);
    for (auto &guard : guards) guard = *sepset::Engine::create(*tree);

    // Each frame. Nothing here allocates.
    int alarms = 0;
    for (size_t frame = 0; frame < 60; frame++) {
        guards[frame].observe(noise, footsteps).check();
        for (auto &guard : guards) {
            std::array<double, 3> belief;
            // Impossible findings are a status, which retracting cures.
            if (guard.marginal(intruder, belief) && belief[none] < 0.8) alarms++;
        }
    }
    std::printf("%d alarms\n", alarms);
}
