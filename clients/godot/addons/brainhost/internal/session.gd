extends RefCounted
## The conversation with the host: connects, says hello, pairs each reply with its request, and
## after any trouble backs off and starts again. It knows nothing of what a snapshot holds.

## The host has made an empty world for this game.
signal opened(schema: Dictionary)
## That world is gone.
signal closed

const Notices := preload("notices.gd")
const Reader := preload("msgpack_reader.gd")
const Settings := preload("settings.gd")
const Writer := preload("msgpack_writer.gd")
const Zmtp := preload("zmtp.gd")

const PROTOCOL := 1
const REPLY_TYPES := {"hello": "welcome", "snapshot": "decisions", "explain": "explanation"}
const RETRY_MSEC := 200
const LONGEST_BACK_OFF_MSEC := 5000
const PING_MSEC := 1000
const PATIENCE_MSEC := 3000

var endpoint := ""
## True between `opened` and `closed`.
var live := false
## A host that the addon starts explains its own absence.
var expects_own_host := false

var _notices: Notices
var _reader := Reader.new()
var _writer := Writer.new()
var _link: Zmtp
var _host := ""
var _port := 0
var _requests: Array[Request] = []
var _snapshot_in_flight := false
var _decisions := {}
var _message_limit := 0
var _retry_at := 0
var _back_off := RETRY_MSEC
var _ping_at := 0
var _complain_at := 0
var _last_error := ""


class Request:
	signal answered(reply: Dictionary)

	var type: String
	## False once the world that it asked about has gone.
	var wanted := true


func _init(notices: Notices) -> void:
	_notices = notices


func connect_to(address: String) -> void:
	endpoint = address
	_hang_up()
	_retry_at = 0
	_complain_at = 0
	var port := address.get_slice(":", address.get_slice_count(":") - 1)
	_host = address.trim_prefix("tcp://").trim_suffix(":" + port).lstrip("[").rstrip("]")
	_port = port.to_int() if port.is_valid_int() else 0
	if not address.begins_with("tcp://") or _host.is_empty() or _port < 1 or _port > 65535:
		_port = 0
		_notices.misuse("the endpoint '%s' must look like tcp://127.0.0.1:5570" % address)
	restart()


func poll() -> void:
	if _link == null:
		if _port == 0 or Time.get_ticks_msec() < _retry_at:
			return
		_link = Zmtp.new(_host, _port)
	_link.poll()
	# Handlers run in here, and may replace the link.
	while _link and not _link.inbox.is_empty():
		_receive(_link.inbox.pop_front())
	if _link and _link.state == Zmtp.State.CLOSED:
		_on_link_closed()
	elif _link and _link.state == Zmtp.State.OPEN:
		_keep_talking()
	if not live:
		_complain_of_absence()


func can_send() -> bool:
	return live and not _snapshot_in_flight


func send_snapshot(snapshot: Dictionary) -> void:
	var bytes := _writer.encode(snapshot)
	if _message_limit > 0 and bytes.size() > _message_limit:
		# Far enough past its limit, the host would hang up without a word.
		var sizes := [bytes.size(), _message_limit]
		_fail("too_large", "the snapshot has %d bytes, and the host takes at most %d" % sizes)
		return
	_snapshot_in_flight = true
	_ask("snapshot", bytes)


## The reply to the last snapshot, once; empty until it comes.
func take_decisions() -> Dictionary:
	var decisions := _decisions
	if not decisions.is_empty():
		_decisions = {}
		_snapshot_in_flight = false
	return decisions


func explain(agent: int) -> Request:
	return _ask("explain", _writer.encode({"type": "explain", "agent": agent}))


## Gives up the present world. A hello follows when the host has answered what it was asked.
func restart() -> void:
	_abandon_requests()
	_snapshot_in_flight = false
	_decisions = {}
	if live:
		live = false
		closed.emit()


func _keep_talking() -> void:
	if _requests.is_empty():
		if not live and Time.get_ticks_msec() >= _retry_at:
			_say_hello()
	elif Time.get_ticks_msec() >= _ping_at:
		_ping_at = Time.get_ticks_msec() + PING_MSEC
		_link.ping()


func _say_hello() -> void:
	var hello := {
		"type": "hello",
		"protocol": PROTOCOL,
		"client": "godot {major}.{minor}".format(Engine.get_version_info()),
		"seed": Settings.read("seed"),
		"packed": true,
	}
	if Settings.read("token"):
		hello["token"] = Settings.read("token")
	_ask("hello", _writer.encode(hello))


