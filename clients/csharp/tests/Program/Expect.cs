using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Threading;

namespace Brainhost.Tests
{
    static class Expect
    {
        public static void True(bool condition, string what)
        {
            if (!condition) throw new Exception($"expected {what}");
        }

        public static void Equal<T>(T expected, T actual) =>
            True(EqualityComparer<T>.Default.Equals(expected, actual), $"<{expected}>, but got <{actual}>");

        /// <summary>Compares the lines, joined by " | ", and clears them for the next check.</summary>
        public static void Lines(string expected, List<string> lines)
        {
            Equal(expected, string.Join(" | ", lines));
            lines.Clear();
        }

        public static T Throws<T>(string words, Action action) where T : Exception
        {
            try
            {
                action();
            }
            catch (T failure)
            {
                True(failure.Message.Contains(words), $"<{words}> in <{failure.Message}>");
                return failure;
            }
            throw new Exception($"expected {typeof(T).Name}: {words}");
        }

        public static void Eventually(Func<bool> condition, Action frame, string what)
        {
            for (var waited = Stopwatch.StartNew(); !condition(); Thread.Sleep(1))
            {
                True(waited.Elapsed.TotalSeconds < 30, $"{what} within 30 s");
                frame();
            }
        }
    }
}
