#nullable enable
using System;
using System.Collections.Generic;

namespace Brainhost
{
    /// <summary>
    /// One stretch of an agent doing one thing. It is a value that can be kept, compared and used as a key.
    /// Once it has stopped it can still be read, and reporting it does nothing; the same goes for reporting <c>default</c>.
    /// </summary>
    public readonly struct BrainRun : IEquatable<BrainRun>
    {
        readonly Dictionary<object, object?>? args;

        /// <summary>The host's id, which a new world uses again.</summary>
        internal readonly long HostId;

        /// <summary>The client's id, which is never used again: so a late report cannot finish a new run.</summary>
        internal readonly long Serial;

        internal BrainRun(long serial, Reply reply, int row, Entity agent, Entity? target)
        {
            int name = (int)reply.Started.Name[row];
            Serial = serial;
            HostId = reply.Started.Run[row];
            args = reply.Started.ArgsOf(row);
            Name = reply.Names[name];
            Role = reply.Roles[name];
            IsLeaf = reply.Leaves[name];
            Score = reply.Started.Score[row];
            Agent = agent;
            Target = target;
        }

        /// <summary>Its name in the brain file.</summary>
        public string Name { get; }

        /// <summary>The part of the brain that it comes from.</summary>
        public RunRole Role { get; }

        /// <summary>Whether the game carries it out: a task, or a decision without <c>do</c>.</summary>
        public bool IsLeaf { get; }

        /// <summary>The winning score of a decision, else 0.</summary>
        public float Score { get; }

        /// <summary>Who does it.</summary>
        public Entity Agent { get; }

        /// <summary>To whom, if anyone. If the game removes it, a leaf can still be reported, and its stop comes with the next reply; a committed <c>do</c> goes on.</summary>
        public Entity? Target { get; }

        /// <summary>The <c>args</c> of a task or emit.</summary>
        public RunArgs Args => new RunArgs(args, Name, Agent);

        /// <summary>True from its start until it stops. A leaf is inactive as soon as it is reported or its target is removed.</summary>
        public bool IsActive => (Agent?.LiveRuns?.IsActive(Serial) ?? false) && !(IsLeaf && Target is { IsRemoved: true });

        /// <summary>Reports that the game has finished this leaf. Only the first report counts.</summary>
        public void Done()
        {
            if (TryReport()) Agent.Client.Mirror.Outbox.Done.Add(HostId);
        }

        /// <summary>Reports that the game could not finish this leaf. Only the first report counts.</summary>
        public void Fail()
        {
            if (TryReport()) Agent.Client.Mirror.Outbox.Failed.Add(HostId);
        }

        /// <summary>Whether both are the same run.</summary>
        public bool Equals(BrainRun other) => Serial == other.Serial && Agent == other.Agent;

        /// <inheritdoc/>
        public override bool Equals(object? other) => other is BrainRun run && Equals(run);

        /// <inheritdoc/>
        public override int GetHashCode() => Serial.GetHashCode();

        /// <summary>Whether both are the same run.</summary>
        public static bool operator ==(BrainRun left, BrainRun right) => left.Equals(right);

        /// <summary>Whether they are different runs.</summary>
        public static bool operator !=(BrainRun left, BrainRun right) => !left.Equals(right);

        /// <summary>Such as <c>villager 1: eat (tavern 7)</c>.</summary>
        public override string ToString() => Agent == null ? "no run" : Target == null ? $"{Agent}: {Name}" : $"{Agent}: {Name} ({Target})";

        bool TryReport() => IsLeaf && (Agent.LiveRuns?.TryMarkReported(Serial) ?? false);
    }
}
