extends TileMapLayer
## The brains' grid `walls`. A grid spans the used tiles, so a ring of them lies just off screen.


func _ready() -> void:
	Brainhost.set_grid_from_map("walls", self)


func _unhandled_input(event: InputEvent) -> void:
	if (
		event is InputEventMouseButton
		and event.pressed
		and event.button_index == MOUSE_BUTTON_RIGHT
	):
		var point: Vector2 = make_input_local(event).position
		if get_used_rect().grow(-1).has_point(local_to_map(point)):
			set_wall(point, not is_wall(point))


func is_wall(point: Vector2) -> bool:
	return get_cell_source_id(local_to_map(point)) != -1


func set_wall(point: Vector2, blocked: bool) -> void:
	set_cell(local_to_map(point), 0 if blocked else -1, Vector2i.ZERO)
	Brainhost.set_grid_cell("walls", point, blocked)


## How far one gets on a straight line. Someone who has been walled in may walk out.
func reach(from: Vector2, to: Vector2) -> Vector2:
	while from != to:
		var next := from.move_toward(to, 4.0)
		if is_wall(next) and not is_wall(from):
			break
		from = next
	return from


## The same for one frame's step, which slides along a wall.
func slide(from: Vector2, step: Vector2) -> Vector2:
	var across := reach(from, from + Vector2(step.x, 0.0))
	return reach(across, across + Vector2(0.0, step.y))
