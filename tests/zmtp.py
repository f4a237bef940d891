"""ZMTP 3.1 as bytes, for peers that a ZeroMQ socket is too well behaved to be."""

import socket
import struct

GREETING = (b"\xff" + bytes(8) + b"\x7f\x03\x01NULL").ljust(64, b"\0")
MORE, LONG, COMMAND = 1, 2, 4


def header(size, flags=0):
    return struct.pack(">BQ", flags | LONG, size) if size > 255 else bytes([flags, size])


def frame(body, flags=0):
    return header(len(body), flags) + body


def handshake(socket_type):
    ready = b"\x05READY\x0bSocket-Type" + struct.pack(">I", len(socket_type)) + socket_type
    return GREETING + frame(ready, COMMAND)


def read_exactly(connection, size):
    data = b""
    while len(data) < size:
        if not (more := connection.recv(size - len(data))):
            raise ConnectionResetError
        data += more
    return data


def read_frame(connection):
    """Its flags and its body."""
    flags, size = read_exactly(connection, 2)
    if flags & LONG:
        size = int.from_bytes(bytes([size]) + read_exactly(connection, 7))
    return flags, read_exactly(connection, size)


def dial(endpoint):
    return socket.create_connection(("127.0.0.1", int(endpoint.rpartition(":")[2])), timeout=30)


def dealer(endpoint):
    """A plain socket that has shaken hands with a host."""
    connection = dial(endpoint)
    try:
        connection.sendall(handshake(b"DEALER"))
        read_exactly(connection, len(GREETING))
        read_frame(connection)
    except OSError:
        connection.close()
        raise
    return connection
