using System.Diagnostics.CodeAnalysis;

namespace Sepset.Native
{
    /// <summary>The whole C API. Nearly all of it is generated, in NativeMethods.g.cs.</summary>
    [SuppressMessage("Naming", "CA1707", Justification = "These are the header's names.")]
    [SuppressMessage("Naming", "CA1708", Justification = "These are the header's names.")]
    public static partial class NativeMethods
    {
        // csbindgen leaves out negative constants.
        public const double SEPSET_NO_SMOOTHING = -1.0;
    }
}
