#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>Tracks a process over time. It serves one thread at a time, and only Clone makes garbage.</summary>
    public sealed unsafe class Filter : Handle
    {
        /// <summary>In each pair, Previous is the variable that Current was a step ago.</summary>
        public Filter(Network network, (int Previous, int Current)[] pairs, CompileOptions? options = null)
        {
            using var lists = new VariableLists();
            sepset_compile_options native = (options ?? new CompileOptions()).ToNative(lists);
            sepset_pair[] listed = Array.ConvertAll(
                pairs, pair => new sepset_pair { previous = (uint)pair.Previous, current = (uint)pair.Current });
            sepset_filter* made;
            sepset_error error;
            var items = (sepset_pair*)lists.Pin(listed);
            int status = sepset_filter_new(network.Raw, items, (nuint)listed.Length, &native, &made, &error);
            Check(network.Alive(status), &error);
            Address = made;
        }

        private Filter(Filter source)
        {
            sepset_filter* made;
            Check(source.Alive(sepset_filter_clone(source.Raw, &made)));
            Address = made;
        }

        /// <summary>How many times the filter has advanced.</summary>
        public long Step => (long)Alive(sepset_filter_step(Raw));

        /// <summary>How many numbers <see cref="Marginals"/> writes.</summary>
        public int MarginalsLength => (int)Alive(sepset_filter_marginals_len(Raw));

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_filter* Raw => (sepset_filter*)Address;

        /// <summary>Finds a variable in a state, replacing any finding that it had.</summary>
        public void Observe(int variable, int state) => Check(sepset_filter_observe(Raw, (uint)variable, (uint)state));

        public void Observe(Finding finding) => Observe(finding.Variable, finding.State);

        /// <summary>Rules out one state, on top of the variable's finding.</summary>
        public void RuleOut(int variable, int state) => Check(sepset_filter_rule_out(Raw, (uint)variable, (uint)state));

        /// <summary>Multiplies the distribution by a weight for each state, replacing any finding on the variable.</summary>
        public void SetLikelihood(int variable, ReadOnlySpan<double> weights)
        {
            fixed (double* items = weights)
            {
                Check(sepset_filter_set_likelihood(Raw, (uint)variable, items, (nuint)weights.Length));
            }
        }

        public void Retract(int variable) => Check(sepset_filter_retract(Raw, (uint)variable));

        public void RetractAll() => Check(sepset_filter_retract_all(Raw));

        /// <summary>Writes a variable's posterior, computing only what that needs.</summary>
        public void Marginal(int variable, Span<double> posterior)
        {
            fixed (double* items = posterior)
            {
                Check(sepset_filter_marginal(Raw, (uint)variable, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Writes every variable's posterior, one after the other.</summary>
        public void Marginals(Span<double> posteriors)
        {
            fixed (double* items = posteriors)
            {
                Check(sepset_filter_marginals(Raw, items, (nuint)posteriors.Length));
            }
        }

        /// <summary>Writes the joint posterior of variables that share a clique, the last fastest.</summary>
        public void Joint(ReadOnlySpan<int> variables, Span<double> posterior)
        {
            fixed (int* scope = variables)
            fixed (double* items = posterior)
            {
                Check(sepset_filter_joint(Raw, (uint*)scope, (nuint)variables.Length, items, (nuint)posterior.Length));
            }
        }

        /// <summary>Starts the next step, without findings. On impossible ones it stays, and gives false.</summary>
        public bool TryAdvance() => IsPossible(sepset_filter_advance(Raw));

        /// <summary>Writes a variable's distribution some steps from now.</summary>
        public void Predict(int steps, int variable, Span<double> distribution)
        {
            fixed (double* items = distribution)
            {
                Check(sepset_filter_predict(Raw, checked((ulong)steps), (uint)variable, items, (nuint)distribution.Length));
            }
        }

        /// <summary>The natural logarithm of the probability of all findings so far.</summary>
        public double LogLikelihood()
        {
            double result;
            Check(sepset_filter_log_likelihood(Raw, &result));
            return result;
        }

        /// <summary>Goes back to step 0, without findings.</summary>
        public void Reset() => Check(sepset_filter_reset(Raw));

        /// <summary>Another filter in the same state, which shares what was compiled.</summary>
        public Filter Clone() => new Filter(this);

        /// <summary>Takes the state of a filter that is related to this one by <see cref="Clone"/>.</summary>
        public void CopyFrom(Filter source) => Check(source.Alive(sepset_filter_copy_from(Raw, source.Raw)));

        private protected override void Free(void* handle) => sepset_filter_free((sepset_filter*)handle);
    }
}
