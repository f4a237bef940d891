extends RefCounted
## One TCP connection that speaks ZMTP 3.1 as a DEALER, with the NULL mechanism. It never blocks.
##
## Each side sends a 64-byte greeting and a READY command; after that come frames: a byte of flags,
## a size of 1 or 8 bytes, and a body. Once `state` is CLOSED, make another.

enum _State { RESOLVING, CONNECTING, GREETING, HANDSHAKE, OPEN, CLOSED }

const FLAG_MORE := 1
const FLAG_LONG := 2
const FLAG_COMMAND := 4
const GREETING_BYTES := 64
const MAX_MESSAGE_BYTES := 1 << 28
const MAX_COMMAND_BYTES := 4096
## Commands in a row, besides the answers to pings.
const MAX_COMMANDS := 100
const CHUNK_BYTES := 1 << 18

var state := _State.RESOLVING
## Why it closed, if the peer did something other than go away.
var problem := ""
## The whole message that has come, if any. One is asked for at a time.
var inbox: Array[PackedByteArray] = []

var _socket := StreamPeerTCP.new()
var _host: String
var _port: int
var _lookup := IP.RESOLVER_INVALID_ID
var _input := PackedByteArray()
var _output := PackedByteArray()
var _written := 0
var _commands_allowed := MAX_COMMANDS


func _init(host: String, port: int) -> void:
	_host = host
	_port = port
	if host == "localhost":
		_connect("127.0.0.1")
	elif host.is_valid_ip_address():
		_connect(host)
	else:
		# connect_to_host() would look the name up on this thread.
		_lookup = IP.resolve_hostname_queue_item(host, IP.TYPE_IPV4)


func poll() -> void:
	if state == _State.RESOLVING:
		_poll_lookup()
	if state == _State.RESOLVING or state == _State.CLOSED:
		return
	_socket.poll()
	var status := _socket.get_status()
	if status == StreamPeerTCP.STATUS_CONNECTED:
		if state == _State.CONNECTING:
			_greet()
		_read()
		_write()
	elif status != StreamPeerTCP.STATUS_CONNECTING:
		close()


func send(message: PackedByteArray) -> void:
	_send_frame(0, message)


## Godot has no TCP keepalive, and only a write finds out that the peer's machine has gone.
func ping() -> void:
	if _output.is_empty():
		_commands_allowed += 1
		_send_frame(FLAG_COMMAND, _short_string("PING") + PackedByteArray([0, 0]))


func close(why := "") -> void:
	if state == _State.CLOSED:
		return
	state = _State.CLOSED
	problem = why
	_socket.disconnect_from_host()
	_forget_lookup()


func _poll_lookup() -> void:
	var address := ""
	if _lookup != IP.RESOLVER_INVALID_ID:
		if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_WAITING:
			return
		if IP.get_resolve_item_status(_lookup) == IP.RESOLVER_STATUS_DONE:
			address = IP.get_resolve_item_address(_lookup)
		_forget_lookup()
	if address.is_empty():
		close("the name '%s' does not resolve" % _host)
	else:
		_connect(address)


func _forget_lookup() -> void:
	if _lookup != IP.RESOLVER_INVALID_ID:
		IP.erase_resolve_item(_lookup)
		_lookup = IP.RESOLVER_INVALID_ID


func _connect(address: String) -> void:
	state = _State.CONNECTING
	if _socket.connect_to_host(address, _port) != OK:
		close()


func _greet() -> void:
	state = _State.GREETING
	_socket.set_no_delay(true)
	_output = PackedByteArray([0xFF, 0, 0, 0, 0, 0, 0, 0, 0, 0x7F, 3, 1]) + "NULL".to_ascii_buffer()
	while _output.size() < GREETING_BYTES:
		_output.append(0)


func _send_frame(flags: int, body: PackedByteArray) -> void:
	var size := body.size()
	if size < 256:
		_output.append(flags)
		_output.append(size)
	else:
		var header := PackedByteArray([0, 0, 0, 0, 0, 0, 0, 0, flags | FLAG_LONG])
		header.encode_s64(0, size)
		header.reverse()
		_output.append_array(header)
	_output.append_array(body)
	_write()


