#nullable enable
using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Sepset
{
    /// <summary>Strings as the library's UTF-8.</summary>
    internal static unsafe class Text
    {
        public static string Read(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text);

        public static byte[] Write(string text) =>
            text.Contains('\0') ? throw new ArgumentException("The text holds a NUL.") : Encoding.UTF8.GetBytes(text + '\0');
    }
}
