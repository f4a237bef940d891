#nullable enable
using System;
using System.Collections.Generic;
using System.IO;

namespace Brainhost
{
    /// <summary>Typed access to the rare parts of replies, which are read with <see cref="MsgPackReader.ReadValue()"/>.</summary>
    internal static class Values
    {
        public static Dictionary<object, object?> AsMap(object? value, string what) =>
            value as Dictionary<object, object?> ?? throw Wrong(what, "a map");

        public static double? AsNumber(object? value) => value switch
        {
            double real => real,
            long integer => integer,
            ulong large => large,
            _ => null,
        };

        public static object? Find(this Dictionary<object, object?> map, string key) =>
            map.TryGetValue(key, out object? value) ? value : null;

        public static string Text(this Dictionary<object, object?> map, string key) =>
            map.Find(key) as string ?? throw Wrong(key, "a string");

        /// <summary>NaN if the key is left out or nil.</summary>
        public static float Number(this Dictionary<object, object?> map, string key) =>
            (float)(AsNumber(map.Find(key)) ?? double.NaN);

        /// <summary>Converts an array of maps; nil counts as empty.</summary>
        public static T[] Each<T>(object? value, string what, Func<Dictionary<object, object?>, T> convert)
        {
            if (value == null) return Array.Empty<T>();
            object?[] items = value as object?[] ?? throw Wrong(what, "an array");
            return Array.ConvertAll(items, item => convert(AsMap(item, what)));
        }

        static Exception Wrong(string what, string expected) => new InvalidDataException($"'{what}' needs {expected}");
    }
}
