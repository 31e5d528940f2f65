#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>What engines and filters share: findings in, posteriors out.</summary>
    public abstract unsafe class Beliefs : Handle
    {
        private readonly bool isFilter;

        private protected Beliefs() => isFilter = this is Filter;

        /// <summary>Finds a variable in a state, replacing any finding that it had.</summary>
        public void Observe(int variable, int state) => Check(isFilter
            ? sepset_filter_observe((sepset_filter*)Address, (uint)variable, (uint)state)
            : sepset_engine_observe((sepset_engine*)Address, (uint)variable, (uint)state));

        public void Observe(Finding finding) => Observe(finding.Variable, finding.State);

        /// <summary>Rules out one state, on top of the variable's finding.</summary>
        public void RuleOut(int variable, int state) => Check(isFilter
            ? sepset_filter_rule_out((sepset_filter*)Address, (uint)variable, (uint)state)
            : sepset_engine_rule_out((sepset_engine*)Address, (uint)variable, (uint)state));

        /// <summary>Multiplies the distribution by a weight for each state, replacing any finding on the variable.</summary>
        public void SetLikelihood(int variable, ReadOnlySpan<double> weights)
        {
            fixed (double* items = weights)
            {
                Check(isFilter
                    ? sepset_filter_set_likelihood((sepset_filter*)Address, (uint)variable, items, (nuint)weights.Length)
                    : sepset_engine_set_likelihood((sepset_engine*)Address, (uint)variable, items, (nuint)weights.Length));
            }
        }

        public void Retract(int variable) => Check(isFilter
            ? sepset_filter_retract((sepset_filter*)Address, (uint)variable)
            : sepset_engine_retract((sepset_engine*)Address, (uint)variable));

        public void RetractAll() => Check(isFilter
            ? sepset_filter_retract_all((sepset_filter*)Address)
            : sepset_engine_retract_all((sepset_engine*)Address));

        /// <summary>Writes a variable's posterior, computing only what that needs.</summary>
        public void Marginal(int variable, Span<double> posterior)
        {
            fixed (double* items = posterior)
            {
                Check(isFilter
                    ? sepset_filter_marginal((sepset_filter*)Address, (uint)variable, items, (nuint)posterior.Length)
                    : sepset_engine_marginal((sepset_engine*)Address, (uint)variable, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Writes every variable's posterior, one after the other.</summary>
        public void Marginals(Span<double> posteriors)
        {
            fixed (double* items = posteriors)
            {
                Check(isFilter
                    ? sepset_filter_marginals((sepset_filter*)Address, items, (nuint)posteriors.Length)
                    : sepset_engine_marginals((sepset_engine*)Address, items, (nuint)posteriors.Length));
            }
        }

        /// <summary>Writes the joint posterior of variables that share a clique, the last fastest.</summary>
        public void Joint(ReadOnlySpan<int> variables, Span<double> posterior)
        {
            fixed (int* scope = variables)
            fixed (double* items = posterior)
            {
                Check(isFilter
                    ? sepset_filter_joint((sepset_filter*)Address, (uint*)scope, (nuint)variables.Length, items, (nuint)posterior.Length)
                    : sepset_engine_joint((sepset_engine*)Address, (uint*)scope, (nuint)variables.Length, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Writes a variable's posterior given every finding but its own.</summary>
        public void MarginalGivenOthers(int variable, Span<double> posterior)
        {
            fixed (double* items = posterior)
            {
                Check(isFilter
                    ? sepset_filter_marginal_given_others((sepset_filter*)Address, (uint)variable, items, (nuint)posterior.Length)
                    : sepset_engine_marginal_given_others((sepset_engine*)Address, (uint)variable, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Replaces all findings. One that is refused ends the call, with those before it entered.</summary>
        public void SetFindings(ReadOnlySpan<Finding> findings)
        {
            RetractAll();
            foreach (Finding finding in findings)
            {
                Observe(finding);
            }
        }
    }
}
