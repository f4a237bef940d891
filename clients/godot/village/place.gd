@tool
extends Node2D
## Somewhere for a villager to go.

enum Look { HOUSE, TAVERN, FIELD, WELL }

@export var look := Look.HOUSE:
	set(value):
		look = value
		queue_redraw()
## What a meal costs, at a tavern.
@export var price := 0.0


## A place to stand, so that visitors spread out.
func pick_spot() -> Vector2:
	match look:
		Look.FIELD:
			return position + Vector2(randf_range(-95, 95), randf_range(-45, 55))
		Look.WELL:
			return position + Vector2.from_angle(randf() * TAU) * Vector2(62, 46)
		Look.TAVERN:
			return position + Vector2(randf_range(-75, 75), randf_range(22, 55))
	return position + Vector2(randf_range(-32, 32), 14)


func _draw() -> void:
	match look:
		Look.HOUSE:
			_draw_building(Vector2(64, 38), Color("b5523b"))
		Look.TAVERN:
			_draw_building(Vector2(136, 56), Color("46618c"))
			var font := ThemeDB.fallback_font
			draw_string(font, Vector2(-68, -70), "TAVERN", HORIZONTAL_ALIGNMENT_CENTER, 136, 16)
		Look.FIELD:
			_draw_field()
		Look.WELL:
			draw_circle(Vector2(2, 3), 21.0, Color(0, 0, 0, 0.2))
			draw_circle(Vector2.ZERO, 20.0, Color("9a9ca3"), true, -1.0, true)
			draw_circle(Vector2.ZERO, 13.0, Color("3f7fb5"), true, -1.0, true)
			draw_line(Vector2(-22, -3), Vector2(22, -3), Color("6b4528"), 4.0)


func _draw_building(size: Vector2, roof: Color) -> void:
	var half := size.x / 2.0
	draw_rect(Rect2(-half + 5, -size.y + 5, size.x + 2, size.y), Color(0, 0, 0, 0.2))
	draw_rect(Rect2(-half, -size.y, size.x, size.y), Color("eadbb8"))
	draw_rect(Rect2(-7, -23, 14, 23), Color("6b4528"))
	for side: float in [-1.0, 1.0]:
		draw_rect(Rect2(side * half * 0.62 - 6, -27, 12, 12), Color("ffd873"))
	var eaves := Vector2(half + 8, -size.y)
	var ridge := Vector2(half - 10, -size.y * 1.7)
	var mirror := Vector2(-1, 1)
	draw_rect(Rect2(half - 26, ridge.y - 9, 9, 12), Color("6f6a66"))
	draw_colored_polygon([eaves, ridge, ridge * mirror, eaves * mirror], roof)
	draw_line(eaves, eaves * mirror, roof.darkened(0.3), 3.0)


func _draw_field() -> void:
	draw_rect(Rect2(-110, -65, 220, 130), Color("7d5a36"))
	draw_rect(Rect2(-110, -65, 220, 130), Color("5f4327"), false, 3.0)
	for y in range(-46, 65, 20):
		draw_line(Vector2(-102, y), Vector2(102, y), Color("694a2b"), 4.0)
		for x in range(-96, 100, 12):
			draw_line(Vector2(x, y), Vector2(x + 2, y - 11), Color("dfbd55"), 3.0)
