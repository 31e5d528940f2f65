#include <array>
#include <iostream>

#include "sepset.hpp"

int main() try {
    auto network = sepset::Network::load("networks/asia.bif").value();
    auto tree = sepset::Tree::compile(network).value();
    auto engine = sepset::Engine::create(tree).value();
    for (const char *name : {"smoke", "xray"}) {
        uint32_t variable = network.variable(name).value();
        engine.observe(variable, network.state(variable, "yes").value()).check();
    }
    std::array<double, 2> lung;
    engine.marginal(network.variable("lung").value(), lung).check();
    std::cout << "P(lung cancer) = " << lung[0] << '\n';
} catch (const sepset::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
