"""The mock engine: a small game that talks to a host over the socket, as a real engine does.

A `Scenario` puts entities on a `Stage` and says what each `Action` does. The `Engine` carries out the leaves
that the host starts. It makes no choices: those all come from the brain files, but for a player's orders.
"""
