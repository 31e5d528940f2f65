// Networks, data sets, logs and pictures. Part of sepset.hpp.

#ifndef SEPSET_NETWORK_HPP
#define SEPSET_NETWORK_HPP

#include "support.hpp"

namespace sepset {

class Drawing : public detail::Handle<sepset_drawing, sepset_drawing_free> {
public:
    using Handle::Handle;
    std::string svg() const { return std::string(detail::text(sepset_drawing_svg(get()))); }
    std::string dot() const { return std::string(detail::text(sepset_drawing_dot(get()))); }
};

/// Rows of discrete observations.
class Data : public detail::Handle<sepset_data, sepset_data_free> {
public:
    using Handle::Handle;
    static Result<Data> create(size_t rows) { return detail::one<Data>(sepset_data_new, rows); }
    static Result<Data> load(const std::string &path, const CsvOptions &options = {}) {
        return detail::one_reported<Data>(sepset_data_load, path.c_str(), &options);
    }
    static Result<Data> load_memory(std::string_view bytes, const CsvOptions &options = {}) {
        return detail::one_reported<Data>(sepset_data_load_memory, bytes.data(), bytes.size(), &options);
    }
    static Result<Data> from_cases(const class Network &network, Indices cases);

    Status add_column(const std::string &name, const Names &states, Indices cells) {
        return detail::reported(sepset_data_add_column, get(), name.c_str(), detail::pointers(states).data(),
                                states.size(), cells.data(), cells.size());
    }
    Status set_weights(Numbers weights) {
        return detail::reported(sepset_data_set_weights_with_error, get(), weights.data(), weights.size());
    }
    size_t row_count() const { return sepset_data_row_count(get()); }
    uint32_t column_count() const { return sepset_data_column_count(get()); }
    size_t missing_count() const { return sepset_data_missing_count(get()); }
    std::string_view column_name(uint32_t column) const { return detail::text(sepset_data_column_name(get(), column)); }
    Result<double> mutual_information(Indices columns, double smooth) const {
        return detail::one_reported<double>(sepset_data_mutual_information_with_error, get(), columns.data(),
                                            columns.size(), smooth);
    }
};

/// The findings of a network over time, in any number of sequences.
class Log : public detail::Handle<sepset_log, sepset_log_free> {
public:
    using Handle::Handle;
    /// `sequences` has a number for each row, or is `{}` if all rows are one sequence.
    static Result<Log> create(const Network &network, Indices variables, Indices states, size_t rows,
                              Indices sequences = {});
    static Result<Log> load(const Network &network, const std::string &path, const LogOptions &options = {});
    static Result<Log> load_memory(const Network &network, std::string_view bytes, const LogOptions &options = {});
};

/// The editable model.
class Network : public detail::Handle<sepset_network, sepset_network_free> {
    using List = Result<std::vector<uint32_t>>;
    using Table = Result<std::vector<double>>;

public:
    using Handle::Handle;
    static Result<Network> create() { return detail::one<Network>(sepset_network_new); }
    static Result<Network> create_markov() { return detail::one<Network>(sepset_network_new_markov); }
    static Result<Network> load(const std::string &path) {
        return detail::one_reported<Network>(sepset_network_load, path.c_str());
    }
    static Result<Network> load(const std::string &path, const LoadOptions &options) {
        return detail::one_reported<Network>(sepset_network_load_with, path.c_str(), &options);
    }
    static Result<Network> load_memory(std::string_view bytes, const LoadOptions &options = {}) {
        return detail::one_reported<Network>(sepset_network_load_memory, bytes.data(), bytes.size(), &options);
    }
    static Result<Network> random(const RandomOptions &options = {}) {
        return detail::one_reported<Network>(sepset_network_random, &options);
    }
    Result<Network> clone() const { return detail::one<Network>(sepset_network_clone, get()); }

