using System;
using System.Globalization;
using System.Linq;

namespace Sepset.Tests
{
    /// <summary>The notation of the reference data.</summary>
    internal static class Cases
    {
        public static Finding[] Findings(string text) => Words(text)
            .Select(word => word.Split('='))
            .Select(pair => new Finding((int)Number(pair[0]), (int)Number(pair[1])))
            .ToArray();

        public static double[] Numbers(string text) => Array.ConvertAll(Words(text), Number);

        private static double Number(string word) => double.Parse(word, CultureInfo.InvariantCulture);

        private static string[] Words(string text) => text.Split(' ', StringSplitOptions.RemoveEmptyEntries);
    }
}