func _ask(type: String, bytes: PackedByteArray) -> Request:
	var request := Request.new()
	request.type = type
	_requests.append(request)
	_ping_at = Time.get_ticks_msec() + PING_MSEC
	_link.send(bytes)
	return request


func _receive(bytes: PackedByteArray) -> void:
	if _requests.is_empty():
		_break_off("sent a message that was not asked for")
		return
	var request := _requests[0]
	if not request.wanted:
		_requests.pop_front()
		return
	var reply: Variant = _reader.decode(bytes)
	var problem := _reader.problem if reply == null else ""
	if problem.is_empty():
		problem = _problem_with(reply, REPLY_TYPES[request.type])
	if not problem.is_empty():
		_break_off("answered a %s with a message that is unusable: %s" % [request.type, problem])
		return
	_requests.pop_front()
	match reply["type"]:
		"decisions":
			_decisions = reply
			_back_off = RETRY_MSEC
			_last_error = ""
		"welcome":
			_on_welcome(reply)
		"explanation":
			_answer(request, reply)
		"error":
			_on_error(request, str(reply.get("code")), str(reply.get("message")))


func _on_welcome(welcome: Dictionary) -> void:
	var limits: Variant = welcome.get("limits")
	_message_limit = limits.get("message_bytes", 0) if limits is Dictionary else 0
	_complain_at = -1
	live = true
	opened.emit(welcome["schema"])


func _on_error(request: Request, code: String, message: String) -> void:
	_answer(request, {})
	message = "the host refused the %s: %s" % [request.type, message]
	if request.type == "explain" and code == "bad_message":
		_notices.report("warning", code, message)
	else:
		_fail(code, message)


func _on_link_closed() -> void:
	var problem := _link.problem
	var was_live := live
	_hang_up()
	_retry_at = maxi(_retry_at, Time.get_ticks_msec() + RETRY_MSEC)
	if not problem.is_empty():
		_fail("bad_peer", "cannot talk to %s: %s" % [endpoint, problem])
	elif was_live:
		restart()
		_notices.report("warning", "disconnected", "lost the host at %s; retrying" % endpoint)


func _break_off(offence: String) -> void:
	_hang_up()
	_fail("bad_peer", "%s %s" % [endpoint, offence])


func _fail(code: String, message: String) -> void:
	_retry_at = Time.get_ticks_msec() + _back_off
	_back_off = mini(_back_off * 2, LONGEST_BACK_OFF_MSEC)
	_complain_at = -1
	restart()
	if message != _last_error:
		_last_error = message
		_notices.report("error", code, message)


func _hang_up() -> void:
	_abandon_requests()
	_requests.clear()
	if _link:
		_link.close()
		_link = null


func _abandon_requests() -> void:
	for request in _requests:
		if request.wanted:
			request.wanted = false
			_answer(request, {})


func _complain_of_absence() -> void:
	if _complain_at == 0:
		_complain_at = Time.get_ticks_msec() + PATIENCE_MSEC
	elif _complain_at > 0 and Time.get_ticks_msec() > _complain_at and not expects_own_host:
		_complain_at = -1
		var advice := "run `brainhost serve PATH`, or set brainhost/host/brains in Project Settings"
		_notices.report("warning", "no_host", "no host answers at %s yet: %s" % [endpoint, advice])


# Deferred, so that the code that awaits it does not resume in the middle of a poll.
static func _answer(request: Request, reply: Dictionary) -> void:
	if request.type == "explain":
		request.emit_signal.call_deferred(&"answered", reply)


static func _problem_with(reply: Variant, expected: String) -> String:
	var type: String = str(reply.get("type")) if reply is Dictionary else ""
	if type != expected:
		return "" if type == "error" else "it is not a map of type '%s'" % expected
	if type == "welcome" and not reply.get("schema") is Dictionary:
		return "it has no schema"
	if type == "decisions":
		if not _is_table(reply.get("stopped"), ["run", "agent"]):
			return "'stopped' lacks a column, or their lengths differ"
		if not _is_table(reply.get("started"), ["run", "agent", "name", "target", "score"]):
			return "'started' lacks a column, or their lengths differ"
		if not _is_table(reply, ["names", "roles", "leaves"]):
			return "'names', 'roles' or 'leaves' is missing, or their lengths differ"
	return ""


static func _is_table(table: Variant, columns: Array) -> bool:
	if not table is Dictionary:
		return false
	for key: String in columns:
		var column: Variant = table.get(key)
		if typeof(column) < TYPE_ARRAY or column.size() != table[columns[0]].size():
			return false
	return true