    Status save(const std::string &path, sepset_format format = SEPSET_FORMAT_BY_EXTENSION) const {
        return detail::reported(sepset_network_save, get(), path.c_str(), format);
    }
    Status check_portable(sepset_format format) const {
        return detail::reported(sepset_network_check_portable, get(), format);
    }
    Result<std::string> to_text(sepset_format format = SEPSET_FORMAT_BIF) const {
        auto text = detail::one_reported<char *>(sepset_network_to_text, get(), format);
        if (!text) return {text, {}};
        std::unique_ptr<char, void (*)(char *)> owner(*text, sepset_text_free);
        return {text, std::string(*text)};
    }
    Result<std::vector<Finding>> load_evidence(const std::string &path) const {
        return evidence(sepset_network_load_evidence, path.c_str());
    }
    Result<std::vector<Finding>> load_evidence_memory(std::string_view bytes) const {
        return evidence(sepset_network_load_evidence_memory, bytes.data(), bytes.size());
    }

    // Editing
    Result<uint32_t> add_variable(const std::string &name, const Names &states) {
        return detail::one_reported<uint32_t>(sepset_network_add_variable, get(), name.c_str(),
                                              detail::pointers(states).data(), states.size());
    }
    Status set_table(uint32_t variable, Indices parents, Numbers table) {
        return detail::reported(sepset_network_set_table, get(), variable, parents.data(), parents.size(), table.data(),
                                table.size());
    }
    Status add_factor(Indices scope, Numbers values) {
        return detail::reported(sepset_network_add_factor, get(), scope.data(), scope.size(), values.data(),
                                values.size());
    }
    Status set_noisy_or(uint32_t variable, uint32_t present, Indices parents, Indices active, Numbers strengths,
                        double leak) {
        if (active.size() != parents.size() || strengths.size() != parents.size()) return SEPSET_INVALID_ARGUMENT;
        return detail::reported(sepset_network_set_noisy_or, get(), variable, present, parents.data(), active.data(),
                                strengths.data(), parents.size(), leak);
    }
    Status set_noisy_max(uint32_t variable, Indices parents, Numbers effects, Numbers leak) {
        return detail::reported(sepset_network_set_noisy_max, get(), variable, parents.data(), parents.size(),
                                effects.data(), effects.size(), leak.data(), leak.size());
    }
    Status randomise_tables(double concentration, uint64_t seed) {
        return detail::reported(sepset_network_randomise_tables_with_error, get(), concentration, seed);
    }

    // Names. A view lasts until the network is edited or destroyed, and is empty for an index out of range.
    uint32_t variable_count() const { return sepset_network_variable_count(get()); }
    uint32_t state_count(uint32_t variable) const { return sepset_network_state_count(get(), variable); }
    std::string_view variable_name(uint32_t variable) const {
        return detail::text(sepset_network_variable_name(get(), variable));
    }
    std::string_view state_name(uint32_t variable, uint32_t state) const {
        return detail::text(sepset_network_state_name(get(), variable, state));
    }
    Result<uint32_t> variable(std::string_view name) const {
        return detail::one_reported<uint32_t>(sepset_network_variable, get(), std::string(name).c_str());
    }
    Result<uint32_t> state(uint32_t variable, std::string_view name) const {
        return detail::one_reported<uint32_t>(sepset_network_state, get(), variable, std::string(name).c_str());
    }

