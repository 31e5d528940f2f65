#nullable enable
using System;
using Sepset.Native;
using static Sepset.Native.NativeMethods;

namespace Sepset
{
    /// <summary>A stream of independent cases from a network's prior. It serves one thread at a time.</summary>
    public sealed unsafe class Sampler : Handle
    {
        public Sampler(Network network, ulong seed = 0)
        {
            sepset_sampler* made;
            sepset_error error;
            Own(network.Alive(sepset_sampler_new_with_error(network.Raw, seed, &made, &error)), &made, &error);
        }

        /// <summary>Writes the next cases, each a row with a state for each variable.</summary>
        public void Sample(int count, Span<int> states)
        {
            fixed (int* items = states)
            {
                Check(sepset_sampler_sample((sepset_sampler*)Address, checked((nuint)count), (uint*)items, (nuint)states.Length));
            }
        }

        private protected override void Free(void* handle) => sepset_sampler_free((sepset_sampler*)handle);
    }
}
