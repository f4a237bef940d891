#nullable enable

namespace Brainhost
{
    /// <summary>The part of a brain that a <see cref="BrainRun"/> comes from.</summary>
    public enum RunRole
    {
        /// <summary>A role that a newer host has and this client does not know.</summary>
        Other,
        /// <summary>The winner of a utility choice.</summary>
        Decision,
        /// <summary>A step for the game to carry out and report.</summary>
        Task,
        /// <summary>A state of a state machine.</summary>
        State,
        /// <summary>The goal that a planner pursues.</summary>
        Goal,
        /// <summary>A signal to the game. It starts, and has no stop.</summary>
        Emit,
    }

    internal static class RunRoles
    {
        public static RunRole Parse(string role) => role switch
        {
            "decision" => RunRole.Decision,
            "task" => RunRole.Task,
            "state" => RunRole.State,
            "goal" => RunRole.Goal,
            "emit" => RunRole.Emit,
            _ => RunRole.Other,
        };
    }
}
