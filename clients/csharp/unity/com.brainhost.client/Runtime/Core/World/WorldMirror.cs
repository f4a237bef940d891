#nullable enable
using System;
using System.Collections.Generic;
using System.Numerics;
using static System.FormattableString;

namespace Brainhost
{
    /// <summary>
    /// All that the game has said about its world. Changes merge here until a snapshot takes them,
    /// and a new host gets everything from here without the game's help.
    /// </summary>
    internal sealed class WorldMirror
    {
        readonly Dictionary<long, Entity> entities = new Dictionary<long, Entity>();
        readonly Dictionary<string, Table> tablesByKind = new Dictionary<string, Table>();
        readonly List<Table> tables = new List<Table>();
        readonly Dictionary<string, Relation> relations = new Dictionary<string, Relation>();
        readonly Dictionary<string, Grid> grids = new Dictionary<string, Grid>();
        readonly IdList removed = new IdList();
        readonly HashSet<long> leftSinceSnapshot = new HashSet<long>();
        Schema? schema;
        long lastId;

        public readonly Table WorldFields = new Table(null, null);
        public readonly Outbox Outbox = new Outbox();

        public IEnumerable<Entity> Entities => entities.Values;

        public Entity Add(BrainClient client, string kind, object? owner, long id)
        {
            if (entities.TryGetValue(id, out Entity? holder))
                throw new ArgumentException(Invariant($"Cannot add a {kind} with id {id}: {holder} has it."), nameof(id));
            while (id == 0 || entities.ContainsKey(id)) id = ++lastId;
            if (!tablesByKind.TryGetValue(kind, out Table? table)) tables.Add(tablesByKind[kind] = table = new Table(kind, schema));

            var entity = new Entity(client, table, id, owner);
            entities.Add(id, entity);
            table.Insert(entity);
            return entity;
        }

        public void Remove(Entity entity)
        {
            if (entity.IsOnHost && leftSinceSnapshot.Add(entity.Id)) removed.Add(entity.Id);
            entities.Remove(entity.Id);
            entity.Table.Remove(entity);
            Relation.Forget(entity);
        }

        /// <summary>
        /// The entity that a reply means by this id. Null if it has been removed, also when the id has come back:
        /// the newcomer is on the host only from the next snapshot, which waits for this reply.
        /// </summary>
        public Entity? Resolve(long id) => entities.TryGetValue(id, out Entity? entity) && entity.IsOnHost ? entity : null;

        public bool HasLeftSinceSnapshot(long id) => leftSinceSnapshot.Contains(id);

        public void SetRelation(string name, Entity from, Entity to, float value)
        {
            if (!relations.TryGetValue(name, out Relation? relation)) relations[name] = relation = new Relation();
            relation.Set(from, to, value);
        }

        public void SetGrid(string name, Vector2 origin, float cellSize, int width, int height, ReadOnlySpan<byte> cells)
        {
            Grid grid = grids.TryGetValue(name, out Grid? known) ? known : new Grid(name);
            grid.Set(origin, cellSize, width, height, cells);
            grids[name] = grid;
        }

        public Grid GridNamed(string name) => grids.TryGetValue(name, out Grid? grid)
            ? grid
            : throw new ArgumentException($"There is no grid '{name}' yet: call SetGrid first.");

        /// <summary>The host has a new, empty world, so the next snapshot holds everything.</summary>
        public void StartOver(Schema latest)
        {
            removed.Clear();
            leftSinceSnapshot.Clear();
            Outbox.Done.Clear();
            Outbox.Failed.Clear();
            foreach (Table table in tables) table.ForgetHost();
            foreach (Relation relation in relations.Values) relation.SendAllAgain();
            foreach (Grid grid in grids.Values) grid.SendAllAgain();
            Adopt(latest);
        }

        public void Adopt(Schema latest)
        {
            schema = latest;
            WorldFields.Adopt(latest);
            foreach (Table table in tables) table.Adopt(latest);
        }

        /// <summary>The message for the next kind in use that the brain files lack, or null if all have been reported.</summary>
        public string? TakeUnknownKind()
        {
            foreach (Table table in tables)
            {
                if (table.TakeUnknownKind()) return $"The brain files do not declare the kind '{table.Kind}'. They have: {schema!.KindNames}.";
            }
            return null;
        }

        /// <summary>Reads the bound fields that the brains use.</summary>
        public void Gather(Callbacks callbacks)
        {
            callbacks.Enter();
            WorldFields.Gather(callbacks);
            // By index, as game code may add a kind meanwhile.
            for (int i = 0; i < tables.Count; i++) tables[i].Gather(callbacks);
            callbacks.Leave();
        }

        public void WriteSnapshot(MsgPackWriter writer, long tick, double time)
        {
            int snapshot = writer.OpenMap();
            writer.Key(snapshot, "type").Write("snapshot");
            writer.Key(snapshot, "tick").Write(tick);
            writer.Key(snapshot, "time").Write(time);
            removed.Drain(writer, snapshot, "removed");
            leftSinceSnapshot.Clear();
            int list = writer.Key(snapshot, "tables").OpenArray();
            foreach (Table table in tables) table.Write(writer, list);
            WorldFields.WriteSingleRow(writer, snapshot);
            WriteRelations(writer, snapshot);
            WriteGrids(writer, snapshot);
            Outbox.Write(writer, snapshot);
        }

        void WriteRelations(MsgPackWriter writer, int snapshot)
        {
            int map = -1;
            foreach (KeyValuePair<string, Relation> relation in relations)
            {
                if (!relation.Value.IsDue) continue;
                if (map < 0) map = writer.Key(snapshot, "relations").OpenMap();
                relation.Value.Write(writer.Key(map, relation.Key));
            }
        }

        void WriteGrids(MsgPackWriter writer, int snapshot)
        {
            int map = -1;
            foreach (KeyValuePair<string, Grid> grid in grids)
            {
                if (!grid.Value.IsDue) continue;
                if (map < 0) map = writer.Key(snapshot, "grids").OpenMap();
                grid.Value.Write(writer.Key(map, grid.Key));
            }
        }
    }
}
