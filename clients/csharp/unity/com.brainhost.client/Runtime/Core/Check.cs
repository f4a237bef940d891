#nullable enable
using System;

namespace Brainhost
{
    /// <summary>Checks of arguments, so that a mistake fails at its call and not later on the host.</summary>
    internal static class Check
    {
        public static string Name(string? name, string parameter) =>
            string.IsNullOrEmpty(name) ? throw new ArgumentException($"The {parameter} cannot be null or empty.", parameter) : name;

        public static T NotNull<T>(T? value, string parameter) where T : class => value ?? throw new ArgumentNullException(parameter);

        public static Entity? Belongs(Entity? entity, BrainClient client, string parameter) =>
            entity == null || entity.Client == client
                ? entity
                : throw new ArgumentException($"{entity} belongs to another BrainClient.", parameter);
    }
}