    // The graph
    bool is_markov() const { return sepset_network_is_markov(get()) != 0; }
    size_t arc_count() const { return sepset_network_arc_count(get()); }
    List parents(uint32_t variable) const {
        return of<uint32_t>(variable, sepset_network_parent_count, sepset_network_parents);
    }
    List children(uint32_t variable) const {
        return of<uint32_t>(variable, sepset_network_child_count, sepset_network_children);
    }
    List ancestors(uint32_t variable) const {
        return of<uint32_t>(variable, sepset_network_ancestor_count, sepset_network_ancestors);
    }
    List markov_blanket(uint32_t variable) const {
        return of<uint32_t>(variable, sepset_network_markov_blanket_count, sepset_network_markov_blanket);
    }
    List topological_order() const {
        return detail::many<uint32_t>(variable_count(), sepset_network_topological_order, get());
    }
    Status adjacency_matrix(Span<uint8_t> out) const {
        return sepset_network_adjacency_matrix(get(), out.data(), out.size());
    }
    Result<bool> is_d_separated(Indices first, Indices second, Indices given = {}) const {
        auto answer =
            detail::one_reported<uint32_t>(sepset_network_is_d_separated_with_error, get(), first.data(), first.size(),
                                           second.data(), second.size(), given.data(), given.size());
        return {answer, answer && *answer != 0};
    }
    Result<Network> intervene(Indices variables, Indices states) const {
        if (variables.size() != states.size()) return detail::refused<Network>();
        return detail::one_reported<Network>(sepset_network_intervene_with_error, get(), variables.data(),
                                             states.data(), states.size());
    }
    Status set_pairs(Span<const Pair> pairs) {
        return detail::reported(sepset_network_set_pairs, get(), pairs.data(), pairs.size());
    }
    Result<std::vector<Pair>> pairs() const {
        return detail::many<Pair>(sepset_network_pair_count(get()), sepset_network_pairs, get());
    }
    /// Unless `variables` is empty it gets a row per step, with what each variable is at that step.
    Result<Network> unroll(Span<const Pair> pairs, size_t steps, Span<uint32_t> variables = {}) const {
        return unroll_within(pairs, steps, 0, variables);
    }
    /// unroll() with a memory limit in place of the default, which 0 stands for.
    Result<Network> unroll_within(Span<const Pair> pairs, size_t steps, size_t memory_limit,
                                  Span<uint32_t> variables = {}) const {
        return detail::one<Network>([&](sepset_network **out) {
            return detail::reported(sepset_network_unroll_within, get(), pairs.data(), pairs.size(), steps,
                                    memory_limit, out, variables.data(), variables.size());
        });
    }
    /// The value of these three is how many columns name no variable, and so were only copied.
    Result<size_t> filter_log(Span<const Pair> pairs, const std::string &input_path, const std::string &output_path,
                              const LogOptions &options = {}) const {
        return detail::one_reported<size_t>(sepset_network_filter_log, get(), pairs.data(), pairs.size(),
                                            input_path.c_str(), output_path.c_str(), &options);
    }
    Result<size_t> smooth_log(Span<const Pair> pairs, const std::string &input_path, const std::string &output_path,
                              const LogOptions &options = {}) const {
        return detail::one_reported<size_t>(sepset_network_smooth_log, get(), pairs.data(), pairs.size(),
                                            input_path.c_str(), output_path.c_str(), &options);
    }
    Result<size_t> path_log(Span<const Pair> pairs, const std::string &input_path, const std::string &output_path,
                            const LogOptions &options = {}) const {
        return detail::one_reported<size_t>(sepset_network_path_log, get(), pairs.data(), pairs.size(),
                                            input_path.c_str(), output_path.c_str(), &options);
    }
    Result<Drawing> draw() const { return detail::one<Drawing>(sepset_network_draw, get()); }
    Result<Drawing> draw_moral_graph() const { return detail::one<Drawing>(sepset_network_draw_moral_graph, get()); }

    // Tables
    size_t table_len(uint32_t variable) const { return sepset_network_table_len(get(), variable); }
    size_t tables_len() const { return sepset_network_tables_len(get()); }
    Table table(uint32_t variable) const {
        return of<double>(variable, sepset_network_table_len, sepset_network_table);
    }
    Table row(uint32_t variable, Indices parent_states) const {
        return detail::many<double>(state_count(variable), sepset_network_row, get(), variable, parent_states.data(),
                                    parent_states.size());
    }
    uint32_t factor_count() const { return sepset_network_factor_count(get()); }
    List factor_scope(uint32_t factor) const {
        return of<uint32_t>(factor, sepset_network_factor_scope_len, sepset_network_factor_scope);
    }
    Table factor_values(uint32_t factor) const {
        return of<double>(factor, sepset_network_factor_len, sepset_network_factor_values);
    }

