#nullable enable
using System.Collections.Generic;

namespace Brainhost
{
    /// <summary>The fields that the brain files read.</summary>
    internal sealed class Schema
    {
        readonly Dictionary<object, object?> world, kinds;

        public Schema(object? value)
        {
            Dictionary<object, object?> schema = Values.AsMap(value, "schema");
            world = Values.AsMap(schema.Find("world"), "schema.world");
            kinds = Values.AsMap(schema.Find("kinds"), "schema.kinds");
        }

        /// <summary>The declared kinds, for messages.</summary>
        public string KindNames => kinds.Count == 0 ? "none" : string.Join(", ", kinds.Keys);

        public bool Declares(string kind) => kinds.ContainsKey(kind);

        /// <summary>The type of a kind's field, or with no kind of the world's. Null if no brain can read it.</summary>
        public string? TypeOf(string? kind, string field)
        {
            if (kind == null) return world.Find(field) as string;
            // Every entity has these, so the schema need not list them.
            if (field == TagsColumn.Field) return "tags";
            if (field == "paused") return "bool";
            return (kinds.Find(kind) as Dictionary<object, object?>)?.Find(field) as string;
        }
    }
}
