#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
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

        /// <summary>The texts one after the other, and where each starts.</summary>
        public static (byte[] Bytes, int[] Starts) WriteAll(IEnumerable<string> texts)
        {
            var (bytes, starts) = (new List<byte>(), new List<int>());
            foreach (byte[] text in texts.Select(Write))
            {
                starts.Add(bytes.Count);
                bytes.AddRange(text);
            }
            return (bytes.ToArray(), starts.ToArray());
        }
    }
}
