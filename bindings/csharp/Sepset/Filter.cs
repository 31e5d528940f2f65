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

        /// <summary>A filter on a model. The first one compiles what they all share.</summary>
        public Filter(FilterModel model)
        {
            sepset_filter* made;
            sepset_error error;
            Own(model.Alive(sepset_filter_new_on(model.Raw, &made, &error)), &made, &error);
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

        /// <summary>How many steps back <see cref="Smoothed"/> can look now, up to the model's lag.</summary>
        public int History => checked((int)Alive(sepset_filter_history(Raw)));

        /// <summary>Writes a variable's posterior some steps ago, given all findings so far.</summary>
        public void Smoothed(int steps, int variable, Span<double> posterior)
        {
            fixed (double* items = posterior)
            {
                Check(sepset_filter_smoothed(Raw, checked((nuint)steps), (uint)variable, items, (nuint)posterior.Length));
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

        /// <summary>Takes the state of a filter on the same model, or of a clone.</summary>
        public void CopyFrom(Filter source) => Check(source.Alive(sepset_filter_copy_from(Raw, source.Raw)));

        /// <summary>Writes the belief before this step's findings: <see cref="FilterModel.BeliefLength"/> numbers.</summary>
        public void Belief(Span<double> belief)
        {
            fixed (double* items = belief)
            {
                Check(sepset_filter_belief(Raw, items, (nuint)belief.Length));
            }
        }

        /// <summary>Replaces that belief. Each group's numbers are divided by their total.</summary>
        public void SetBelief(ReadOnlySpan<double> belief)
        {
            fixed (double* items = belief)
            {
                Check(sepset_filter_set_belief(Raw, items, (nuint)belief.Length));
            }
        }

        /// <summary>Replaces an adjustable variable's table from this step on.</summary>
        public void SetTable(int variable, ReadOnlySpan<double> table)
        {
            fixed (double* items = table)
            {
                Check(sepset_filter_set_table(Raw, (uint)variable, items, (nuint)table.Length));
            }
        }

        /// <summary>Writes an adjustable variable's table.</summary>
        public void Table(int variable, Span<double> table)
        {
            fixed (double* items = table)
            {
                Check(sepset_filter_table(Raw, (uint)variable, items, (nuint)table.Length));
            }
        }

        /// <summary>Goes back to the network's table.</summary>
        public void RestoreTable(int variable) => Check(sepset_filter_restore_table(Raw, (uint)variable));

        /// <summary>How many bytes <see cref="Save"/> writes.</summary>
        public int SavedLength => checked((int)Alive(sepset_filter_saved_len(Raw)));

        /// <summary>Writes the whole state.</summary>
        public void Save(Span<byte> bytes)
        {
            fixed (byte* items = bytes)
            {
                Check(sepset_filter_save(Raw, items, (nuint)bytes.Length));
            }
        }

        /// <summary>Takes on exactly the bytes that were saved. Their model may have had other tables.</summary>
        public void Restore(ReadOnlySpan<byte> bytes)
        {
            fixed (byte* items = bytes)
            {
                Check(sepset_filter_restore(Raw, items, (nuint)bytes.Length));
            }
        }

        private protected override void Free(void* handle) => sepset_filter_free((sepset_filter*)handle);
    }
}