func _write() -> void:
	while not _output.is_empty() and state != _State.CLOSED:
		# In chunks, so that a full socket does not cost a copy of the whole rest at every frame.
		var chunk := _output
		if _written > 0 or chunk.size() > CHUNK_BYTES:
			chunk = _output.slice(_written, _written + CHUNK_BYTES)
		var result := _socket.put_partial_data(chunk)
		if result[0] != OK:
			close()
			return
		_written += result[1]
		if result[1] < chunk.size():
			return
		if _written == _output.size():
			_output = PackedByteArray()
			_written = 0


func _read() -> void:
	var was_open := state == _State.OPEN
	var available := _socket.get_available_bytes()
	while available > 0:
		var result := _socket.get_partial_data(mini(available, CHUNK_BYTES))
		if result[0] != OK:
			close()
			return
		_input.append_array(result[1])
		if state == _State.GREETING:
			_read_greeting()
		while (state == _State.HANDSHAKE or state == _State.OPEN) and _read_frame():
			pass
		# Until it is open, this is the game's thread, which must not read a whole message.
		if _input.is_empty() or state != _State.OPEN or not was_open:
			return
		available = _socket.get_available_bytes()


func _read_greeting() -> void:
	if _input[0] != 0xFF or (_input.size() > 10 and (_input[9] != 0x7F or _input[10] < 3)):
		close("what listens there does not speak ZMTP 3")
	elif _input.size() < GREETING_BYTES:
		return
	elif _input.slice(12, 32).get_string_from_ascii() != "NULL":
		close("it asks for a ZeroMQ security mechanism other than NULL")
	else:
		state = _State.HANDSHAKE
		_input = _input.slice(GREETING_BYTES)
		_send_frame(FLAG_COMMAND, _short_string("READY") + _socket_type("DEALER"))


func _read_frame() -> bool:
	if _input.size() < 2:
		return false
	var flags := _input[0]
	var start := 9 if flags & FLAG_LONG else 2
	if _input.size() < start:
		return false
	var size := _input[1]
	if flags & FLAG_LONG:
		var digits := _input.slice(1, 9)
		digits.reverse()
		size = digits.decode_s64(0)
	var fault := _fault_of(flags, size)
	if not fault.is_empty():
		close(fault)
	if state == _State.CLOSED or _input.size() < start + size:
		return false
	var body := _input.slice(start, start + size)
	_input = _input.slice(start + size)
	if flags & FLAG_COMMAND:
		_commands_allowed -= 1
		_obey(body)
	else:
		_commands_allowed = maxi(_commands_allowed, MAX_COMMANDS)
		inbox.append(body)
	return true


# By its header, so that nothing is kept of a frame that will be refused.
func _fault_of(flags: int, size: int) -> String:
	var most := MAX_COMMAND_BYTES if flags & FLAG_COMMAND else MAX_MESSAGE_BYTES
	if size < 0 or size > most:
		return "it announced a frame of more than %d bytes" % most
	if flags & FLAG_COMMAND:
		return "" if _commands_allowed > 0 else "it sends commands without end"
	if state != _State.OPEN:
		return "it sent a message before READY"
	if flags & FLAG_MORE:
		return "it sent a message of several frames"
	return "" if inbox.is_empty() else "it sent a message that was not asked for"


func _obey(command: PackedByteArray) -> void:
	var name_end := 1 + command[0] if not command.is_empty() else 0
	var data := command.slice(name_end)
	match command.slice(0, name_end).slice(1).get_string_from_ascii():
		"READY":
			if data.hex_encode().contains(_socket_type("ROUTER").hex_encode()):
				state = _State.OPEN
			else:
				close("what listens there is not a ZeroMQ ROUTER")
		"PING":
			_send_frame(FLAG_COMMAND, _short_string("PONG") + data.slice(2))
		"ERROR":
			close("it refused the handshake: " + data.slice(1).get_string_from_ascii())


static func _short_string(text: String) -> PackedByteArray:
	return PackedByteArray([text.length()]) + text.to_ascii_buffer()


static func _socket_type(type: String) -> PackedByteArray:
	return _short_string("Socket-Type") + PackedByteArray([0, 0, 0]) + _short_string(type)
