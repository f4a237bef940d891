#nullable enable
using System;
using System.Collections.Generic;

namespace Brainhost
{
    /// <summary>An ordered pair of entities in one relation.</summary>
    internal readonly struct RelatedPair : IEquatable<RelatedPair>
    {
        public readonly Relation Relation;
        public readonly Entity From, To;

        public RelatedPair(Relation relation, Entity from, Entity to) => (Relation, From, To) = (relation, from, to);

        public bool Equals(RelatedPair other) => From == other.From && To == other.To && Relation == other.Relation;

        public override bool Equals(object? other) => other is RelatedPair pair && Equals(pair);

        public override int GetHashCode() => unchecked(From.Id.GetHashCode() * 486187739 + To.Id.GetHashCode());
    }

    /// <summary>The pairs of one relation that are not 0, and the changes that the host still lacks.</summary>
    internal sealed class Relation
    {
        readonly Dictionary<RelatedPair, float> values = new Dictionary<RelatedPair, float>();
        readonly Dictionary<RelatedPair, float> changes = new Dictionary<RelatedPair, float>();
        long[] fromIds = Array.Empty<long>(), toIds = Array.Empty<long>();
        float[] amounts = Array.Empty<float>();

        public bool IsDue => changes.Count > 0;

        public void Set(Entity from, Entity to, float value)
        {
            var pair = new RelatedPair(this, from, to);
            bool existed = values.TryGetValue(pair, out float old);
            if (old == value) return;
            changes[pair] = value;
            if (value == 0) values.Remove(pair);
            else values[pair] = value;
            if (existed) return;
            // Each end lists its pairs, so that removing an entity does not search the whole relation.
            (from.Pairs ??= new HashSet<RelatedPair>()).Add(pair);
            (to.Pairs ??= new HashSet<RelatedPair>()).Add(pair);
        }

        /// <summary>Drops every pair of a removed entity. The host does the same by itself.</summary>
        public static void Forget(Entity entity)
        {
            HashSet<RelatedPair>? pairs = entity.Pairs;
            if (pairs == null) return;
            entity.Pairs = null;
            foreach (RelatedPair pair in pairs)
            {
                pair.Relation.values.Remove(pair);
                pair.Relation.changes.Remove(pair);
                Unlist(pair);
            }
        }

        public void SendAllAgain()
        {
            foreach (KeyValuePair<RelatedPair, float> entry in values) changes[entry.Key] = entry.Value;
        }

        public void Write(MsgPackWriter writer)
        {
            Arrays.Grow(ref fromIds, changes.Count);
            Arrays.Grow(ref toIds, changes.Count);
            Arrays.Grow(ref amounts, changes.Count);
            int count = 0;
            foreach (KeyValuePair<RelatedPair, float> change in changes)
            {
                (fromIds[count], toIds[count], amounts[count]) = (change.Key.From.Id, change.Key.To.Id, change.Value);
                count++;
                if (change.Value == 0) Unlist(change.Key);
            }
            changes.Clear();
            writer.WriteMapHeader(3);
            writer.Key("from").WritePacked(Packed.I64, fromIds, count);
            writer.Key("to").WritePacked(Packed.I64, toIds, count);
            writer.Key("value").WritePacked(Packed.F32, amounts, count);
        }

        static void Unlist(RelatedPair pair)
        {
            pair.From.Pairs?.Remove(pair);
            pair.To.Pairs?.Remove(pair);
        }
    }
}
