class_name BrainCrowd
extends RefCounted
## Many entities of one kind, as packed arrays with no nodes. [code]Brainhost.add_crowd()[/code]
## makes one, and its members leave the world when the last reference to it goes.

## These runs began. Comes at most once a tick, after [signal stopped].
signal started(runs: Runs)
## These runs, of these agents, ended. Every run that started is here once, emits apart. Those
## of a crowd that has been dropped come by the next frame.
signal stopped(runs: PackedInt64Array, agents: PackedInt64Array)

const CrowdTable := preload("internal/crowd_table.gd")

var _table: CrowdTable
## A RefCounted that is being freed has no `self` through which to reach its signals.
var _stopped: Signal = stopped


## Columns with a row for each run, sorted by agent. See [BrainRun] for what they mean.
class Runs:
	## What [method BrainCrowd.done] and [method BrainCrowd.fail] take; 0 for an emit.
	var run: PackedInt64Array
	var agent: PackedInt64Array
	var name: PackedStringArray
	var role: PackedStringArray
	var leaf: PackedByteArray
	var target: PackedInt64Array
	var score: PackedFloat32Array
	## A dictionary or null for each row.
	var args: Array


func _init(table: CrowdTable) -> void:
	_table = table
	_table.crowd = weakref(self)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_table.disband(_stopped.get_connections())


## Says who is in the crowd, and gives a packed array for each field, in the order of [param ids].
## Ids are the game's own: not 0, below 2**48, and unique among all crowds. One that is no longer
## listed leaves the world. Fields left out keep their values, unless the ids changed: then every
## field must be given again.
func update(ids: PackedInt64Array, fields := {}) -> void:
	_table.update(ids, fields)


## Tells the brain that a run succeeded. Does nothing once it has been stopped or reported.
func done(run: int) -> void:
	_table.report(run, true)


## Tells the brain that a run failed. Does nothing once it has been stopped or reported.
func fail(run: int) -> void:
	_table.report(run, false)
