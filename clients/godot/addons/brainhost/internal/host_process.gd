extends RefCounted
## A `brainhost serve` of the game's own, on a free loopback port, started again if it ends.
##
## Godot 4.3 can only read a child's output by blocking, so the port is chosen here instead of read
## from the host, and `brainhost check` on a worker thread finds out why a host would not start.

const _Notices := preload("notices.gd")

const LOOK_MSEC := 250
const LONGEST_WAIT_MSEC := 4000
## A host that lasted this long did start, whatever ended it.
const HEALTHY_MSEC := 10_000

var endpoint: String

var _command: String
var _brains: String
var _advice := "set brainhost/host/command or BRAINHOST_COMMAND to its full path"
var _notices: _Notices
var _pid := -1
var _started_at := 0
var _look_at := 0
var _wait := LOOK_MSEC
var _check: Thread
var _last_complaint := ""
## How many hosts in a row ended early although the check then found nothing wrong.
var _unexplained := 0


## A `bundle` that is not empty has its own command and brains.
func _init(command: String, brains: String, bundle: String, notices: _Notices) -> void:
	if bundle.is_empty():
		_command = _on_disk(command) if command.contains("://") else command
		_brains = _on_disk(brains)
	else:
		var program := "brainhost.exe" if OS.has_feature("windows") else "brainhost"
		_command = _on_disk(bundle).path_join(program)
		_brains = _on_disk(bundle).path_join("brains")
		_advice = "that folder must be made by `brainhost bundle`, on this platform"
	_notices = notices
	var probe := TCPServer.new()
	probe.listen(0, "127.0.0.1")
	endpoint = "tcp://127.0.0.1:%d" % probe.get_local_port()
	probe.stop()
	_start()


## To be called while the game has no connection.
func keep_running() -> void:
	if Time.get_ticks_msec() < _look_at:
		return
	_look_at = Time.get_ticks_msec() + LOOK_MSEC
	if _check:
		if not _check.is_alive():
			var result: Array = _check.wait_to_finish()
			_check = null
			_look_at += _wait
			_wait = mini(_wait * 2, LONGEST_WAIT_MSEC)
			_unexplained = _unexplained + 1 if result[0] == 0 else 0
			# The first may have met a mistake that was mended before the check.
			if _unexplained != 1:
				_complain(result[0], result[1])
	elif _pid == 0:
		_start()
	elif _pid < 0 or not OS.is_process_running(_pid):
		_pid = 0
		if Time.get_ticks_msec() - _started_at > HEALTHY_MSEC:
			_wait = LOOK_MSEC
			_last_complaint = ""
			_unexplained = 0
			_start()
		else:
			_check = Thread.new()
			_check.start(_run_check)


func end() -> void:
	if _pid > 0 and OS.is_process_running(_pid):
		OS.kill(_pid)
	_pid = 0
	if _check:
		_check.wait_to_finish()
		_check = null


func _start() -> void:
	# --exit-with ends the host even if the game crashes.
	var game := str(OS.get_process_id())
	_pid = OS.create_process(_command, ["serve", _brains, "--bind", endpoint, "--exit-with", game])
	_started_at = Time.get_ticks_msec()


func _run_check() -> Array:
	var output := []
	var status := OS.execute(_command, ["check", _brains], output, true)
	return [status, "".join(output).strip_edges()]


func _complain(status: int, output: String) -> void:
	var code := "host_failed"
	var message := "`%s serve %s` ended; starting it again" % [_command, _brains]
	if status == 1 and output.contains(": error: "):
		code = "reload_failed"
		message = output
	elif status in [-1, 126, 127]:
		message = "cannot run '%s': %s" % [_command, _advice]
	elif status != 0:
		message += "\n" + output
	if message != _last_complaint:
		_last_complaint = message
		_notices.report("error", code, message)


# An exported game has no res:// on disk, so its brain files lie beside its executable.
static func _on_disk(path: String) -> String:
	if path.is_relative_path():
		path = "res://" + path
	if path.begins_with("res://") and not OS.has_feature("editor"):
		return OS.get_executable_path().get_base_dir().path_join(path.trim_prefix("res://"))
	return ProjectSettings.globalize_path(path)
