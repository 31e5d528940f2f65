#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Sepset.Native;

namespace Sepset
{
    /// <summary>Keeps the arrays that an options struct points to in their place.</summary>
    internal sealed unsafe class VariableLists : IDisposable
    {
        private readonly List<GCHandle> pins = new List<GCHandle>();

        public void* Pin(Array array)
        {
            pins.Add(GCHandle.Alloc(array, GCHandleType.Pinned));
            return (void*)pins[pins.Count - 1].AddrOfPinnedObject();
        }

        /// <summary>Null means every variable, so an empty list must not look like it on any runtime.</summary>
        public sepset_variables Add(int[]? variables) => variables == null
            ? default
            : new sepset_variables
            {
                items = (uint*)Pin(variables.Length > 0 ? variables : new int[1]),
                count = (nuint)variables.Length,
            };

        public void Dispose() => pins.ForEach(pin => pin.Free());
    }
}
