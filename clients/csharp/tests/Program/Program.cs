using System;
using System.Globalization;
using System.Linq;
using System.Reflection;

namespace Brainhost.Tests
{
    static class Program
    {
        /// <summary>Runs a static method, named as Class.Method, with the other arguments as its strings.</summary>
        static int Main(string[] arguments)
        {
            UseAwkwardCulture();
            string[] name = arguments[0].Split('.');
            MethodInfo method = Type.GetType($"Brainhost.Tests.{name[0]}", throwOnError: true)!.GetMethod(name[1])
                ?? throw new MissingMethodException(name[0], name[1]);
            try
            {
                method.Invoke(null, arguments.Skip(1).ToArray<object>());
                return 0;
            }
            catch (TargetInvocationException failure)
            {
                Console.Error.WriteLine(failure.InnerException);
                return 1;
            }
        }

        // Every test runs so, and any formatting by the current culture shows.
        static void UseAwkwardCulture()
        {
            var culture = new CultureInfo("tr-TR");
            culture.NumberFormat.NumberDecimalSeparator = ",";
            culture.NumberFormat.NegativeSign = "~";
            CultureInfo.CurrentCulture = CultureInfo.DefaultThreadCurrentCulture = culture;
        }
    }
}
