extends RefCounted
## Who is in the world, who has left it since the last snapshot, and which runs have been reported.

signal left(id: int)

## Ids from here up belong to nodes, and those below to crowds.
const FIRST_NODE_ID := 1 << 48

## id -> its Member or CrowdTable.
var owners := {}
## The ids removed since the last snapshot, as keys. Only one snapshot is ever in flight, so these
## are also the entities that its reply cannot know to be gone.
var removed := {}
## The host's run id -> true for done, false for failed.
var reports := {}
## Added to the run ids that crowds are given. It changes with the world, so that a number kept
## from an earlier world matches no run.
var run_offset := 0

var _live := false


func begin() -> void:
	_live = true
	removed.clear()
	reports.clear()


func end() -> void:
	_live = false
	run_offset += 1 << 40


func remove(id: int) -> void:
	owners.erase(id)
	if _live:
		removed[id] = true
	left.emit(id)


func take_changes(snapshot: Dictionary) -> void:
	if not removed.is_empty():
		snapshot["removed"] = PackedInt64Array(removed.keys())
		removed.clear()
	for run: int in reports:
		snapshot.get_or_add("done" if reports[run] else "failed", PackedInt64Array()).append(run)
	reports.clear()
