extends Node2D
## The player. It has no brain: its BrainEntity only lets the villagers see it.

const SPEED := 190.0
const FUR := Color("4b4f5c")


func _process(delta: float) -> void:
	var heading := Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down")
	var to_pointer := get_global_mouse_position() - position
	if Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT) and to_pointer.length() > 8.0:
		heading = to_pointer.normalized()
	position = %Walls.slide(position, heading * SPEED * delta)
	position = position.clamp(Vector2(20, 60), Vector2(1132, 620))
	if heading.x != 0.0:
		scale.x = signf(heading.x)


func _draw() -> void:
	draw_set_transform(Vector2.ZERO, 0.0, Vector2(1.0, 0.25))
	draw_circle(Vector2.ZERO, 24.0, Color(0, 0, 0, 0.2))
	draw_set_transform(Vector2.ZERO)
	for x: float in [-15.0, -9.0, 7.0, 13.0]:
		draw_line(Vector2(x, -12), Vector2(x, 1), FUR.darkened(0.25), 4.0)
	_shape([-17, -22, -33, -16, -37, -7, -18, -14], FUR.darkened(0.15))
	_shape([-18, -22, 0, -23, 13, -27, 19, -15, 12, -8, -4, -11, -18, -9], FUR)
	_shape([10, -26, 12, -39, 17, -32, 21, -38, 23, -29, 35, -23, 33, -19, 17, -15], FUR)
	_shape([17, -15, 20, -21, 33, -20, 31, -17], Color("c9ccd4"))
	draw_circle(Vector2(22, -26), 1.8, Color("ffd23f"))


func _shape(coordinates: Array[int], color: Color) -> void:
	var points := PackedVector2Array()
	for i in range(0, coordinates.size(), 2):
		points.append(Vector2(coordinates[i], coordinates[i + 1]))
	draw_colored_polygon(points, color)
