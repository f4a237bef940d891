extends RefCounted
## The grids that the game has given, and which of their cells the host has not seen.

const _Notices := preload("notices.gd")

var _notices: _Notices
## name -> the grid as the protocol has it.
var _grids := {}
## The names of the grids to send whole, as keys.
var _unsent := {}
## name -> index -> the cell's new value.
var _changed_cells := {}


func _init(notices: _Notices) -> void:
	_notices = notices


func set_grid(
	grid: String, origin: Vector2, cell_size: float, width: int, cells: PackedByteArray
) -> void:
	if not (origin.is_finite() and is_finite(cell_size) and cell_size > 0.0):
		_notices.misuse("set_grid('%s') needs a finite origin and a cell size above 0" % grid)
		return
	if width < 1 or cells.is_empty() or cells.size() % width != 0:
		var words := [grid, cells.size(), width]
		_notices.misuse("set_grid('%s'): %d cells do not make whole rows of %d" % words)
		return
	@warning_ignore("integer_division")
	var height := cells.size() / width
	_grids[grid] = {
		"origin": origin,
		"cell": cell_size,
		"width": width,
		"height": height,
		"cells": cells.duplicate(),
	}
	_unsent[grid] = true


func set_cell(grid: String, point: Vector2, blocked: bool) -> void:
	if not _grids.has(grid):
		_notices.misuse("set_grid_cell(): no grid named '%s' has been set" % grid)
		return
	var layout: Dictionary = _grids[grid]
	var cell: Vector2 = ((point - layout["origin"]) / layout["cell"]).floor()
	if not (point.is_finite() and Rect2(0, 0, layout["width"], layout["height"]).has_point(cell)):
		_notices.misuse("set_grid_cell(): %s is outside the grid '%s'" % [point, grid])
		return
	var index: int = int(cell.y) * layout["width"] + int(cell.x)
	var cells: PackedByteArray = layout["cells"]
	cells[index] = int(blocked)
	_changed_cells.get_or_add(grid, {})[index] = int(blocked)


func resend() -> void:
	for grid: String in _grids:
		_unsent[grid] = true


func take_changes(snapshot: Dictionary) -> void:
	if _unsent.is_empty() and _changed_cells.is_empty():
		return
	var changes := {}
	for grid: String in _changed_cells:
		var cells: Dictionary = _changed_cells[grid]
		changes[grid] = {
			"at": PackedInt32Array(cells.keys()), "cells": PackedByteArray(cells.values())
		}
	for grid: String in _unsent:
		changes[grid] = _grids[grid].duplicate()
		changes[grid]["cells"] = _grids[grid]["cells"].duplicate()
	snapshot["grids"] = changes
	_unsent.clear()
	_changed_cells.clear()
