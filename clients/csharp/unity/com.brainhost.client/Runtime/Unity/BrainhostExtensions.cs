#nullable enable
using UnityEngine;

namespace Brainhost
{
    /// <summary>Conversions between the core's types and Unity's.</summary>
    public static class BrainhostExtensions
    {
        /// <summary>The target's transform. Null if the run has no target, or that has been disabled or destroyed since.</summary>
        public static Transform? TargetTransform(this BrainRun run) =>
            run.Target is { IsRemoved: false, Owner: Component target } && target != null ? target.transform : null;

        /// <summary>For positions that go to the core.</summary>
        public static System.Numerics.Vector3 ToNumerics(this Vector3 vector) => new System.Numerics.Vector3(vector.x, vector.y, vector.z);

        /// <summary>For a 2D game's fields, and a grid's origin.</summary>
        public static System.Numerics.Vector2 ToNumerics(this Vector2 vector) => new System.Numerics.Vector2(vector.x, vector.y);

        /// <summary>For vectors from a run's args.</summary>
        public static Vector3 ToUnity(this System.Numerics.Vector3 vector) => new Vector3(vector.X, vector.Y, vector.Z);
    }
}
