#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>Tracks a process over time. It serves one thread at a time, and only Clone makes garbage.</summary>
    public sealed unsafe class Filter : Beliefs
    {
        /// <summary>In each pair, Previous is the variable that Current was a step ago.</summary>
        public Filter(Network network, (int Previous, int Current)[] pairs, CompileOptions? options = null)
        {
            using var pins = new Pins();
            sepset_compile_options native = (options ?? new CompileOptions()).ToNative(pins);
            sepset_filter* made;
            sepset_error error;
            int status = sepset_filter_new(network.Raw, pins.Add(pairs), (nuint)pairs.Length, &native, &made, &error);
            Own(network.Alive(status), &made, &error);
        }

        private Filter(Filter source)
        {
            sepset_filter* made;
            sepset_error error;
            Own(source.Alive(sepset_filter_clone_with_error(source.Raw, &made, &error)), &made, &error);
        }

        /// <summary>How many times the filter has advanced.</summary>
        public long Step => (long)Alive(sepset_filter_step(Raw));

        /// <summary>How many numbers <see cref="Beliefs.Marginals"/> writes.</summary>
        public int MarginalsLength => (int)Alive(sepset_filter_marginals_len(Raw));

        /// <summary>For <see cref="NativeMethods"/>. It is valid while this object lives.</summary>
        public sepset_filter* Raw => (sepset_filter*)Address;

        /// <summary>Starts the next step, without findings. On impossible ones it stays where it is.</summary>
        public void Advance() => Check(sepset_filter_advance(Raw));

        /// <summary>Advances, and gives false if the findings are impossible.</summary>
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
