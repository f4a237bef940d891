"""The compiled module, under a name that tools can follow."""

from brainhost.kernel import _native

ffi, lib = _native.ffi, _native.lib
