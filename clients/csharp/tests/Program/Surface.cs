using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Brainhost.Tests
{
    /// <summary>The shape of the assemblies, as seen by reflection.</summary>
    static class Surface
    {
        const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.Static | BindingFlags.Instance;

        public static void TheCoreStandsAlone()
        {
            Assembly core = typeof(BrainClient).Assembly;
            Expect.Lines("netstandard", core.GetReferencedAssemblies().Select(name => name.Name!).ToList());
            IEnumerable<FieldInfo> statics = core.GetTypes()
                .Where(type => !type.IsDefined(typeof(CompilerGeneratedAttribute)))
                .SelectMany(type => type.GetFields(Declared | BindingFlags.NonPublic))
                .Where(field => field.IsStatic && !field.IsLiteral);
            Expect.Lines("", statics.Select(field => $"{field.DeclaringType}.{field.Name}").ToList());
        }

        public static void PrintPublicApi()
        {
            IEnumerable<Type> types = new[] { typeof(BrainClient), typeof(BrainEntity) }
                .SelectMany(type => type.Assembly.GetExportedTypes())
                .Where(type => type.Namespace == "Brainhost");
            foreach (Type type in types)
            {
                foreach (MemberInfo member in type.GetMembers(Declared))
                {
                    if (Describe(member) is string line) Console.WriteLine($"{type.Name}.{line}");
                }
            }
        }

        static string? Describe(MemberInfo member) => member switch
        {
            FieldInfo field when !field.IsSpecialName => $"{field.Name}: {NameOf(field.FieldType)}",
            PropertyInfo property => $"{property.Name}: {NameOf(property.PropertyType)}{(property.GetSetMethod() == null ? "" : ", settable")}",
            EventInfo raised => $"{raised.Name}: event {NameOf(raised.EventHandlerType!)}",
            ConstructorInfo constructor => $"new({Parameters(constructor)})",
            MethodInfo method when !method.IsSpecialName => $"{method.Name}({Parameters(method)}): {NameOf(method.ReturnType)}",
            _ => null,
        };

        static string Parameters(MethodBase method) =>
            string.Join(", ", method.GetParameters().Select(p => $"{NameOf(p.ParameterType)} {p.Name}{(p.IsOptional ? "?" : "")}"));

        static string NameOf(Type type) => type.IsGenericType
            ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GetGenericArguments().Select(NameOf))}>"
            : type.Name;
    }
}