    /// Configurations by name: `states` holds one name per variable for each of the counts.
    struct Counts {
        Names states;
        std::vector<double> counts;
    };
    Status counts_to_table(Indices variables, const Counts &counts, Span<double> out) const {
        if (counts.states.size() != counts.counts.size() * variables.size()) return SEPSET_INVALID_ARGUMENT;
        return detail::reported(sepset_network_counts_to_table, get(), variables.data(), variables.size(),
                                detail::pointers(counts.states).data(), counts.counts.data(), counts.counts.size(),
                                out.data(), out.size());
    }
    Result<Counts> table_to_counts(Indices variables, Numbers table) const {
        std::vector<const char *> states(table.size() * variables.size());
        std::vector<double> counts(table.size());
        size_t found = 0;
        Status status =
            detail::reported(sepset_network_table_to_counts_with_error, get(), variables.data(), variables.size(),
                             table.data(), table.size(), states.data(), counts.data(), counts.size(), &found);
        states.resize(found * variables.size());
        counts.resize(found);
        return {status, {Names(states.begin(), states.end()), std::move(counts)}};
    }

    // Questions that need no tree
    Result<double> log_probability(Indices states) const {
        return detail::one_reported<double>(sepset_network_log_probability_with_error, get(), states.data(),
                                            states.size());
    }
    Result<double> log_evidence(Span<const Finding> findings, const QueryOptions &options = {}) const {
        return detail::one_reported<double>(sepset_network_log_evidence, get(), findings.data(), findings.size(),
                                            &options);
    }
    Status posterior(Indices targets, Span<const Finding> findings, Span<double> out,
                     const QueryOptions &options = {}) const {
        return detail::reported(sepset_network_posterior, get(), targets.data(), targets.size(), findings.data(),
                                findings.size(), &options, out.data(), out.size());
    }

