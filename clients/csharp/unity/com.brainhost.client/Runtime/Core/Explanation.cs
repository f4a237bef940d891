#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using static System.FormattableString;

namespace Brainhost
{
    /// <summary>What an agent would see if it thought now.</summary>
    public sealed class Explanation
    {
        internal Explanation(string error) => (Error, Pairs) = (error, Array.Empty<Pair>());

        internal Explanation(Dictionary<object, object?> reply, WorldMirror mirror) =>
            Pairs = Values.Each(reply.Find("pairs"), "pairs", pair => new Pair(pair, mirror));

        /// <summary>Why there is no explanation, or null.</summary>
        public string? Error { get; }

        /// <summary>Each decision with its best targets, best first.</summary>
        public IReadOnlyList<Pair> Pairs { get; }

        /// <summary>A line for each pair and each of its considerations, for a log or an overlay.</summary>
        public override string ToString()
        {
            var text = new StringBuilder(Error);
            foreach (Pair pair in Pairs)
            {
                text.Append(Invariant($"{pair.Score:0.000} {pair.Decision}"));
                if (pair.Target != null) text.Append($" ({pair.Target})");
                text.Append(pair.Reason == null ? "\n" : $": {pair.Reason}\n");
                foreach (Consideration part in pair.Considerations)
                    text.Append(Invariant($"    {part.Score:0.000} {part.Name} = {part.Input:0.###}\n"));
            }
            return text.ToString().TrimEnd('\n');
        }

        /// <summary>One decision on one target.</summary>
        public sealed class Pair
        {
            internal Pair(Dictionary<object, object?> pair, WorldMirror mirror)
            {
                Decision = pair.Text("decision");
                Target = pair.Find("target") is long id ? mirror.Resolve(id) : null;
                Score = pair.Number("score");
                Reason = pair.Find("reason") as string;
                Considerations = Values.Each(pair.Find("considerations"), "considerations", part => new Consideration(part));
            }

            /// <summary>The decision's name.</summary>
            public string Decision { get; }

            /// <summary>The target, unless there is none or it has been removed.</summary>
            public Entity? Target { get; }

            /// <summary>The final score, momentum included.</summary>
            public float Score { get; }

            /// <summary>Why the pair cannot win, or null.</summary>
            public string? Reason { get; }

            /// <summary>What the score is made of.</summary>
            public IReadOnlyList<Consideration> Considerations { get; }
        }

        /// <summary>One factor of a pair's score.</summary>
        public sealed class Consideration
        {
            internal Consideration(Dictionary<object, object?> part) =>
                (Name, Input, Score) = (part.Text("name"), part.Number("input"), part.Number("score"));

            /// <summary>Its name, or else its input expression.</summary>
            public string Name { get; }

            /// <summary>The value of its input.</summary>
            public float Input { get; }

            /// <summary>What its curve made of the input.</summary>
            public float Score { get; }
        }
    }
}
