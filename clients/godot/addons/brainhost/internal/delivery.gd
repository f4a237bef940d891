extends RefCounted
## Hands one reply's stops and then its starts to the game.
##
## A reply describes the past, and handlers may change the present: free a node, or reset the whole
## world. So every row is checked at the moment when it is handed over. A start that is withheld is
## never recorded, and its stop then finds nothing to end.

const CrowdTable := preload("crowd_table.gd")
const Member := preload("member.gd")
const Roster := preload("roster.gd")
const World := preload("world.gd")

var _world: World
var _roster: Roster
## The roster's run_offset when the reply came. It differs once a handler has ended the world.
var _offset: int

var _run: PackedInt64Array
var _agent: PackedInt64Array
var _name: PackedInt32Array
var _target: PackedInt64Array
var _score: PackedFloat32Array
var _args: Array
var _names: PackedStringArray
var _roles: PackedStringArray
var _leaves: PackedByteArray


func _init(world: World) -> void:
	_world = world
	_roster = world.roster


func apply(reply: Dictionary) -> void:
	_offset = _roster.run_offset
	var stopped: Dictionary = reply["stopped"]
	if not stopped["run"].is_empty():
		_stop(_as_ids(stopped["run"]), _as_ids(stopped["agent"]))
	var started: Dictionary = reply["started"]
	if started["run"].is_empty():
		return
	_run = _as_ids(started["run"])
	_agent = _as_ids(started["agent"])
	_target = _as_ids(started["target"])
	_name = _as(TYPE_PACKED_INT32_ARRAY, started["name"])
	_score = _as(TYPE_PACKED_FLOAT32_ARRAY, started["score"])
	_args = started["args"] if started.get("args") is Array else []
	_args.resize(_run.size())
	_names = PackedStringArray(reply["names"])
	_roles = PackedStringArray(reply["roles"])
	_leaves = PackedByteArray(reply["leaves"])
	_start()


func _stop(runs: PackedInt64Array, agents: PackedInt64Array) -> void:
	var crowd_rows := _sort_out(agents, _stop_node.bind(runs))
	for table: CrowdTable in crowd_rows:
		var live := table.runs
		var offset := _offset
		var ended := PackedInt64Array()
		var ended_agents := PackedInt64Array()
		for row: int in crowd_rows[table]:
			var run := runs[row] + offset
			if live.erase(run):
				ended.append(run)
				ended_agents.append(agents[row])
		var crowd: BrainCrowd = table.crowd.get_ref()
		if crowd and not ended.is_empty():
			crowd.stopped.emit(ended, ended_agents)


func _start() -> void:
	var crowd_rows := _sort_out(_agent, _start_node)
	for table: CrowdTable in crowd_rows:
		var crowd: BrainCrowd = table.crowd.get_ref()
		if crowd and _offset == _roster.run_offset:
			_start_crowd(crowd, table.runs, crowd_rows[table])


# Calls `handle_node` for the rows of nodes. Returns the other rows, by CrowdTable.
func _sort_out(agents: PackedInt64Array, handle_node: Callable) -> Dictionary:
	var owners := _roster.owners
	var crowd_rows := {}
	for row in agents.size():
		var holder: Variant = owners.get(agents[row])
		if holder is Member:
			handle_node.call(holder, row)
		elif holder != null:
			crowd_rows.get_or_add(holder, []).append(row)
	return crowd_rows


func _stop_node(member: Member, row: int, runs: PackedInt64Array) -> void:
	member.stop(runs[row])


func _start_node(member: Member, row: int) -> void:
	if _offset != _roster.run_offset or _is_stale(row):
		return
	var target := _world.node_of(_target[row])
	# These are as good as removed, and would be gone before a handler's first await returned.
	if member.parent.is_queued_for_deletion() or (target and target.is_queued_for_deletion()):
		return
	var run := BrainRun.new()
	var index := _name[row]
	run._id = _run[row]
	run._reports = _roster.reports
	run.name = _names[index]
	run.role = _roles[index]
	run.leaf = _leaves[index] != 0
	run.target = target
	run.target_id = _target[row]
	run.score = _score[row]
	if _args[row] is Dictionary:
		run.args = _args[row]
	if not member.start(run):
		var message := "nothing carries out '%s' for %s: give it a method %s(run), or connect %s"
		var words := [run.name, member.parent.get_path(), run.name, "its BrainEntity's `started`"]
		_world.notices.warn_once("unhandled_leaf", [member.kind, run.name], message % words)


func _start_crowd(crowd: BrainCrowd, live: Dictionary, rows: Array) -> void:
	if not _roster.removed.is_empty():
		rows = rows.filter(func(row: int) -> bool: return not _is_stale(row))
		if rows.is_empty():
			return
	var runs := BrainCrowd.Runs.new()
	var whole := rows.size() == _run.size()
	runs.agent = _agent if whole else PackedInt64Array(_pick(_agent, rows))
	runs.target = _target if whole else PackedInt64Array(_pick(_target, rows))
	runs.score = _score if whole else PackedFloat32Array(_pick(_score, rows))
	runs.args = _args if whole else _pick(_args, rows)
	var handles := runs.run
	var names := runs.name
	var roles := runs.role
	var leaves := runs.leaf
	for row: int in rows:
		var run := _run[row]
		if run != 0:
			run += _offset
			live[run] = _agent[row]
		handles.append(run)
		var index := _name[row]
		names.append(_names[index])
		roles.append(_roles[index])
		leaves.append(_leaves[index])
	if leaves.has(1) and crowd.started.get_connections().is_empty():
		var message := "nothing carries out '%s' for a crowd: connect its `started` signal"
		var leaf := names[leaves.find(1)]
		_world.notices.warn_once("unhandled_leaf", [leaf], message % leaf)
	crowd.started.emit(runs)


func _is_stale(row: int) -> bool:
	return _roster.removed.has(_agent[row]) or _roster.removed.has(_target[row])


static func _pick(column: Variant, rows: Array) -> Array:
	var picked := []
	for row: int in rows:
		picked.append(column[row])
	return picked


static func _as_ids(column: Variant) -> PackedInt64Array:
	return _as(TYPE_PACKED_INT64_ARRAY, column)


# The host may send a column in any type that holds its values.
static func _as(type: int, column: Variant) -> Variant:
	return column if typeof(column) == type else type_convert(Array(column), type)