    // Learning
    static Result<Network> learn(const Data &data, const SearchOptions &options = {}, sepset_fit *fit = nullptr) {
        return detail::one<Network>([&](sepset_network **out) {
            return detail::reported(sepset_network_learn, data.get(), &options, out, fit);
        });
    }
    Result<sepset_fit> fit(const Data &data, const FitOptions &options = {}) {
        return detail::one_reported<sepset_fit>(sepset_network_fit, get(), data.get(), &options);
    }
    Result<sepset_score> score(const Data &data) const {
        return detail::one_reported<sepset_score>(sepset_network_score, get(), data.get());
    }
    Result<sepset_fit> fit_log(Span<const Pair> pairs, const Log &log, const FitOptions &options = {}) {
        return detail::one_reported<sepset_fit>(sepset_network_fit_log, get(), pairs.data(), pairs.size(), log.get(),
                                                &options);
    }
    Result<sepset_score> score_log(Span<const Pair> pairs, const Log &log) const {
        return detail::one_reported<sepset_score>(sepset_network_score_log, get(), pairs.data(), pairs.size(),
                                                  log.get());
    }
    /// Returns the data's log-likelihood.
    Result<double> add_expected_counts(const Data &data, Span<double> counts) const {
        return detail::one_reported<double>(sepset_network_add_expected_counts, get(), data.get(), counts.data(),
                                            counts.size());
    }
    Status set_tables_from_counts(Numbers counts, double smooth) {
        return detail::reported(sepset_network_set_tables_from_counts_with_error, get(), counts.data(), counts.size(),
                                smooth);
    }
    Result<sepset_predictions> predict(const std::string &input_path, const std::string &output_path,
                                       const PredictOptions &options = {}) const {
        return detail::one_reported<sepset_predictions>(sepset_network_predict, get(), input_path.c_str(),
                                                        output_path.c_str(), &options);
    }

private:
    template <class T, class Length, class Write>
    Result<std::vector<T>> of(uint32_t index, Length length, Write write) const {
        return detail::many<T>(length(get(), index), write, get(), index);
    }
    template <class F, class... A> Result<std::vector<Finding>> evidence(F read, A... source) const {
        std::vector<uint32_t> variables(variable_count()), states(variable_count());
        size_t count = 0;
        Status status =
            detail::reported(read, get(), source..., variables.data(), states.data(), states.size(), &count);
        std::vector<Finding> findings;
        for (size_t index = 0; index < count; index++) findings.push_back({variables[index], states[index], nullptr});
        return {status, std::move(findings)};
    }
};

inline Result<Data> Data::from_cases(const Network &network, Indices cases) {
    return detail::one_reported<Data>(sepset_data_from_cases, network.get(), cases.data(), cases.size());
}

inline Result<Log> Log::create(const Network &network, Indices variables, Indices states, size_t rows,
                               Indices sequences) {
    if (!detail::has_rows(states, rows, variables.size()) || !detail::has_rows_or_none(sequences, rows))
        return detail::refused<Log>();
    return detail::one_reported<Log>(sepset_log_new, network.get(), variables.data(), variables.size(), states.data(),
                                     rows, sequences.data());
}

inline Result<Log> Log::load(const Network &network, const std::string &path, const LogOptions &options) {
    return detail::one_reported<Log>(sepset_log_load, network.get(), path.c_str(), &options);
}

inline Result<Log> Log::load_memory(const Network &network, std::string_view bytes, const LogOptions &options) {
    return detail::one_reported<Log>(sepset_log_load_memory, network.get(), bytes.data(), bytes.size(), &options);
}

/// A t-cherry junction tree over the columns of a data set.
class CherryTree : public detail::Handle<sepset_cherry_tree, sepset_cherry_tree_free> {
public:
    using Handle::Handle;
    static Result<CherryTree> learn(const Data &data, const SearchOptions &options = {}) {
        return detail::one_reported<CherryTree>(sepset_cherry_tree_learn, data.get(), &options);
    }
    Result<CherryTree> thin(const Data &data, double alpha, double smooth) const {
        return detail::one_reported<CherryTree>(sepset_cherry_tree_thin, get(), data.get(), alpha, smooth);
    }
    Result<Network> to_network(const Data &data, uint32_t root = 0) const {
        return detail::one_reported<Network>(sepset_cherry_tree_to_network, get(), data.get(), root);
    }
    double weight() const { return sepset_cherry_tree_weight(get()); }
    size_t clique_count() const { return sepset_cherry_tree_clique_count(get()); }
    /// These two return how many columns they wrote.
    Result<size_t> clique(size_t index, Span<uint32_t> out) const {
        return detail::one<size_t>(sepset_cherry_tree_clique, get(), index, out.data(), out.size());
    }
    Result<size_t> separator(size_t index, Span<uint32_t> out) const {
        return detail::one<size_t>(sepset_cherry_tree_separator, get(), index, out.data(), out.size());
    }
    Status adjacency_matrix(Span<uint8_t> out) const {
        return sepset_cherry_tree_adjacency_matrix(get(), out.data(), out.size());
    }
};

/// A stream of independent cases from a network's prior.
class Sampler : public detail::Handle<sepset_sampler, sepset_sampler_free> {
public:
    using Handle::Handle;
    static Result<Sampler> create(const Network &network, uint64_t seed) {
        return detail::one_reported<Sampler>(sepset_sampler_new_with_error, network.get(), seed);
    }
    Status sample(size_t count, Span<uint32_t> out) {
        return sepset_sampler_sample(get(), count, out.data(), out.size());
    }
};

} // namespace sepset

#endif
